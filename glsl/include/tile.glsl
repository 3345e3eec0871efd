// A tile: TILE words, held in registers or in shared memory. A slot is a position in the tile.
//
//   blocked:  invocation t holds slots t * ITEMS + i                               for comparing
//   striped:  lane l of subgroup s holds (s * BAND_ITEMS + i) * LANES + l of each band  for loading and storing
//
// A tile is one band, unless BANDED is defined: then a short run leaves whole bands unused, and not whole subgroups.
// Shared memory has a spare cell after every ITEMS slots, which spreads blocked accesses over the banks.

const uint TILE = GROUP_SIZE * ITEMS;
// ITEMS is ODD_FACTOR << ITEM_BITS.
#ifdef ALLOWS_TRIPLES
const uint ODD_FACTOR = ITEMS % 3 == 0 ? 3 : 1;
#else
const uint ODD_FACTOR = 1;
#endif
const uint ITEM_BITS = LOG2(ITEMS / ODD_FACTOR);
#ifdef BANDED
const uint BAND_ITEMS = ITEMS >= 8 ? 4 : ITEMS >= 4 ? 2 : ITEMS;
#else
const uint BAND_ITEMS = ITEMS;
#endif

#define FOR_ITEMS(i) [[unroll]] for (uint i = 0; i < ITEMS; ++i)
#define FOR_BAND_ITEMS(i, band) [[unroll]] for (uint n = 0, i = band * BAND_ITEMS; n < BAND_ITEMS; ++n, ++i)

shared uint cells[TILE + GROUP_SIZE + 1];
// Clear a register array before filling it under a condition, or its old values stay alive and cost registers.
uint words[ITEMS];
// Keys or values on their way through the tile.
uvec2 elements[ITEMS];

uint cellOf(uint slot) { return slot + slot / ITEMS; }

// A striped slot is the sum of these two. Kept apart, they give one address and constant offsets.
uint ownSlot() { return subgroupIndex() * (LANES * BAND_ITEMS) + laneIndex(); }
uint itemOffset(uint item) { return item / BAND_ITEMS * (BAND_ITEMS * GROUP_SIZE) + item % BAND_ITEMS * LANES; }

uint stripedSlot(uint item) { return ownSlot() + itemOffset(item); }
bool itemIsBelow(uint item, uint slot) { return int(itemOffset(item)) < int(slot - ownSlot()); }

uint stripedCell(uint item) {
    return ODD_FACTOR == 1 ? cellOf(ownSlot()) + cellOf(itemOffset(item)) : cellOf(stripedSlot(item));
}

uint blockedCell(uint item) { return invocationIndex() * (ITEMS + 1) + item; }

void writeStriped() { FOR_ITEMS(i) cells[stripedCell(i)] = words[i]; }
void readStriped() { FOR_ITEMS(i) words[i] = cells[stripedCell(i)]; }
void writeBlocked() { FOR_ITEMS(i) cells[blockedCell(i)] = words[i]; }
void readBlocked() { FOR_ITEMS(i) words[i] = cells[blockedCell(i)]; }

// Stores the elements of the first `length` slots, in one piece from `first`. Whole bands need no conditions.
void storeStriped(bool part, uint first, uint length) {
    int room = int(length - subgroupIndex() * (LANES * BAND_ITEMS));
    [[unroll]] for (uint band = 0; band < ITEMS / BAND_ITEMS; ++band) {
        int band_start = int(band * BAND_ITEMS * GROUP_SIZE);
        if (band_start + int(LANES * BAND_ITEMS) <= room) {
            FOR_BAND_ITEMS(i, band) storeElement(part, first + ownSlot(), itemOffset(i), elements[i]);
        } else if (band_start < room) {
            FOR_BAND_ITEMS(i, band) if (itemIsBelow(i, length)) storeElement(part, first, stripedSlot(i), elements[i]);
        }
    }
}

// Replaces the cells of the first `blocks` blocks by their exclusive sums. Needs a barrier before and after.
void scanCells(uint blocks) {
    bool in_use = invocationIndex() < blocks;
    uint sum = 0;
    if (in_use) FOR_ITEMS(i) sum += cells[blockedCell(i)];
    uint before = leadingExclusiveAdd(sum, blocks);
    if (in_use) FOR_ITEMS(i) {
        uint count = cells[blockedCell(i)];
        cells[blockedCell(i)] = before;
        before += count;
    }
}
