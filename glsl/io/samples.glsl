// A sample of the root that is too large for one dispatch to rank. It borrows the root's table, until the partition:
//
//   | the pivots: some of the samples, in order | low words of all sort keys | their high words |
#ifndef IO_SAMPLES_GLSL
#define IO_SAMPLES_GLSL
#include "key_order.glsl"
#include "work.glsl"

const uint PIVOTS = (DRAWN_SAMPLES + 1) / 2;

// Samples are numbered in the order of their positions, so the number decides between equal keys.
struct Sample {
    uvec2 key;
    uint number;
};

bool sampleLess(Sample a, Sample b) {
    bvec2 less = lessThan(a.key, b.key), same = equal(a.key, b.key);
    bool is_less_so_far = any(bvec2(less.x, all(bvec2(same.x, a.number < b.number))));
    return WIDE_KEYS ? any(bvec2(less.y, all(bvec2(same.y, is_less_so_far)))) : is_less_so_far;
}

Sample loadPivot(uint table, uint rank) {
    uvec4 quad = loadQuad(table + PIVOT_WORDS * rank);
    return Sample(quad.xy, quad.z);
}

// The number is rounded down, so that four neighbouring samples with the pivot's key all lie on one side of it.
void storePivot(uint table, uint rank, Sample pivot) {
    storeQuad(table + PIVOT_WORDS * rank, uvec4(pivot.key, pivot.number / 4 * 4, 0));
}

// There are `samples` in all, a multiple of four.
uint sampleWord(uint table, uint samples, uint number, uint word) {
    return table + PIVOT_WORDS * PIVOTS + word * samples + number;
}

Sample loadSample(uint table, uint samples, uint number) {
    uint high = WIDE_KEYS ? loadSettled(sampleWord(table, samples, number, 1)) : 0;
    return Sample(uvec2(loadSettled(sampleWord(table, samples, number, 0)), high), number);
}

// The words of the keys of four neighbouring samples.
struct SampleQuad {
    uvec4 low;
    uvec4 high;
};

// `first` is a multiple of four. Past the samples, this gives the last ones.
SampleQuad loadSampleQuad(uint table, uint samples, uint first) {
    first = min(first, samples - 4);
    uvec4 high = WIDE_KEYS ? loadQuad(sampleWord(table, samples, first, 1)) : uvec4(0);
    return SampleQuad(loadQuad(sampleWord(table, samples, first, 0)), high);
}

void storeSample(uint table, uint samples, Sample drawn) {
    WORK(sampleWord(table, samples, drawn.number, 0)) = drawn.key.x;
    if (WIDE_KEYS) WORK(sampleWord(table, samples, drawn.number, 1)) = drawn.key.y;
}
#endif
