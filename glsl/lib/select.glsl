// Finds the least words of a tile in registers without sorting them. Each round spreads the words that are still in
// question over a bin for each invocation, and keeps the bin in which the wanted ones end.
//
// Shared memory: VKS_SELECT_WORDS from `at`, as | bins | two places for scans | the bin found, its count, wanted |.
#ifndef VKS_SELECT_GLSL
#define VKS_SELECT_GLSL
#include "scan.glsl"

const uint VKS_SELECT_WORDS = VKS_GROUP_SIZE + 2 * VKS_SCAN_WORDS + 3;

// The masks have a bit for each of this invocation's items.
struct VksSelection {
    uint chosen;
    // Items that are still in question.
    uint open;
    // How many open items of the whole workgroup belong to the least: at least 1, and at most all.
    uint wanted;
};

// Settles items until the open ones all have the same word. For keys of two words, call it with the high ones and then
// with the low. Needs a barrier before. Its bins are free when it returns, and the rest after the next barrier.
void vksNarrowSelection(uint at, uint words[VKS_ITEMS], inout VksSelection selection) {
    uint bounds_at = at + VKS_GROUP_SIZE, scan_at = bounds_at + VKS_SCAN_WORDS, found_at = scan_at + VKS_SCAN_WORDS;
    [[dont_unroll]] for (uint open_items = 0; open_items != 1; open_items = vksLoad(found_at + 1)) {
        vksStore(at + vksInvocation(), 0);
        uvec2 bounds = uvec2(VKS_ALL_ONES);
        if (selection.open != 0) VKS_FOR_ITEMS(i) {
            bounds = mix(bounds, min(bounds, uvec2(words[i], ~words[i])), bvec2((selection.open >> i & 1) != 0));
        }
        bounds = vksMin(bounds_at, bounds.xyxy).xy;
        uint least = bounds.x, extent = ~bounds.y - least;
        uint shift = max(vksBitWidth(extent), VKS_LOG2(VKS_GROUP_SIZE)) - VKS_LOG2(VKS_GROUP_SIZE);
        if (selection.open != 0 && extent != 0) VKS_FOR_ITEMS(i) {
            if ((selection.open >> i & 1) != 0) vksAtomicAdd(at + (words[i] - least >> shift), 1);
        }
        barrier();
        if (extent == 0) return;

        uint count = vksLoad(at + vksInvocation());
        uint wanted = selection.wanted - vksExclusiveAdd(scan_at, count, VKS_GROUP_SIZE);
        if (wanted - 1 < count) {
            vksStore(found_at, vksInvocation());
            vksStore(found_at + 1, count);
            vksStore(found_at + 2, wanted);
        }
        barrier();
        uint bin = vksLoad(found_at), below = 0, inside = 0;
        if (selection.open != 0) VKS_FOR_ITEMS(i) {
            below |= uint(words[i] - least >> shift < bin) << i;
            inside |= uint(words[i] - least >> shift == bin) << i;
        }
        selection.chosen |= selection.open & below;
        selection.open &= inside;
        selection.wanted = vksLoad(found_at + 2);
    }
}
#endif
