// The work range: the part of scratch that holds counters, queues and tables.
#ifndef IO_WORK_GLSL
#define IO_WORK_GLSL
#include "push.glsl"

layout(binding = BINDING_WORK) buffer Work { uint work_words[]; };
layout(binding = BINDING_WORK) buffer WorkQuads { uvec4 work_quads[]; };
// The same range again, for words that only earlier dispatches write. These loads are cheaper.
layout(binding = BINDING_SETTLED) readonly buffer Settled { uint settled_words[]; };
layout(binding = BINDING_SETTLED) readonly buffer SettledTwos { uvec2 settled_twos[]; };
layout(binding = BINDING_SETTLED) readonly buffer SettledQuads { uvec4 settled_quads[]; };

#define WORK(index) work_words[push.first_word[BINDING_WORK] + (index)]

uint loadSettled(uint index) { return settled_words[push.first_word[BINDING_SETTLED] + index]; }

// Two words at a multiple of two.
uvec2 loadTwoWords(uint index) { return settled_twos[(push.first_word[BINDING_SETTLED] + index) / 2]; }

// Four words at a multiple of four.
uvec4 loadQuad(uint index) { return settled_quads[(push.first_word[BINDING_SETTLED] + index) / 4]; }
void storeQuad(uint index, uvec4 quad) { work_quads[(push.first_word[BINDING_WORK] + index) / 4] = quad; }

// Lets tests see which branches ran. This is for one that only some invocations take.
void traceAlone(uint branch) {
#ifndef NO_SCRATCH
    if (TRACES != 0) atomicOr(WORK(TRACE_WORD), branch);
#endif
}

void trace(uint branch) {
    if (TRACES != 0 && gl_LocalInvocationIndex == 0) traceAlone(branch);
}
#endif
