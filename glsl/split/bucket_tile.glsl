// A tile that is gathered from one bucket and stored in its final place.
#define PARAMS RangeParams range; StageParams stage;
#define USES_WORK
#define BANDED
#include "include/layers.glsl"
#include "include/one_run.glsl"
#include "split/records.glsl"

const uint MAX_STRETCHES = FINISH_TILE / SLOTS_PER_STRETCH;
shared uint stretch_offsets[MAX_STRETCHES];
#define STRETCH_OFFSETS stretch_offsets
const bool COUNTS_LOWER_KEYS = true;
#include "split/gather.glsl"

uint output_begin;

uint inputIndex(uint slot, uint offset) { return gatheredIndex(slot, offset); }
void storeElements(bool part) { storeStriped(part, output_begin, run_length); }

#include "include/sort_tile.glsl"

// Maps the bucket's keys after the first `done`, and returns where the whole bucket belongs.
Span mapBucket(Column column, uint done) {
    // An unsplit node has any number of rows, but they are whole tiles, so those done can be passed over.
    uint first_row = column.rows > MAX_STRETCHES ? done / SPLIT_TILE : 0;
    uint keys_left = mapColumn(column, first_row, column.rows, done - first_row * SPLIT_TILE);
    return Span(column.begin + lower_keys, done + keys_left);
}
