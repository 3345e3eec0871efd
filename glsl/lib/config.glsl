// The sizes that every primitive is built for. Each is a specialization constant unless it is defined as a macro.
#ifndef VKS_CONFIG_GLSL
#define VKS_CONFIG_GLSL
#extension GL_EXT_control_flow_attributes : require
#extension GL_KHR_memory_scope_semantics : require
#ifdef VKS_NATIVE_SUBGROUPS
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require
#endif

// Invocations in the one-dimensional workgroup: a power of two.
#ifndef VKS_GROUP_SIZE
layout(constant_id = 1) const uint VKS_GROUP_SIZE = 128;
#endif
// Invocations in a subgroup, native or emulated: a power of two from 4 to VKS_GROUP_SIZE.
#ifndef VKS_LANES
layout(constant_id = 2) const uint VKS_LANES = 32;
#endif
// Words that each invocation holds in registers.
#ifndef VKS_ITEMS
layout(constant_id = 3) const uint VKS_ITEMS = 8;
#endif

const uint VKS_SUBGROUPS = VKS_GROUP_SIZE / VKS_LANES;
const uint VKS_TILE = VKS_GROUP_SIZE * VKS_ITEMS;

// An array stays in registers only if every loop over it is unrolled.
#define VKS_UNROLL(i, count) [[unroll]] for (uint i = 0; i < (count); ++i)
#define VKS_FOR_ITEMS(i) VKS_UNROLL(i, VKS_ITEMS)
#endif
