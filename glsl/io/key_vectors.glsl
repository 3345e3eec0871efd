// 32-bit keys, four at a time. A vector's index counts from the start of its binding.
#ifndef IO_KEY_VECTORS_GLSL
#define IO_KEY_VECTORS_GLSL
#include "push.glsl"

layout(binding = BINDING_KEYS_OUT) buffer OutputVectors { uvec4 output_vectors[]; };

// The word of the binding that holds a key. Vectors start at multiples of four.
uint outputWord(uint index) { return push.first_word[BINDING_KEYS_OUT] + index; }
void storeVector(uint vector, uvec4 keys) { output_vectors[vector] = keys; }

#ifdef IN_PLACE
uint inputWord(uint index) { return outputWord(index); }
uvec4 loadVector(uint vector) { return output_vectors[vector]; }
#else
layout(binding = BINDING_KEYS_IN) readonly buffer InputVectors { uvec4 input_vectors[]; };

uint inputWord(uint index) { return push.first_word[BINDING_KEYS_IN] + index; }
uvec4 loadVector(uint vector) { return input_vectors[vector]; }
#endif
#endif
