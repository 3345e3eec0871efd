// One side of a sort, its inputs or its outputs, as the validator reads it: without the loads that the sorts use.
#ifndef IO_CHECK_SIDE_GLSL
#define IO_CHECK_SIDE_GLSL
#include "half_keys.glsl"

layout(binding = BINDING_KEYS_IN) readonly buffer SideKeys { uint side_keys[]; };
layout(binding = BINDING_VALUES_IN) readonly buffer SideValues { uint side_values[]; };

CheckSide side() { return PUSHED(CheckSide); }
bool sideHas(uint flag) { return (side().flags & flag) != 0; }

uvec2 loadSideKey(uint cell) {
    uint place = firstKey(push.first_word[BINDING_KEYS_IN]) + cell * KEY_WORDS;
    return uvec2(keyInWord(side_keys[place >> HALF_KEYS], place), KEY_WORDS == 2 ? side_keys[place + 1] : 0);
}

uvec2 loadSideValue(uint cell) {
    uint word = push.first_word[BINDING_VALUES_IN] + cell * side().value_words;
    return uvec2(side_values[word], side().value_words == 2 ? side_values[word + 1] : 0);
}
#endif
