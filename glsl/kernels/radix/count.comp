#version 450
// Counts the digits of one batch. Before an odd number of passes in place, it also moves the batch out of their way.
#include "digit.glsl"
#include "io/elements.glsl"

// Lanes that hit one counter wait for each other, and most keys often share a few digits. So each digit value has
// several counters, in different banks. Each copy ends in a spare one, for items that are not in use.
const uint COPIES = VKS_MIN(VKS_LANES, 8);
const uint COPY_WORDS = MAX_FANOUT + 1;
VKS_SHARED_MEMORY(COPIES * COPY_WORDS)

VksTile tileAt(uint begin, uint end) { return vksPaddedTile(0, min(end - begin, VKS_TILE)); }

// Returns how often `digit` has been counted so far. Needs a barrier before. Holds one.
uint countDigits(VksTile tile, uint digits[VKS_ITEMS], uint digit) {
    uint copy_at = vksLane() % COPIES * COPY_WORDS, one = vksUnlikeInLanes(1, digits[0]), earlier = 0;
    VKS_FOR_ITEMS_IF_SHORT(i, tile) digits[i] = mix(MAX_FANOUT, digits[i], vksInUse(tile, i));
    VKS_FOR_ITEMS(i) earlier |= vksAtomicAdd(copy_at + digits[i], one);
    barrier();
    // An atomic whose result is not used gets a vote and a branch around it.
    uint count = vksHiddenZero(earlier);
    if (digit < digitValues()) VKS_UNROLL(copy, COPIES) count += vksLoad(copy * COPY_WORDS + digit);
    return count;
}

void copyTile(VksTile tile, uint begin, uvec2 elements[VKS_ITEMS]) {
    storeStriped(KEYS, tile, Span(begin, tile.size), elements);
    if (VALUE_WORDS == 0 || hasFlag(GENERATES_INDICES)) return;
    loadStriped(VALUES, tile, begin, elements);
    storeStriped(VALUES, tile, Span(begin, tile.size), elements);
}

void main() {
    uint tiles = tilesPerBatch(), first_tile = workgroupIndex() * tiles, digit = vksInvocation(), count = 0;
    if (first_tile >= tileCount()) return;
    trace(TRACE_RADIX);
    uint begin = first_tile * VKS_TILE, end = begin + min(keyCount() - begin, tiles * VKS_TILE);
    uint digits[VKS_ITEMS];
    uvec2 keys[VKS_ITEMS];
    loadStriped(KEYS, tileAt(begin, end), begin, keys);
    if (digit < digitValues()) VKS_UNROLL(copy, COPIES) vksStore(copy * COPY_WORDS + digit, 0);
    if (digit < COPIES) vksStore(digit * COPY_WORDS + MAX_FANOUT, 0);

    [[dont_unroll]] while (begin < end) {
        VksTile tile = vksTileInLoop(tileAt(begin, end), count);
        if (tiles > 1) trace(TRACE_BATCHED_TILES);
        if (tiles > 1 && digit < digitValues()) WORK(tileEntry(digit, begin / VKS_TILE)) = count;
        findDigits(keys, digits);
        if (MOVES_INPUT != 0) copyTile(tile, begin, keys);
        // The next tile arrives while this one is counted.
        begin += tile.size;
        if (begin < end) loadStriped(KEYS, vksTileInLoop(tileAt(begin, end), count), begin, keys);
        barrier();
        count = countDigits(tile, digits, digit);
    }
    if (digit < digitValues()) WORK(batchEntry(digit, workgroupIndex())) = count;
}
