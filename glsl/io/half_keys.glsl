// 16-bit keys lie two to a word. In registers each has a word to itself: its high half, with zeroes below.
// A key that is stored alone takes two atomics, which leave the word's other half to whoever owns it.
#ifndef IO_HALF_KEYS_GLSL
#define IO_HALF_KEYS_GLSL
#include "push.glsl"

const uint KEY_HALF = 0xFFFF0000u;

// Where a binding's range starts, in keys of one word or less.
uint firstKey(uint first_word) { return first_word << HALF_KEYS | (first_word >> ODD_HALF_BIT & HALF_KEYS); }

// `place` counts keys from the start of the binding.
uint keyInWord(uint word, uint place) { return HALF_KEYS == 0 ? word : word << (~place % 2 * 16) & KEY_HALF; }

// The same half of a word, moved to where the key at `place` lies.
uint halfAt(uint high_half, uint place) { return (high_half & KEY_HALF) >> (~place % 2 * 16); }
#endif
