// The hashes whose sums are the validator's checksums.
#ifndef VALIDATE_HASH_GLSL
#define VALIDATE_HASH_GLSL
#include "io/check_side.glsl"

// One-to-one in `word`, so a change of one word always changes both halves of a hash.
uvec2 absorb(uvec2 state, uint word) {
    state = (state ^ word) * uvec2(0x9E3779B1u, 0xC2B2AE3Du);
    state = (state ^ (state >> 15)) * uvec2(0x85EBCA77u, 0x27D4EB2Fu);
    return state ^ (state >> 16);
}

// `place` is a run's number, so that an entry that strays into another run is missed from its own.
uvec2 hashEntry(uint place, uvec2 key, uvec2 value) {
    uvec2 state = absorb(absorb(uvec2(0x3C6EF372u, 0xA54FF53Au), place), key.x);
    if (KEY_WORDS == 2) state = absorb(state, key.y);
    return absorb(absorb(state, value.x), value.y);
}

// Ties what a cell holds to its position, and to whether it is one that the sort writes.
uvec2 hashOfCell(uint cell) {
    uvec2 key = uvec2(0), value = uvec2(0);
    if (sideHas(SIDE_KEYS)) key = loadSideKey(cell);
    if (sideHas(SIDE_VALUES)) value = loadSideValue(cell);
    return hashEntry(sideHas(SIDE_WRITTEN) ? ~cell : cell, key, value);
}
#endif
