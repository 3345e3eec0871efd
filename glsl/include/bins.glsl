// Sorts a run in linear time where its words are spread evenly enough. A counting sort into about as
// many bins as words leaves each word near its place, and merges of neighbouring half blocks finish.

const uint BLOCK_COUNTERS = ITEMS + 1;
#include "include/counters.glsl"

const uint HALF_BLOCK = ITEMS / 2;
// Beyond this many merge phases a merge sort is faster.
const uint MAX_MERGE_PHASES = 20;

// Brings the block at this slot into order, given sorted halves unless it is the first phase.
void sortBlockAt(uint first, bool first_phase) {
    uint low = cellOf(first);
    uint high = cellOf(first + HALF_BLOCK) - HALF_BLOCK;
    FOR_ITEMS(i) words[i] = cells[(i < HALF_BLOCK ? low : high) + i];
    if (first_phase) sortRegisters(ITEM_BITS - 1);
    mergeRegisters(ITEM_BITS);
    FOR_ITEMS(i) cells[(i < HALF_BLOCK ? low : high) + i] = words[i];
}

uint mergePhases(uint longest_bin) { return longest_bin == 0 ? 0 : (longest_bin + ITEMS - 2) / HALF_BLOCK; }

// Odd-even transposition of half blocks: a bin that touches m of them needs m phases.
void mergeNeighbours(uint phases) {
    [[dont_unroll]] for (uint phase = 0; phase < phases; ++phase) {
        uint shift = phase % 2 * HALF_BLOCK;
        uint first = invocationIndex() * ITEMS + shift;
        if (first + shift < run_length) sortBlockAt(first, phase == 0);
        barrier();
    }
}

// A word's bin is the high word of (word - least) * widening * scale. Every cell is a bin, the spare ones too.
struct Binning {
    uint least;
    uint widening;
    uint scale;
    // Whether every value has a bin of its own.
    bool is_exact;
};

Binning spreadOver(uint bins, uvec2 bounds) {
    uint bits = max(bitWidth(bounds.y - bounds.x), 1);
    uint widening = 1u << (32 - bits);
    // Less than the exact quotient, whatever the rounding, and far cheaper.
    uint scale = uint(float(bins) * 65535.0 / float(((bounds.y - bounds.x) * widening >> 16) + 1));
    return Binning(bounds.x, widening, scale, scale >> (bits - 1) >= 2);
}

uint binOf(uint word, Binning binning) {
    uint bin, fraction;
    umulExtended((word - binning.least) * binning.widening, binning.scale, bin, fraction);
    return bin;
}

uint usedBlocks() { return (run_length + ITEMS - 1) / ITEMS; }

// Needs a barrier after.
void prepareCells() { clearCounters(usedBlocks()); }

// Moves the striped words, which lie within `bounds`, into the cells by bin. Ends with a barrier.
// Returns the length of the longest bin that needs sorting, or 0 if none does. Short ones count as HALF_BLOCK + 1.
uint scatterIntoBins(uvec2 bounds) {
    uint blocks = usedBlocks();
    Binning binning = spreadOver(blocks * BLOCK_COUNTERS, bounds);
    // The vote is on the longest bin, unless none needs sorting.
    if (binning.is_exact && invocationIndex() == 0) raiseVote(ALL_ONES);
    // A ticket, and later the slot.
    uint places[ITEMS];
    FOR_ITEMS(i) places[i] = 0;
    FOR_HELD_ITEMS(i) places[i] = takeTickets(binOf(words[i], binning), uint(itemInUse(i)));
    barrier();
    uint longest_bin = scanCounters(blocks);
    if (longest_bin > HALF_BLOCK + 1) raiseVote(longest_bin);
    barrier();
    longest_bin = workgroup_vote == ALL_ONES ? 0 : max(workgroup_vote, HALF_BLOCK + 1);
    FOR_HELD_ITEMS(i) places[i] = firstSlotFor(places[i]) + (places[i] >> 16);
    barrier();
    FOR_HELD_ITEMS(i) if (itemInUse(i)) cells[cellOf(places[i])] = words[i];
    uint padding = run_length + invocationIndex();
    if (padding < blocks * ITEMS) cells[cellOf(padding)] = ALL_ONES;
    barrier();
    return longest_bin;
}
