// Top-k without indices: counts the keys that equal the last one kept. A whole run may tie, and an atomic in memory
// for each of its keys would queue for one word. So the first runs of a workgroup count in shared memory.
//
// Shared memory: TIE_WORDS, as | ties | their checksum | for each run.
#ifndef VALIDATE_TIES_GLSL
#define VALIDATE_TIES_GLSL
#include "io/check_counters.glsl"
#include "io/check_side.glsl"
#include "lib/shared.glsl"

// A workgroup with more runs than this has runs too short for their ties to queue.
const uint TIE_RUNS = VKS_GROUP_SIZE;
const uint TIE_WORDS = 2 * TIE_RUNS;

struct Ties {
    uint at;
    uint first_run;
};

// Every invocation of the workgroup must call it.
Ties clearedTies(uint at, uint first_run) {
    if (sideHas(SIDE_TOP_K)) {
        VKS_UNROLL(word, 2) vksStore(at + 2 * gl_LocalInvocationIndex + word, 0);
        barrier();
    }
    return Ties(at, first_run);
}

void addTiesInMemory(uint run, uint count, uint checksum) {
    atomicAdd(WORK(boundaryOf(run) + BOUNDARY_TIES), count);
    atomicAdd(WORK(boundaryOf(run) + BOUNDARY_TIE_SUM), checksum);
}

void addTies(Ties ties, uint run, uint count, uint checksum) {
    uint own_run = run - ties.first_run;
    if (own_run < TIE_RUNS) {
        vksAtomicAdd(ties.at + 2 * own_run, count);
        vksAtomicAdd(ties.at + 2 * own_run + 1, checksum);
    } else {
        addTiesInMemory(run, count, checksum);
    }
}

// Needs a barrier before.
void publishTies(Ties ties) {
    if (!sideHas(SIDE_TOP_K)) return;
    uint at = ties.at + 2 * gl_LocalInvocationIndex, count = vksLoad(at);
    if (count != 0) addTiesInMemory(ties.first_run + gl_LocalInvocationIndex, count, vksLoad(at + 1));
}
#endif
