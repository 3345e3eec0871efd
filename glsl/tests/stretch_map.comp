#version 450
// stretch_map.glsl, on two rounds of stretches.
#include "guards.glsl"
#include "lib/stretch_map.glsl"

const uint ROUNDS = 2;
const uint SCAN_AT = AT + VKS_MAP_WORDS;
const uint OFFSETS_AT = SCAN_AT + VKS_SCAN_WORDS;

GUARDED_MEMORY(OFFSETS_AT - AT + ROUNDS * VKS_STRETCHES_AT_ONCE)

void main() {
    soilMemory();
    VksStretchMap map = VksStretchMap(AT, OFFSETS_AT);
    uint stretches = argument(0), own = vksInvocation();
    uvec2 mapped = uvec2(-argument(1), 0);
    vksClearMap(map);
    [[dont_unroll]] for (uint round = 0; round < ROUNDS; ++round) {
        uint index = round * stretches + min(own, stretches - 1);
        vksMapStretches(map, SCAN_AT, stretches, given(0, index), own < stretches ? given(1, index) : 0, mapped);
    }
    put(0, own, mapped[own % 2]);
    VksTile tile = vksPaddedTile(0, VKS_TILE);
    VKS_FOR_ITEMS(i) if (int(vksSlot(tile, i)) < int(mapped.x)) {
        put(1, vksSlot(tile, i), vksMappedIndex(map, tile.own_slot, vksItemOffset(i)));
    }
    checkGuards();
}
