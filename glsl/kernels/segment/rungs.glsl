// Segments are listed by rung, a ladder of lengths: rung 3 holds up to 4 keys, then 6, 8, 12, 16, 24 and so on.
#ifndef SEGMENT_RUNGS_GLSL
#define SEGMENT_RUNGS_GLSL
#include "abi.glsl"

const uint SHORTEST_RUNG_LENGTH = 4;

// The work range has one array of RUNGS words for each of these.
const uint RUNG_COUNTS = RUNG_TABLES;
const uint RUNG_CURSORS = RUNG_TABLES + RUNGS;
const uint RUNG_STARTS = RUNG_TABLES + 2 * RUNGS;
// For rungs that share workgroups: the first workgroup, within their dispatch.
const uint RUNG_FIRST_GROUPS = RUNG_TABLES + 3 * RUNGS;

uint rungOf(uint length) {
    if (length <= SHORTEST_RUNG_LENGTH) return FIRST_RUNG;
    uint bit = findMSB(length - 1);
    return 2 * bit + ((length - 1) >> (bit - 1) & 1);
}

uint rungLength(uint rung) { return (3 + rung % 2) << (rung / 2 - 1); }
#endif
