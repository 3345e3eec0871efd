// What an invocation has found, and how a workgroup adds that to the counters.
// The counters use no subgroup operation, so that they do not share a fault of the sort's fast path.
#ifndef VALIDATE_TALLY_GLSL
#define VALIDATE_TALLY_GLSL
#include "ties.glsl"

struct Tally {
    // Checksums are sums of hashes, so the order of the entries does not matter.
    uvec2 content_sum;
    uvec2 untouched_sum;
    uint keys_checked;
    uint inversions;
    uint unstable_ties;
    uint bad_indices;
    uint first_bad;
    float disorder;
    Ties ties;
};

// Shared memory: | the workgroup's counters | each invocation's disorder | ties |.
const uint TALLY_WORDS = CHECK_REPORT_WORDS + VKS_GROUP_SIZE + TIE_WORDS;

// Takes the first run that the workgroup checks. Every invocation of the workgroup must call it.
Tally emptyTally(uint at, uint first_run) {
    Ties ties = clearedTies(at + TALLY_WORDS - TIE_WORDS, first_run);
    return Tally(uvec2(0), uvec2(0), 0, 0, 0, 0, VKS_ALL_ONES, 0.0, ties);
}

uint faultsIn(Tally tally) { return tally.inversions + tally.unstable_ties + tally.bad_indices; }

void addInGroup(uint word, uint amount) {
    if (amount != 0) vksAtomicAdd(word, amount);
}

// Every invocation of the workgroup must call it.
void publishTally(uint at, Tally tally) {
    uint word = gl_LocalInvocationIndex;
    if (word < CHECK_REPORT_WORDS) vksStore(at + word, 0);
    vksStore(at + CHECK_REPORT_WORDS + word, floatBitsToUint(tally.disorder));
    barrier();
    publishTies(tally.ties);
    addInGroup(at + side().content_word, tally.content_sum.x);
    addInGroup(at + side().content_word + 1, tally.content_sum.y);
    addInGroup(at + side().untouched_word, tally.untouched_sum.x);
    addInGroup(at + side().untouched_word + 1, tally.untouched_sum.y);
    addInGroup(at + CHECK_KEYS_CHECKED, tally.keys_checked);
    addInGroup(at + CHECK_INVERSIONS, tally.inversions);
    addInGroup(at + CHECK_UNSTABLE_TIES, tally.unstable_ties);
    addInGroup(at + CHECK_BAD_INDICES, tally.bad_indices);
    if (tally.first_bad != VKS_ALL_ONES) vksAtomicMax(at + CHECK_FIRST_BAD, ~tally.first_bad);
    barrier();
    uint total = word < CHECK_REPORT_WORDS ? vksLoad(at + word) : 0;
    if (total == 0) return;
    if (word == CHECK_FIRST_BAD) atomicMax(WORK(word), total);
    else atomicAdd(WORK(word), total);
    if (word == CHECK_INVERSIONS) {
        float sum = 0.0;
        for (uint other = 0; other < VKS_GROUP_SIZE; other++) {
            sum += uintBitsToFloat(vksLoad(at + CHECK_REPORT_WORDS + other));
        }
        addDisorder(sum);
    }
}
#endif
