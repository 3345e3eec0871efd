// Groups a striped tile by bucket. `most_ranked` in shapes.rs limits the buckets.
//
// Ranks come from shared atomics. For a stable result each subgroup has counters of its own, which is
// enough if colliding lanes are served in lane order. Nothing promises that, so the result is checked,
// and a tile that fails is ranked by the network.
#include "include/network.glsl"

const uint BLOCK_COUNTERS = STABLE != 0 ? ITEMS + 1 : 3;
#include "include/counters.glsl"

#define FOR_HELD_ITEMS FOR_ITEMS
#include "include/permute.glsl"

// On entry, each slot's bucket. After a stable ranking, | counter: 16 | source slot: 16 | in the new order.
uint tags[ITEMS];

// Each bucket has a counter for every subgroup, and an odd number to spread them over the banks.
// The slots past the end count as one more bucket.
const uint COUNTERS = STABLE != 0 ? SUBGROUPS | 1 : 1;

uint counterBlocks(uint buckets) { return ((buckets + 1) * COUNTERS + BLOCK_COUNTERS - 1) / BLOCK_COUNTERS; }
uint ownCounter(uint bucket) { return bucket * COUNTERS + (STABLE != 0 ? subgroupIndex() : 0); }

// Needs a barrier after.
void prepareRanking(uint buckets) { clearCounters(counterBlocks(buckets)); }

// Exchanges each tag for a ticket.
void countTags() {
#ifdef NATIVE_SUBGROUPS
    // Sorted or equal keys put a whole subgroup into one bucket, where its atomics would wait for each other.
    uint first_tag = laneBroadcastFirst(tags[0]);
    uint differences = 0;
    FOR_ITEMS(i) differences |= tags[i] ^ first_tag;
    if (subgroupBallot(differences != 0) == uvec4(0)) {
        uint first = laneBroadcastFirst(takeTickets(ownCounter(first_tag), laneIndex() == 0 ? LANES * ITEMS : 0));
        FOR_ITEMS(i) tags[i] = first + (laneIndex() + i * LANES) * 0x10000;
        return;
    }
#endif
    FOR_ITEMS(i) tags[i] = takeTickets(ownCounter(tags[i]), 1);
}

// Leaves | destination: 16 | counter: 16 | in the tags.
void rankByAtomics(uint buckets, uint length) {
    if (length < TILE) FOR_ITEMS(i) tags[i] = itemIsBelow(i, length) ? tags[i] : buckets;
    countTags();
    barrier();
    scanCounters(counterBlocks(buckets));
    barrier();
    FOR_ITEMS(i) tags[i] += firstSlotFor(tags[i]) * 0x10000;
}

// Known until the ranks are settled.
uint firstSlotOf(uint bucket) { return cells[bucket * COUNTERS]; }

// Turns the destinations into a checked order of sources.
void makeStable() {
    barrier();
    FOR_ITEMS(i) cells[tags[i] >> 16] = (tags[i] * 0x10000 + ownSlot()) + itemOffset(i);
    if (invocationIndex() == 0) cells[TILE] = ALL_ONES;
    barrier();
    bool inverted = hasFlag(DISTRUSTS_ATOMIC_RANK);
    FOR_ITEMS(i) {
        tags[i] = cells[stripedSlot(i)];
        uint next = cells[stripedSlot(i) + 1];
        inverted = inverted || tags[i] > next;
    }
    if (inverted) raiseVote(1);
    barrier();
    if (workgroup_vote != 0) {
        trace(TRACE_EXACT_RANK);
        FOR_ITEMS(i) cells[stripedCell(i)] = tags[i];
        barrier();
        sortCellRuns(bitWidth(TILE - 1), TILE, false);
        FOR_ITEMS(i) tags[i] = cells[stripedCell(i)];
    }
}

// After a stable ranking.
uint bucketOf(uint item) { return (tags[item] >> 16) / COUNTERS; }

// Prepares groupElements.
void settleRanks() {
    if (STABLE != 0) makeStable();
    FOR_ITEMS(i) permutation[i] = STABLE != 0 ? tags[i] & 0xFFFF : tags[i] >> 16;
}

void groupElements(uint element_words) { permuteElements(element_words, STABLE == 0); }
