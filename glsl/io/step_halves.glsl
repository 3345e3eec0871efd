// The ranges of a step whose elements are halves of a word. A range may start or end inside a word.
#ifndef IO_STEP_HALVES_GLSL
#define IO_STEP_HALVES_GLSL
#include "step_words.glsl"

const uint LOW_HALF = 0xFFFFu;

// Where a binding's range starts, in halves.
uint firstHalf(uint first_word) { return first_word << 1 | first_word >> ODD_HALF_BIT; }

// 1 if the first half of the output's first word lies before the range.
uint halvesBeforeOutput() { return firstHalf(push.first_word[BINDING_STEP_OUTPUT]) % 2; }

uint loadInputHalf(uint index) {
    uint at = firstHalf(push.first_word[BINDING_STEP_INPUT]) + index;
    return input_words[at / 2] >> (at % 2 * 16) & LOW_HALF;
}

// Stores the bits under `mask`. A part of a word takes two atomics, which leave the rest to whoever owns it.
void storeOutputBits(uint word, uint bits, uint mask) {
    uint at = firstHalf(push.first_word[BINDING_STEP_OUTPUT]) / 2 + word;
    if (mask == VKS_ALL_ONES) {
        output_words[at] = bits;
    } else if (mask != 0) {
        atomicAnd(output_words[at], ~mask);
        atomicOr(output_words[at], bits & mask);
    }
}
#endif
