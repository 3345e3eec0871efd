// A key that may belong to the first k of its row, and how it gets to the output.
#ifndef TOP_K_CANDIDATE_GLSL
#define TOP_K_CANDIDATE_GLSL
#include "io/elements.glsl"
#include "io/key_order.glsl"

// Candidates are ordered by sort key and then by position, so no two are equal.
struct Candidate {
    uvec2 key;
    uint position;
};

const uint CANDIDATE_WORDS = SORT_WORDS + 1;

bool comesBefore(Candidate a, Candidate b) {
    bool is_less = keyLess(a.key, b.key), is_equal = keyEqual(a.key, b.key), is_earlier = a.position < b.position;
    bool wins_tie = is_equal && is_earlier;
    return is_less || wins_tie;
}

Candidate loadCandidate(uint at) {
    return Candidate(uvec2(vksLoad(at), WIDE_KEYS ? vksLoad(at + 1) : 0), vksLoad(at + SORT_WORDS));
}

void storeCandidate(uint at, Candidate candidate) {
    vksStore(at, candidate.key.x);
    if (WIDE_KEYS) vksStore(at + 1, candidate.key.y);
    vksStore(at + SORT_WORDS, candidate.position);
}

// How many of the `listed` candidates from `at` come before `own`.
uint rankAmong(uint at, uint listed, Candidate own) {
    uint rank = 0;
    for (uint entry = 0; entry < listed; ++entry) {
        rank += uint(comesBefore(loadCandidate(at + entry * CANDIDATE_WORDS), own));
    }
    return rank;
}

struct Element {
    uvec2 key;
    // Or its index.
    uvec2 value;
};

Element loadFromRow(uint row_begin, uint position) {
    Element element = Element(loadKey(row_begin + position), uvec2(position, 0));
    if (VALUE_WORDS > 0 && !hasFlag(GENERATES_INDICES)) element.value = loadValue(row_begin + position);
    return element;
}

void storeToOutput(uint index, Element element) {
    if (!hasFlag(SKIPS_KEYS)) storeKey(index, element.key);
    if (VALUE_WORDS > 0) storeValue(index, element.value);
}

void copyElement(uint row_begin, uint position, uint to) { storeToOutput(to, loadFromRow(row_begin, position)); }
#endif
