#version 450
// Zeroes words of the work range.
#include "io/work.glsl"

void main() {
    ClearParams clear = PUSHED(ClearParams);
    uint word = workgroupIndex() * VKS_GROUP_SIZE + gl_LocalInvocationIndex;
    if (word < clear.size) WORK(clear.first + word) = 0;
}
