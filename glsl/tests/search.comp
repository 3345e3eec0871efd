#version 450
// search.glsl, with a long table of narrow keys and the shortest of wide ones.
#include "guards.glsl"
#include "lib/search.glsl"

layout(constant_id = 4) const uint CAPACITY = 64;

GUARDED_MEMORY(VKS_MAX(VKS_SEARCH_WORDS(CAPACITY, 1), VKS_SEARCH_WORDS(8, 2)))

void testSearch(VksSearch search, uint entries, uint first_row, uint result_row) {
    for (uint entry = vksInvocation() + 1; entry < vksSearchedEntries(search); entry += VKS_GROUP_SIZE) {
        uvec2 threshold = uvec2(given(first_row, entry), given(first_row + 1, entry));
        vksStoreThreshold(search, entry, entry < entries ? threshold : uvec2(VKS_ALL_ONES));
    }
    barrier();
    uvec2 keys[VKS_ITEMS];
    uint found[VKS_ITEMS];
    uint first = vksInvocation() * VKS_ITEMS;
    VKS_FOR_ITEMS(i) keys[i] = uvec2(given(first_row + 2, first + i), given(first_row + 3, first + i));
    VKS_UNROLL(batch, vksSearchBatches(search.wide)) vksSearch(search, keys, found, batch);
    putBlocked(result_row, found);
    VKS_FOR_ITEMS(i) found[i] = vksPlaceOfEntry(search, first + i);
    putBlocked(result_row + 1, found);
    barrier();
}

void main() {
    soilMemory();
    testSearch(vksSearchAmong(AT, CAPACITY, false, argument(0)), argument(0), 0, 0);
    testSearch(vksSearchAmong(AT, 8, true, argument(1)), argument(1), 4, 2);
    checkGuards();
}
