// Maps the slots of a tile to indices in memory, where the tile is put together from many stretches of consecutive
// indices. Finding a slot's index takes three loads and no search.
//
//   at:          for each 32 slots, | the stretch of the first | a bit for each later slot at which one starts |
//                and then a word for the totals of a scan
//   offsets_at:  for each stretch in the tile, its first index minus its first slot
#ifndef VKS_STRETCH_MAP_GLSL
#define VKS_STRETCH_MAP_GLSL
#include "scan.glsl"

const uint VKS_MAP_ENTRIES = (VKS_TILE + 31) / 32;
const uint VKS_MAP_WORDS = 2 * VKS_MAP_ENTRIES + 2;
// vksMapStretches takes up to this many stretches, each of at most 2^13 indices.
const uint VKS_STRETCHES_AT_ONCE = VKS_MIN(VKS_GROUP_SIZE, 512);

struct VksStretchMap {
    uint at;
    uint offsets_at;
};

// Needs a barrier before. The scan in vksMapStretches provides the one after.
void vksClearMap(VksStretchMap map) {
    // The last subgroups are the least likely to have stretches.
    uint entry = VKS_GROUP_SIZE - 1 - vksInvocation();
    if (entry < VKS_MAP_ENTRIES) {
        vksStore(map.at + 2 * entry, 0);
        vksStore(map.at + 2 * entry + 1, 0);
    }
}

void vksMarkEntries(VksStretchMap map, inout uint entry, const uint entries, uint stretch) {
    VKS_UNROLL(i, entries) vksStore(map.at + 2 * (entry + i), stretch);
    entry += entries;
}

void vksMapStretch(VksStretchMap map, uint stretch, uint first_index, int first_slot, uint length) {
    uint begin = uint(max(first_slot, 0));
    uint end = min(uint(first_slot) + length, VKS_TILE);
    vksStore(map.offsets_at + stretch, first_index - uint(first_slot));
    if (begin % 32 != 0) vksAtomicOr(map.at + 2 * (begin / 32) + 1, 1u << begin % 32);
    // Sorted input gives stretches as long as a tile, which a loop of single steps would take long to mark.
    uint entry = (begin + 31) / 32;
    uint entries = (end + 31) / 32 - entry;
    if ((entries & 1) != 0) vksMarkEntries(map, entry, 1, stretch);
    if (entries > 1) {
        if ((entries & 2) != 0) vksMarkEntries(map, entry, 2, stretch);
        if ((entries & 4) != 0) vksMarkEntries(map, entry, 4, stretch);
        [[dont_unroll]] while (entry * 32 < end) vksMarkEntries(map, entry, 8, stretch);
    }
}

// Appends a stretch from each of the first `stretches` invocations. The others pass a length of 0.
// `mapped` counts the slots and the stretches that are not empty. Slots may start below 0, to leave indices out.
// Uses VKS_SCAN_WORDS at `scan_at`. Ends with a barrier.
void vksMapStretches(VksStretchMap map, uint scan_at, uint stretches, uint first_index, uint length,
                     inout uvec2 mapped) {
    // One scan counts both: | stretches: 9 | slots: 23 |.
    uint before = vksExclusiveAdd(scan_at, min(length, 1) << 23 | length, stretches);
    uint totals_at = map.at + 2 * VKS_MAP_ENTRIES;
    if (vksSubgroupIsNeeded(stretches)) {
        uvec2 first = mapped + uvec2(before & 0x7FFFFF, before >> 23);
        if (length > 0 && int(first.x) < int(VKS_TILE) && int(first.x + length) > 0) {
            vksMapStretch(map, first.y, first_index, int(first.x), length);
        }
        if (vksInvocation() == stretches - 1) {
            vksStore(totals_at, first.x + length);
            vksStore(totals_at + 1, first.y + min(length, 1));
        }
    }
    barrier();
    mapped = uvec2(vksLoad(totals_at), vksLoad(totals_at + 1));
}

// The index of slot + offset, for a constant offset. A slot past the stretches gives a meaningless one.
uint vksMappedIndex(VksStretchMap map, uint slot, uint offset) {
    // Whole entries of the offset go into the address, so that items share the rest of the work.
    slot += offset % 32;
    uint entry = map.at + 2 * (slot / 32) + 2 * (offset / 32);
    uint starts_so_far = vksLoad(entry + 1) & (2u << slot % 32) - 1;
    return (vksLoad(map.offsets_at + vksLoad(entry) + bitCount(starts_so_far)) + slot) + offset / 32 * 32;
}
#endif
