#version 450
// Resets the counters, and copies the counts next to them so that the other kernels need no binding for those.
#include "io/check_counters.glsl"
#include "io/counts.glsl"

uint initialValue(CheckSetup setup, uint word) {
    if (word == setup.mark_word) return CHECK_MARK;
    if (word == CHECK_KEY_COUNT) return setup.keys_on_gpu == 0 ? setup.keys : loadKeyCount(setup.keys);
    if (word != CHECK_SEGMENT_COUNT) return 0;
    return setup.segments_on_gpu == 0 ? setup.segments : loadSegmentCount(setup.segments);
}

void main() {
    CheckSetup setup = PUSHED(CheckSetup);
    uint word = setup.first_word + workgroupIndex() * VKS_GROUP_SIZE + gl_LocalInvocationIndex;
    if (word < setup.end_word) WORK(word) = initialValue(setup, word);
}
