// A tile that holds many short runs, each padded to runSlots(): what sort_tile.glsl needs to know about it.
// DENSE runs fill their slots and follow each other in memory. Others are listed by listRun.
#include "include/multipliers.glsl"
#include "include/network.glsl"

#define FOR_HELD_ITEMS FOR_ITEMS
// Without a CHUNK_SIZE the tile's runs may be as short as the shortest class of segments.
const uint MAX_RUNS = DENSE != 0 ? 1 : TILE / (CHUNK_SIZE != 0 ? CHUNK_SIZE : 4);

// x leads from a slot to its input index. y is the slot at which the run ends.
shared uvec2 listed_runs[MAX_RUNS];
uint run_levels;
uint first_run;
// Keys in a DENSE tile.
uint dense_keys;

uint runSlots() { return ODD_FACTOR << run_levels; }
uint runOf(uint slot) { return slot / ODD_FACTOR >> run_levels; }
uint runStart(uint slot) { return ODD_FACTOR == 1 ? slot & ~(runSlots() - 1) : runOf(slot) * runSlots(); }
uint usedSlots() { return TILE; }
uint positionBits() { return run_levels + (ODD_FACTOR == 3 ? 2 : 0); }

void listRun(uint run, Span span) {
    listed_runs[run] = uvec2(span.begin - run * runSlots(), run * runSlots() + span.size);
}

uint inputIndex(uint slot, uint offset) {
    return ((DENSE != 0 ? first_run * CHUNK_SIZE : listed_runs[runOf(slot + offset)].x) + slot) + offset;
}

uint endOfRunAt(uint slot) { return DENSE != 0 ? dense_keys : listed_runs[runOf(slot)].y; }
bool slotInUse(uint slot) { return slot < endOfRunAt(slot); }
bool itemInUse(uint item) { return itemIsBelow(item, endOfRunAt(stripedSlot(item))); }

void storeElements(bool part) {
    if (DENSE != 0) {
        storeStriped(part, first_run * CHUNK_SIZE, dense_keys);
        return;
    }
    FOR_ITEMS(i) {
        uint slot = stripedSlot(i);
        uint position = slot - runStart(slot);
        // With top-k, chunks lie closer together in the output.
        uint chunk_index = (first_run + runOf(slot)) * push.range.output_length + position;
        bool is_output = itemInUse(i) && (CHUNK_SIZE == 0 || position < push.range.output_length);
        if (is_output) storeElement(part, CHUNK_SIZE == 0 ? inputIndex(slot, 0) : chunk_index, 0, elements[i]);
    }
}

void sortCells() { sortCellRuns(run_levels, TILE, false); }

void prepareCells() {}

bool sortWords(uvec2 bounds, bool keys_are_equal) {
    FOR_ITEMS(i) cells[stripedCell(i)] = itemInUse(i) ? words[i] : ALL_ONES;
    barrier();
    sortCellRuns(run_levels, TILE, true);
    return true;
}
