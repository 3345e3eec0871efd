// The validator's scratch range: the counters named CHECK_*, then a table of boundaries and one of tiles.
#ifndef IO_CHECK_COUNTERS_GLSL
#define IO_CHECK_COUNTERS_GLSL
#ifdef FLOAT_ATOMICS
#extension GL_EXT_shader_atomic_float : require
#endif
#include "work.glsl"

// Top-k keeps this for each run. Ties are keys equal to the last one kept, counted as inputs minus outputs.
//     | last key, low | last key, high | last index | ties | checksum of the ties |
const uint BOUNDARY_KEY = 0, BOUNDARY_INDEX = 2, BOUNDARY_TIES = 3, BOUNDARY_TIE_SUM = 4;

uint boundaryOf(uint run) { return CHECK_TABLE + run * CHECK_BOUNDARY_WORDS; }

// Long segments are checked in tiles, listed as | segment | rank of the tile's first entry |.
uint tileAt(uint slot) { return boundaryOf(push.range.chunks) + slot * CHECK_TILE_WORDS; }

#ifdef FLOAT_ATOMICS
layout(binding = BINDING_WORK) buffer FloatWork { float float_work[]; };

void addDisorder(float amount) { atomicAdd(float_work[push.first_word[BINDING_WORK] + CHECK_DISORDER], amount); }
#else
void addDisorder(float amount) {
    // A retry means that another workgroup got through, so nobody waits for one that is not running.
    uint expected, found = 0;
    do {
        expected = found;
        found = atomicCompSwap(WORK(CHECK_DISORDER), expected, floatBitsToUint(uintBitsToFloat(expected) + amount));
    } while (found != expected);
}
#endif
#endif
