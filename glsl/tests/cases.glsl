// The buffers of every test shader. A workgroup runs one case, which has rows of VKS_TILE words in and out.
// The first row that comes in holds the arguments. `tests/primitives/` has a file for each shader.
#ifndef TESTS_CASES_GLSL
#define TESTS_CASES_GLSL
#include "lib/tile.glsl"

layout(local_size_x_id = 0) in;
layout(binding = 0) readonly buffer Inputs { uint inputs[]; };
layout(binding = 1) writeonly buffer Outputs { uint outputs[]; };

const uint ROWS = 16;

uint wordOfCase(uint row, uint index) { return (gl_WorkGroupID.x * ROWS + row) * VKS_TILE + index; }
uint argument(uint index) { return inputs[wordOfCase(0, index)]; }
uint given(uint row, uint index) { return inputs[wordOfCase(row + 1, index)]; }
void put(uint row, uint index, uint value) { outputs[wordOfCase(row, index)] = value; }

// The first two arguments.
VksTile givenTile(uint at) {
    return argument(1) != 0 ? vksFittedTile(at, argument(0)) : vksPaddedTile(at, argument(0));
}

void getStriped(VksTile tile, uint row, inout uint words[VKS_ITEMS]) {
    VKS_FOR_ITEMS(i) words[i] = given(row, vksSlot(tile, i));
}

void putStriped(VksTile tile, uint row, uint words[VKS_ITEMS]) {
    VKS_FOR_HELD(i, tile) put(row, vksSlot(tile, i), words[i]);
}

void getBlocked(uint row, inout uint words[VKS_ITEMS]) {
    VKS_FOR_ITEMS(i) words[i] = given(row, vksInvocation() * VKS_ITEMS + i);
}

void putBlocked(uint row, uint words[VKS_ITEMS]) {
    VKS_FOR_ITEMS(i) put(row, vksInvocation() * VKS_ITEMS + i, words[i]);
}

void putCells(VksTile tile, uint row) {
    for (uint slot = vksInvocation(); slot < tile.size; slot += VKS_GROUP_SIZE) {
        put(row, slot, vksLoad(vksCell(tile, slot)));
    }
}
#endif
