// The checks of one entry of a run.
#ifndef VALIDATE_ENTRY_GLSL
#define VALIDATE_ENTRY_GLSL
#include "hash.glsl"
#include "io/key_order.glsl"
#include "tally.glsl"

// Entries that are sorted together.
struct Run {
    uint number;
    // Its first cell in this side's buffers, and in the input.
    uint begin;
    uint input_begin;
    // Its entries on this side, and in the input. They differ only with top-k.
    uint entries;
    uint inputs;
};

struct Entry {
    uvec2 key;
    uvec2 value;
};

Entry loadEntry(Run run, uint rank) {
    Entry entry = Entry(uvec2(0), uvec2(0));
    if (sideHas(SIDE_RANK_IS_INDEX)) entry.value.x = rank;
    else if (sideHas(SIDE_VALUES)) entry.value = loadSideValue(run.begin + rank);
    if (sideHas(SIDE_KEYS_BY_INDEX)) entry.key = loadSideKey(run.input_begin + min(entry.value.x, run.inputs - 1));
    else if (sideHas(SIDE_ENTRY_KEYS)) entry.key = loadSideKey(run.begin + rank);
    return entry;
}

float distanceDown(uvec2 high, uvec2 low) {
    uint borrow;
    uint low_word = usubBorrow(high.x, low.x, borrow);
    return float(high.y - low.y - borrow) * 4294967296.0 + float(low_word >> findLSB(KEY_BITS));
}

void checkOrder(inout Tally tally, Run run, uint rank, Entry entry) {
    uint faults_before = faultsIn(tally);
    tally.keys_checked++;
    if (sideHas(SIDE_INDICES) && entry.value.x >= run.inputs) tally.bad_indices++;
    if (rank > 0) {
        Entry previous = loadEntry(run, rank - 1);
        uvec2 key = sortKey(entry.key), previous_key = sortKey(previous.key);
        if (keyLess(key, previous_key)) {
            tally.inversions++;
            tally.disorder += distanceDown(previous_key, key);
        } else if (sideHas(SIDE_INDICES) && keyEqual(key, previous_key) && entry.value.x <= previous.value.x) {
            tally.unstable_ties++;
        }
    }
    if (faultsIn(tally) != faults_before) tally.first_bad = min(tally.first_bad, run.begin + rank);
}

// Top-k: the checksums cover the entries up to the last one kept, which the outputs' dispatch notes for the inputs'.
// Without indices nothing tells which of the keys that tie with it belong, so those are tallied apart.
bool isSelected(Ties ties, Run run, uint rank, Entry entry, uvec2 hash) {
    uint boundary = boundaryOf(run.number);
    uvec2 key = sortKey(entry.key), last_key;
    if (sideHas(SIDE_ORDERED)) {
        if (rank == run.entries - 1) {
            WORK(boundary + BOUNDARY_KEY) = key.x;
            WORK(boundary + BOUNDARY_KEY + 1) = key.y;
            WORK(boundary + BOUNDARY_INDEX) = entry.value.x;
        }
        if (sideHas(SIDE_INDICES)) return true;
        last_key = sortKey(loadEntry(run, run.entries - 1).key);
    } else {
        last_key = uvec2(WORK(boundary + BOUNDARY_KEY), WORK(boundary + BOUNDARY_KEY + 1));
    }
    if (!keyEqual(key, last_key)) return keyLess(key, last_key);
    if (sideHas(SIDE_RANK_IS_INDEX)) return rank <= WORK(boundary + BOUNDARY_INDEX);
    uint direction = sideHas(SIDE_ORDERED) ? VKS_ALL_ONES : 1;
    addTies(ties, run.number, direction, direction * hash.x);
    return false;
}

void checkEntry(inout Tally tally, Run run, uint rank) {
    // The sweep added every cell. What is left once the runs are taken out is what the sort may not change.
    if (sideHas(SIDE_WRITTEN)) tally.untouched_sum -= hashOfCell(run.begin + rank);
    if (!sideHas(SIDE_CONTENT)) return;
    Entry entry = loadEntry(run, rank);
    if (sideHas(SIDE_ORDERED)) checkOrder(tally, run, rank, entry);
    uvec2 hash = hashEntry(run.number, entry.key, entry.value);
    if (!sideHas(SIDE_TOP_K) || isSelected(tally.ties, run, rank, entry, hash)) tally.content_sum += hash;
}
#endif
