#version 450
// stretch_map.glsl, on two rounds of stretches.
#include "guards.glsl"
#include "lib/stretch_map.glsl"

const uint ROUNDS = 2;
const uint SCAN_AT = AT + VKS_MAP_WORDS;
const uint OFFSETS_AT = SCAN_AT + VKS_SCAN_WORDS;

GUARDED_MEMORY(OFFSETS_AT - AT + VKS_CELL_WORDS)

void main() {
    soilMemory();
    VksStretchMap map = VksStretchMap(AT, OFFSETS_AT);
    uint invocations = argument(0), own = vksInvocation();
    int first_slot = -int(argument(1));
    vksClearMap(map);
    [[dont_unroll]] for (uint round = 0; round < ROUNDS; ++round) {
        uint first_indices[VKS_OWN_STRETCHES], lengths[VKS_OWN_STRETCHES];
        VKS_UNROLL(i, VKS_OWN_STRETCHES) {
            uint index = round * invocations + min(own, invocations - 1);
            first_indices[i] = given(2 * i, index);
            lengths[i] = own < invocations ? given(2 * i + 1, index) : 0;
        }
        vksMapStretches(map, SCAN_AT, invocations, first_indices, lengths, first_slot);
        first_slot += int(vksScanTotal(SCAN_AT));
        barrier();
    }
    put(0, own, uint(first_slot));
    VksTile tile = vksPaddedTile(0, VKS_TILE);
    VKS_FOR_ITEMS(i) if (int(vksSlot(tile, i)) < first_slot) {
        put(1, vksSlot(tile, i), vksMappedIndex(map, tile.own_slot, vksItemOffset(i)));
    }
    checkGuards();
}
