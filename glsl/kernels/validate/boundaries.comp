#version 450
// Top-k without indices: the input must hold as many ties with the last key as were kept, and if it holds no more,
// the very same entries.
#include "io/check_counters.glsl"

void main() {
    uint run = workgroupIndex() * VKS_GROUP_SIZE + gl_LocalInvocationIndex;
    if (run >= push.range.chunks) return;
    int spare_ties = int(WORK(boundaryOf(run) + BOUNDARY_TIES));
    if (spare_ties < 0 || (spare_ties == 0 && WORK(boundaryOf(run) + BOUNDARY_TIE_SUM) != 0)) {
        atomicAdd(WORK(CHECK_BAD_BOUNDARIES), 1);
    }
}
