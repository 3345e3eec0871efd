#version 450
// Writes the position of each index at the place that it names.
#include "io/counts.glsl"
#include "io/step_words.glsl"

void main() {
    uint count = keyCount();
    uint places = PUSHED(InverseParams).places;
    for (uint tile = workgroupIndex(); tile < vksDivideUp(count, VKS_TILE); tile += workgroupCount()) {
        uint first = tile * VKS_TILE + gl_LocalInvocationIndex;
        uint indices[VKS_ITEMS];
        VKS_FOR_ITEMS(i) indices[i] = loadInput(min(first + i * VKS_GROUP_SIZE, count - 1));
        uint highest = 0;
        VKS_FOR_ITEMS(i) highest = max(highest, indices[i]);
        // Without a path that stores them all, compilers move each load into the branch of its store.
        if (highest < places && tile < count / VKS_TILE) {
            VKS_FOR_ITEMS(i) storeOutput(indices[i], first + i * VKS_GROUP_SIZE);
        } else {
            VKS_FOR_ITEMS(i) {
                uint position = first + i * VKS_GROUP_SIZE;
                if (position < count && indices[i] < places) storeOutput(indices[i], position);
            }
        }
    }
}
