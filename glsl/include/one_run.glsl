// A tile that holds one run of any length: what run_sort.glsl needs to know about it. Define BANDED.
#include "include/register_network.glsl"

#define ONE_RUN

uint run_length;

uint usedSlots() { return run_length; }
bool slotInUse(uint slot) { return slot < run_length; }
bool itemInUse(uint item) { return itemIsBelow(item, run_length); }
uint runStart(uint slot) { return 0; }
uint positionBits() { return max(bitWidth(run_length - 1), ITEM_BITS); }

bool holdsBand(uint band) {
    return int(band * BAND_ITEMS * GROUP_SIZE) < int(run_length - subgroupIndex() * (LANES * BAND_ITEMS));
}

// Leaves out the bands in which this subgroup holds nothing.
#define FOR_HELD_ITEMS(i) \
    [[unroll]] for (uint band = 0; band < ITEMS / BAND_ITEMS; ++band) if (holdsBand(band)) FOR_BAND_ITEMS(i, band)

#include "include/bins.glsl"
#include "include/merge_sort.glsl"

// Sorts the striped words, which lie within `bounds`, into the cleared bins. Ends with a barrier.
// Returns false if the bins are too crowded, and leaves the words in any order.
bool sortWords(uvec2 bounds, bool keys_are_equal) {
    if (keys_are_equal) {
        writeStriped();
        barrier();
        return true;
    }
    uint phases = mergePhases(scatterIntoBins(bounds));
    if (phases > MAX_MERGE_PHASES) return false;
    trace(TRACE_BINS);
    mergeNeighbours(phases);
    return true;
}
