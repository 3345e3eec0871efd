#version 450
// Copies rows that hold an odd number of halves of a word. Each item is one word of the output, whose two halves may
// come from different rows.
#include "io/counts.glsl"
#include "io/step_halves.glsl"

// The half at `place` of the output, and the mask to store it under: 0 past the end, or if its index is out of range.
// Every load is clamped rather than skipped, so that they are all in flight together.
uvec2 gatherHalf(GatherParams gather, uint place, uint halves) {
    uint row_halves = gather.row_bytes / 2;
    uint within = min(place, halves - 1);
    uint output_row = within / row_halves;
    uint row = loadIndex(output_row);
    uint bits = loadInputHalf(min(row, gather.input_rows - 1) * row_halves + within - output_row * row_halves);
    return uvec2(bits, mix(0u, LOW_HALF, all(lessThan(uvec2(place, row), uvec2(halves, gather.input_rows)))));
}

void main() {
    GatherParams gather = PUSHED(GatherParams);
    uint halves = keyCount() * (gather.row_bytes / 2);
    uint words = halves == 0 ? 0 : vksDivideUp(halvesBeforeOutput() + halves, 2);
    for (uint tile = workgroupIndex(); tile < vksDivideUp(words, VKS_TILE); tile += workgroupCount()) {
        uint first = tile * VKS_TILE + gl_LocalInvocationIndex;
        uvec2 found[VKS_ITEMS];
        VKS_FOR_ITEMS(i) {
            // The place before the range wraps, and so counts as past its end.
            uint place = 2 * (first + i * VKS_GROUP_SIZE) - halvesBeforeOutput();
            found[i] = gatherHalf(gather, place, halves) | gatherHalf(gather, place + 1, halves) << 16;
        }
        VKS_FOR_ITEMS(i) storeOutputBits(first + i * VKS_GROUP_SIZE, found[i].x, found[i].y);
    }
}
