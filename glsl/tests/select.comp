#version 450
// select.glsl, on keys of two words.
#include "guards.glsl"
#include "lib/select.glsl"

GUARDED_MEMORY(VKS_SELECT_WORDS)

void main() {
    soilMemory();
    VksSelection selection = VksSelection(0, 0, argument(1));
    VKS_FOR_ITEMS(i) selection.open |= uint(vksInvocation() * VKS_ITEMS + i < argument(0)) << i;
    uint words[VKS_ITEMS];
    [[dont_unroll]] for (uint row = 0; row < 2; ++row) {
        getBlocked(row, words);
        vksNarrowSelection(AT, words, selection);
    }
    VKS_FOR_ITEMS(i) words[i] = 2 * (selection.chosen >> i & 1) + (selection.open >> i & 1);
    putBlocked(0, words);
    put(1, vksInvocation(), selection.wanted);
    checkGuards();
}
