// Keys, 16 bytes at a time. A vector's index counts from the start of its binding.
#ifndef IO_KEY_VECTORS_GLSL
#define IO_KEY_VECTORS_GLSL
#include "half_keys.glsl"

const uint VECTOR_KEYS = (4 << HALF_KEYS) / KEY_WORDS;

// `key` is a constant.
uvec2 keyInVector(uvec4 vector, uint key) {
    if (KEY_WORDS == 2) return key == 0 ? vector.xy : vector.zw;
    return uvec2(keyInWord(vector[(key >> HALF_KEYS) % 4], key), 0);
}

layout(binding = BINDING_KEYS_OUT) buffer OutputVectors { uvec4 output_vectors[]; };

// A key's place, in keys from the start of its binding. Vectors start at multiples of VECTOR_KEYS.
uint outputPlace(uint index) { return firstKey(push.first_word[BINDING_KEYS_OUT]) / KEY_WORDS + index; }
void storeVector(uint vector, uvec4 keys) { output_vectors[vector] = keys; }

#ifdef IN_PLACE
uint inputPlace(uint index) { return outputPlace(index); }
uvec4 loadVector(uint vector) { return output_vectors[vector]; }
#else
layout(binding = BINDING_KEYS_IN) readonly buffer InputVectors { uvec4 input_vectors[]; };

uint inputPlace(uint index) { return firstKey(push.first_word[BINDING_KEYS_IN]) / KEY_WORDS + index; }
uvec4 loadVector(uint vector) { return input_vectors[vector]; }
#endif
#endif
