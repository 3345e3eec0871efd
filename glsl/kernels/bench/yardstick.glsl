// What the benchmark's own kernels start with. `bench/yardstick.rs` in the CLI records them.
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint CHUNK_SIZE = 1;

layout(push_constant) uniform Push { uint key_count; };

uint firstInvocation() { return (gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x) * gl_WorkGroupSize.x; }
