// The sorted lists of a sample that is too large for one workgroup: all their sort keys, positions and tallies.
// They borrow the spare copy of the keys, before anything is partitioned into it.
#ifndef IO_SAMPLES_GLSL
#define IO_SAMPLES_GLSL
#include "key_order.glsl"

layout(binding = BINDING_SAMPLES) buffer Samples { uint sample_words[]; };

#define SAMPLE_WORD(index) sample_words[push.first_word[BINDING_SAMPLES] + (index)]

// A tally is | other lists that have added: 5 | lists that hold an equal key: 6 | samples that come before: 21 |.
const uint TALLY_TIE = 1u << 21;
const uint TALLY_LIST = 1u << 27;

uvec2 loadSampleKey(uint number) {
    return uvec2(SAMPLE_WORD(number * SORT_WORDS), WIDE_KEYS ? SAMPLE_WORD(number * SORT_WORDS + 1) : 0);
}

uint loadSamplePosition(uint samples, uint number) { return SAMPLE_WORD(samples * SORT_WORDS + number); }

void storeSample(uint samples, uint number, uvec2 key, uint position, uint tally) {
    SAMPLE_WORD(number * SORT_WORDS) = key.x;
    if (WIDE_KEYS) SAMPLE_WORD(number * SORT_WORDS + 1) = key.y;
    SAMPLE_WORD(samples * SORT_WORDS + number) = position;
    SAMPLE_WORD(samples * (SORT_WORDS + 1) + number) = tally;
}

// Returns the tally before.
uint addToTally(uint samples, uint number, uint tally) {
    return atomicAdd(SAMPLE_WORD(samples * (SORT_WORDS + 1) + number), tally);
}
#endif
