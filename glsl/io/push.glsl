// The push constants, and where a workgroup stands in its dispatch.
#ifndef IO_PUSH_GLSL
#define IO_PUSH_GLSL
#include "abi.glsl"
#include "lib/config.glsl"
#include "lib/math.glsl"

layout(local_size_x_id = 0) in;

// Index its arrays by constants only: on AMD and Intel all lanes would get the first lane's element.
layout(push_constant) uniform Push {
    // Words from the start of each binding, which is rounded down, to the start of its range.
    // ODD_HALF_BIT is set where 16-bit keys start in the second half of that word.
    uint first_word[BINDING_COUNT];
    KeyParams key;
    RangeParams range;
    // One of the other structs of abi.rs, which PUSHED(Name) reads.
    uint params[PARAM_WORDS];
} push;

#define PUSHED(type) PUSHED_##type

struct Span {
    uint begin;
    uint size;
};

bool hasFlag(uint flag) { return (push.range.flags & flag) != 0; }

// Whether only the GPU knows how many keys there are.
bool isCounted() { return hasFlag(READS_COUNT | READS_CHUNK_COUNTS); }

// Grids have three dimensions to stay within the group count limit, so they may hold spare workgroups.
uint workgroupIndex() {
    return (gl_WorkGroupID.z * gl_NumWorkGroups.y + gl_WorkGroupID.y) * gl_NumWorkGroups.x + gl_WorkGroupID.x;
}

uint workgroupCount() { return gl_NumWorkGroups.x * gl_NumWorkGroups.y * gl_NumWorkGroups.z; }
#endif
