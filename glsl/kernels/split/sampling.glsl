// Which keys of a node are its sample: one at a random position of each of equal strata.
#ifndef SPLIT_SAMPLING_GLSL
#define SPLIT_SAMPLING_GLSL
#include "io/push.glsl"

struct Sampling {
    Span span;
    // A stratum, as a share of the span in units of 2^-32.
    uint stratum;
    // It changes with each recording, so that no fixed input is a bad case.
    uint seed;
};

Sampling samplingOf(Span span, uint samples, uint seed) {
    if (hasFlag(SAMPLES_POORLY)) span.size = min(span.size, 2);
    return Sampling(span, VKS_ALL_ONES / max(samples, 1), seed);
}

// A random word for each `number`.
uint drawWord(Sampling sampling, uint number) {
    uint hash = (sampling.seed + sampling.span.begin) * 0x9E3779B1u + number;
    hash = (hash ^ hash >> 16) * 0x85EBCA6Bu;
    return (hash ^ hash >> 13) * 0xC2B2AE35u;
}

// A position within the span. It never falls as `number` grows.
uint samplePosition(Sampling sampling, uint number) {
    uint within_stratum = vksHighProduct(drawWord(sampling, number), sampling.stratum);
    return vksHighProduct(number * sampling.stratum + within_stratum, sampling.span.size);
}
#endif
