// The ranges of a step around a sort, as plain words.
//
// An access moves `width` words: 1, 2 or 4, and a constant. Its index counts in that unit from the start of the range,
// which must be aligned to it. A sum in place binds the same memory as input and as output.
#ifndef IO_STEP_WORDS_GLSL
#define IO_STEP_WORDS_GLSL
#include "push.glsl"

layout(binding = BINDING_STEP_INPUT) readonly buffer InputWords { uint input_words[]; };
layout(binding = BINDING_STEP_INPUT) readonly buffer InputPairs { uvec2 input_pairs[]; };
layout(binding = BINDING_STEP_INPUT) readonly buffer InputQuads { uvec4 input_quads[]; };
layout(binding = BINDING_STEP_OUTPUT) buffer OutputWords { uint output_words[]; };
layout(binding = BINDING_STEP_OUTPUT) buffer OutputPairs { uvec2 output_pairs[]; };
layout(binding = BINDING_STEP_OUTPUT) buffer OutputQuads { uvec4 output_quads[]; };
layout(binding = BINDING_STEP_INDICES) readonly buffer Indices { uint index_words[]; };
layout(binding = BINDING_STEP_TOTAL) buffer Total { uint total_words[]; };

bool inputIsAligned(uint width) { return push.first_word[BINDING_STEP_INPUT] % width == 0; }
bool outputIsAligned(uint width) { return push.first_word[BINDING_STEP_OUTPUT] % width == 0; }

uvec4 loadInput(uint index, uint width) {
    uint at = push.first_word[BINDING_STEP_INPUT] / width + index;
    if (width == 4) return input_quads[at];
    if (width == 2) return uvec4(input_pairs[at], 0, 0);
    return uvec4(input_words[at], 0, 0, 0);
}

void storeOutput(uint index, uint width, uvec4 words) {
    uint at = push.first_word[BINDING_STEP_OUTPUT] / width + index;
    if (width == 4) output_quads[at] = words;
    else if (width == 2) output_pairs[at] = words.xy;
    else output_words[at] = words.x;
}

uint loadInput(uint index) { return loadInput(index, 1).x; }
void storeOutput(uint index, uint word) { storeOutput(index, 1, uvec4(word)); }
uint loadIndex(uint row) { return index_words[push.first_word[BINDING_STEP_INDICES] + row]; }

// Any workgroup may find that a sum overflows, so the total is the greatest that any of them gives.
void clearTotal() { atomicAnd(total_words[push.first_word[BINDING_STEP_TOTAL]], 0u); }
void raiseTotal(uint total) { atomicMax(total_words[push.first_word[BINDING_STEP_TOTAL]], total); }
#endif
