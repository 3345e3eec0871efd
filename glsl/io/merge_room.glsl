// The second buffer of a merge, indexed like the output.
#ifndef IO_MERGE_ROOM_GLSL
#define IO_MERGE_ROOM_GLSL
#include "elements.glsl"

WRITTEN_BINDING(coherent, SpareKey, BINDING_MERGE_KEYS, KEY_WORDS, HALF_KEYS)
WRITTEN_BINDING(coherent, SpareValue, BINDING_MERGE_VALUES, VALUE_WORDS, 0)
#endif
