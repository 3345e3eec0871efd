#version 450
// The usual bitonic chunk sort, with one key per invocation.
#extension GL_EXT_control_flow_attributes : require
#ifdef VKS_NATIVE_SUBGROUPS
#extension GL_KHR_shader_subgroup_shuffle : require
#endif
#include "yardstick.glsl"

layout(binding = 0) buffer Keys { uint keys[]; };

shared uint posted[gl_WorkGroupSize.x];

#ifdef VKS_NATIVE_SUBGROUPS
// Nothing pins this pipeline's subgroups, so lanes are used only where all of them are there.
bool subgroupsAreFull() { return gl_NumSubgroups * gl_SubgroupSize == gl_WorkGroupSize.x; }
#endif

uint slotInGroup() {
#ifdef VKS_NATIVE_SUBGROUPS
    if (subgroupsAreFull()) return gl_SubgroupID * gl_SubgroupSize + gl_SubgroupInvocationID;
#endif
    return gl_LocalInvocationIndex;
}

// Orders the keys of two slots that differ by `flip`. The slot in which `upper_bit` is set keeps the larger.
uint compareExchange(uint key, uint slot, uint flip, uint upper_bit) {
    uint other;
#ifdef VKS_NATIVE_SUBGROUPS
    if (flip < gl_SubgroupSize && subgroupsAreFull()) {
        other = subgroupShuffleXor(key, flip);
    } else
#endif
    {
        posted[slot] = key;
        barrier();
        other = posted[slot ^ flip];
        barrier();
    }
    return (slot & upper_bit) != 0 ? max(key, other) : min(key, other);
}

void main() {
    uint slot = slotInGroup();
    uint position = firstInvocation() + slot;
    uint key = position < key_count ? keys[position] : 0xFFFFFFFFu;
    [[unroll]] for (uint span = 2; span <= CHUNK_SIZE; span *= 2) {
        key = compareExchange(key, slot, span - 1, span / 2);
        [[unroll]] for (uint step = span / 4; step > 0; step /= 2) key = compareExchange(key, slot, step, step);
    }
    if (position < key_count) keys[position] = key;
}
