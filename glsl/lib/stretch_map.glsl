// Maps the slots of a tile to indices in memory, where the tile is put together from many stretches of consecutive
// indices. Finding a slot's index takes two loads and no search. The slots are taken in lines of 32:
//
//   at:          for each line, a bit for each slot at which a stretch starts
//   offsets_at:  for each line, 33 words. Its first slot, and each that starts a stretch, has its index minus itself.
//
// The offsets fit the cells of a tile.
#ifndef VKS_STRETCH_MAP_GLSL
#define VKS_STRETCH_MAP_GLSL
#include "scan.glsl"

const uint VKS_MAP_WORDS = (VKS_TILE + 31) / 32;
// The most stretches that an invocation maps at once.
const uint VKS_OWN_STRETCHES = 4;

struct VksStretchMap {
    uint at;
    uint offsets_at;
};

// Needs a barrier before. The scan in vksMapStretches provides the one after.
void vksClearMap(VksStretchMap map) {
    // The last subgroups are the least likely to have stretches.
    uint line = VKS_GROUP_SIZE - 1 - vksInvocation();
    if (line < VKS_MAP_WORDS) vksStore(map.at + line, 0);
}

// Gives the slots from `begin` to before `end` their offset, in their first line and their last.
void vksMapOuterLines(VksStretchMap map, uint begin, uint end, uint offset) {
    uint line = begin / 32, last_line = (end - 1) / 32;
    vksStore(map.offsets_at + begin + line, offset);
    vksAtomicOr(map.at + line, 1u << begin % 32);
    if (last_line > line) vksStore(map.offsets_at + 33 * last_line, offset);
}

// Sorted input gives stretches as long as a tile, which a loop of single steps would take long to mark.
void vksMapInnerLines(VksStretchMap map, uint begin, uint end, uint offset) {
    [[dont_unroll]] for (uint line = begin / 32; 32 * line + 64 < end;) VKS_UNROLL(i, 4) {
        line = min(line + 1, (end - 1) / 32);
        vksStore(map.offsets_at + 33 * line, offset);
    }
}

// Maps the stretches of the first `invocations` from `first_slot` on, which may be below 0 to leave indices out.
// All others pass lengths of 0. Scans the lengths at `scan_at`, and needs a barrier after.
void vksMapStretches(VksStretchMap map, uint scan_at, uint invocations, uint first_indices[VKS_OWN_STRETCHES],
                     uint lengths[VKS_OWN_STRETCHES], int first_slot) {
    uint sum = 0;
    VKS_UNROLL(i, VKS_OWN_STRETCHES) sum += lengths[i];
    first_slot += int(vksExclusiveAdd(scan_at, sum, invocations));
    if (vksInvocation() >= invocations) return;
    uint slots[VKS_OWN_STRETCHES + 1], offsets[VKS_OWN_STRETCHES];
    slots[0] = clamp(first_slot, 0, int(VKS_TILE));
    VKS_UNROLL(i, VKS_OWN_STRETCHES) {
        offsets[i] = first_indices[i] - uint(first_slot);
        first_slot += int(lengths[i]);
        slots[i + 1] = clamp(first_slot, 0, int(VKS_TILE));
        if (slots[i] < slots[i + 1]) vksMapOuterLines(map, slots[i], slots[i + 1], offsets[i]);
    }
    if (sum > 32) VKS_UNROLL(i, VKS_OWN_STRETCHES) vksMapInnerLines(map, slots[i], slots[i + 1], offsets[i]);
}

// The index of slot + offset, for a constant offset. A slot past the stretches gives a meaningless one.
uint vksMappedIndex(VksStretchMap map, uint slot, uint offset) {
    // Whole lines of the offset go into the addresses, so that items share the rest of the work.
    slot += offset % 32;
    uint line = slot / 32, lines_ahead = offset / 32;
    uint starts_so_far = vksLoad((map.at + line) + lines_ahead) & (2u << slot % 32) - 1 | 1;
    return (vksLoad((map.offsets_at + 33 * line + findMSB(starts_so_far)) + 33 * lines_ahead) + slot) + 32 * lines_ahead;
}
#endif
