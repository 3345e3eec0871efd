// The part of a row that one workgroup filters, as single keys and as aligned vectors.
#ifndef TOP_K_SLICE_GLSL
#define TOP_K_SLICE_GLSL
#include "candidate.glsl"
#include "io/key_vectors.glsl"

struct Slice {
    Span span;
    // The vector that holds its first key, and that key's place in it.
    uint base;
    uint lead;
};

Slice sliceOf(Span span) {
    uint place = inputPlace(span.begin);
    return Slice(span, place / VECTOR_KEYS, place % VECTOR_KEYS);
}

// The vectors that lie wholly inside, counted from `base`.
uint firstVector(Slice slice) { return min(slice.lead, 1); }
uint endVector(Slice slice) { return (slice.lead + slice.span.size) / VECTOR_KEYS; }

Candidate candidateAt(Slice slice, uint position) {
    return Candidate(sortKey(loadKey(slice.span.begin + position)), position);
}
#endif
