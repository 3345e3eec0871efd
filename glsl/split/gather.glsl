// Maps the slots of a tile to the stretches of a column, so that loads need no search.
// The includer defines STRETCH_OFFSETS: shared words, one for each stretch that is not empty.

// For each 32 slots: x, the stretch of the first; y, a bit for each later slot at which one starts.
shared uvec2 stretch_map[(TILE + 31) / 32];

// One scan counts both: | stretches: 9 | keys: 23 |.
const uint KEY_COUNT_BITS = 23;
const uint ROWS_PER_SCAN = GROUP_SIZE < 256 ? GROUP_SIZE : 256;

// For slot + offset, where the two share no bit. A slot past the column gives a meaningless index.
uint gatheredIndex(uint slot, uint offset) {
    uvec2 entry = stretch_map[slot / 32 + offset / 32];
    uint starts_so_far = entry.y & (2u << (slot % 32 + offset % 32)) - 1;
    return (STRETCH_OFFSETS[entry.x + bitCount(starts_so_far)] + slot) + offset;
}

void markEntries(inout uint entry, const uint entries, uint stretch) {
    [[unroll]] for (uint i = 0; i < entries; ++i) stretch_map[entry + i].x = stretch;
    entry += entries;
}

void mapStretch(uint stretch, uint first_key, int first_slot, uint length) {
    uint begin = uint(max(first_slot, 0));
    uint end = min(uint(first_slot) + length, TILE);
    STRETCH_OFFSETS[stretch] = first_key - uint(first_slot);
    if (begin % 32 != 0) atomicOr(stretch_map[begin / 32].y, 1u << begin % 32);
    // Sorted input gives stretches as long as a tile, which a loop of single steps would take long to mark.
    uint entry = (begin + 31) / 32;
    uint entries = (end + 31) / 32 - entry;
    if ((entries & 1) != 0) markEntries(entry, 1, stretch);
    if ((entries & 2) != 0) markEntries(entry, 2, stretch);
    if ((entries & 4) != 0) markEntries(entry, 4, stretch);
    [[dont_unroll]] while (entry * 32 < end) markEntries(entry, 8, stretch);
}

// Keys and stretches in the rows mapped so far.
shared uvec2 mapped;
// Keys of lower buckets in those rows, if the includer has COUNTS_LOWER_KEYS.
shared uint lower_keys;

// Maps up to ROWS_PER_SCAN rows, which follow `done` keys and stretches. Subgroups without rows just wait.
void mapRows(Column column, uint first_row, uint rows, uvec2 done) {
    uint row = first_row + invocationIndex();
    Span stretch = invocationIndex() < rows ? stretchOf(column, row) : Span(0, 0);
    uint counts = min(stretch.size, 1) << KEY_COUNT_BITS | stretch.size;
    uint before = leadingExclusiveAdd(counts, rows);
    if (subgroupIsNeeded(rows)) {
        uvec2 first = done + uvec2(bitfieldExtract(before, 0, int(KEY_COUNT_BITS)), before >> KEY_COUNT_BITS);
        if (stretch.size > 0 && int(first.x) < int(TILE) && int(first.x + stretch.size) > 0) {
            mapStretch(first.y, firstKeyOfRow(column, row) + stretch.begin, int(first.x), stretch.size);
        }
        if (invocationIndex() == rows - 1) mapped = first + uvec2(stretch.size, min(stretch.size, 1));
        if (COUNTS_LOWER_KEYS) {
            uint sum = sumInLastLane(stretch.begin);
            if (laneIndex() == LANES - 1) atomicAdd(lower_keys, sum);
        }
    }
    releaseResults();
}

// Maps the keys of the rows from `first_row` to before `end_row`, leaving out the first `skip`.
// Returns how many the rest are. Needs a barrier before, and ends with one.
uint mapColumn(Column column, uint first_row, uint end_row, uint skip) {
    // The last subgroups are the least likely to have rows.
    uint from_end = GROUP_SIZE - 1 - invocationIndex();
    if (from_end < (TILE + 31) / 32) stretch_map[from_end] = uvec2(0);
    if (COUNTS_LOWER_KEYS && from_end == 0) lower_keys = 0;
    uvec2 done = uvec2(-skip, 0);
    [[dont_unroll]] do {
        mapRows(column, first_row, min(end_row - first_row, ROWS_PER_SCAN), done);
        done = mapped;
        first_row += ROWS_PER_SCAN;
    } while (first_row < end_row);
    return done.x;
}
