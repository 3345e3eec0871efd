#version 450
// search.glsl, with a long table of narrow keys and the shortest of wide ones.
#include "guards.glsl"
#include "lib/search.glsl"

GUARDED_MEMORY(VKS_SEARCH_WORDS(VKS_TILE, 1))

void testSearch(VksSearch search, uint first_row, uint result_row) {
    for (uint entry = vksInvocation() + 1; entry < vksSearchedEntries(search); entry += VKS_GROUP_SIZE) {
        uvec2 threshold = uvec2(given(first_row, entry), given(first_row + 1, entry));
        vksStoreThreshold(search, entry, entry < search.entries ? threshold : uvec2(VKS_ALL_ONES));
    }
    barrier();
    uvec2 keys[VKS_ITEMS];
    uint found[VKS_ITEMS];
    uint first = vksInvocation() * VKS_ITEMS;
    VKS_FOR_ITEMS(i) keys[i] = uvec2(given(first_row + 2, first + i), given(first_row + 3, first + i));
    VKS_UNROLL(batch, VKS_ITEMS / vksSearchBatch(search.wide)) {
        vksSearch(search, keys, found, batch * vksSearchBatch(search.wide));
    }
    putBlocked(result_row, found);
    if (search.entries > 1) {
        put(result_row + 1, vksInvocation(), vksThreshold(search, search.entries - 1)[vksInvocation() % 2]);
    }
    barrier();
}

void main() {
    soilMemory();
    testSearch(VksSearch(AT, VKS_TILE, false, argument(0)), 0, 0);
    testSearch(VksSearch(AT, 4, true, argument(1)), 4, 2);
    checkGuards();
}
