// Gathers up to a tile of a bucket, sorts it, and stores it in its place in the output.
//
// Gathering a second time would be slow, and its map would leave room for fewer workgroups. So what the sort cannot
// keep in registers is parked in the output, where it has the same slots.
#ifndef SPLIT_SORT_PIECE_GLSL
#define SPLIT_SORT_PIECE_GLSL
#include "gather.glsl"
#include "io/pairs.glsl"
#include "kernels/tile/order.glsl"

// The map's offsets lie in the tile's cells.
const uint TILE_AT = 0;
const uint MAP_AT = TILE_AT + VKS_TILE_WORDS;
// Not 0 if a key has a bit set outside the bit range.
const uint STRAY_BITS_AT = MAP_AT + VKS_MAP_WORDS;
const uint PIECE_WORDS = STRAY_BITS_AT + 1;

VksStretchMap pieceMap() { return VksStretchMap(MAP_AT, TILE_AT); }

// Maps the bucket's keys after the first `skip`. Needs a barrier before. Ends with one.
void mapPiece(Column column, uint skip) {
    if (vksInvocation() == 0) vksStore(STRAY_BITS_AT, 0);
    mapColumn(pieceMap(), vksScanAt(vksPaddedTile(TILE_AT, VKS_TILE)), column, 0, column.rows, skip);
}

// Ends with a barrier, after which the cells are free.
void loadPiece(VksTile tile, inout uvec2 keys[VKS_ITEMS], inout uvec2 values[VKS_ITEMS]) {
    uint inputs[VKS_ITEMS];
    findInputs(gatheredSource(pieceMap(), tile.size), tile, inputs);
    if (PAIRED_INPUT != 0) {
        loadPairs(tile, inputs, keys, values);
    } else {
        loadIndexed(KEYS, tile, inputs, keys);
        VKS_FOR_ITEMS(i) values[i] = uvec2(0);
        if (VALUE_WORDS > 0) loadIndexed(VALUES, tile, inputs, values);
    }
    barrier();
}

// Wide keys seldom fit a word beside their positions, but without values they can do without those.
const bool MAY_DROP_POSITIONS = WIDE_KEYS && VALUE_WORDS == 0;
const bool WORDS_MAY_HOLD_KEYS = KEY_WORDS == 1 || MAY_DROP_POSITIONS;

void noteStrayBits(uvec2 keys[VKS_ITEMS]) {
    uvec2 bits = uvec2(0);
    VKS_FOR_ITEMS(i) bits |= keys[i];
    if (hasStrayBits(bits)) vksAtomicStore(STRAY_BITS_AT, 1);
}

// Follows measureKeys. Whether the keys can be made from the words again, so that they need not move.
bool wordsHoldKeys(Source source, VksSpread spread) {
    if (!WORDS_MAY_HOLD_KEYS) return false;
    bool has_stray_bits = vksLoad(STRAY_BITS_AT) != 0;
    if (has_stray_bits) trace(TRACE_STRAY_BITS);
    source.needs_positions = !MAY_DROP_POSITIONS;
    uint least = spread.base[SORT_WORDS - 1], greatest = least + spread.extent[SORT_WORDS - 1];
    return wordsHoldAllBits(source, spread) && !usesNumpyOrder() && !has_stray_bits && areFlippedAlike(least, greatest);
}

// The bits in which each stored key differs from the sort key in its word. A wide key has been parked, and shows them.
uvec2 flippedBits(Source parked, VksTile tile, VksSpread spread) {
    if (!WIDE_KEYS) return uvec2(decodeBitRange(spread.base.x) ^ spread.base.x, 0);
    uvec2 own = vksInUse(tile, 0) ? loadSourceKey(parked, tile.own_slot) : uvec2(0);
    return own ^ vksExpandedKey(spread, reducedBits(spread, totalOrderKey(own), spread.low_bit));
}

void sortElements(VksTile tile, Span target, bool writes_keys) {
    Source parked = parkedSource(target);
    uvec2 keys[VKS_ITEMS], values[VKS_ITEMS];
    uint kept_values[VKS_ITEMS], words[VKS_ITEMS], origins[VKS_ITEMS];
    loadPiece(tile, keys, values);
    if (WORDS_MAY_HOLD_KEYS && !comparesAllBits()) noteStrayBits(keys);
    if (KEY_WORDS == 2) storeStriped(KEYS, tile, target, keys);
    if (VALUE_WORDS == 2) storeStriped(VALUES, tile, target, values);
    VKS_FOR_ITEMS(i) kept_values[i] = VALUE_WORDS == 1 ? values[i].x : 0;

    uvec2 sort_keys[VKS_ITEMS];
    VksSpread spread = measureKeys(parked, tile, keys, sort_keys);
    bool words_hold_keys = wordsHoldKeys(parked, spread);
    parked.needs_positions = !(MAY_DROP_POSITIONS && words_hold_keys);
    if (!parked.needs_positions) trace(TRACE_DROPPED_POSITIONS);
    if (KEY_WORDS == 1 && !words_hold_keys) {
        storeStriped(KEYS, tile, target, keys);
        // A neighbour may have stored this invocation's 16-bit key along with its own.
        if (HALF_KEYS != 0) {
            groupMemoryBarrier();
            barrier();
        }
    }
    findOrder(parked, tile, sort_keys, spread, kept_values);
    tile = vksTileInLoop(tile, vksLoad(STRAY_BITS_AT));
    vksReadStriped(tile, words);
    findSourceSlots(parked, tile, words, origins);

    if (writes_keys) {
        if (words_hold_keys) {
            uvec2 flipped = flippedBits(parked, tile, spread);
            VKS_FOR_ITEMS(i) keys[i] = sortKeyIn(parked, spread, words[i]) ^ flipped;
        } else {
            reloadPart(KEYS, parked, tile, keys);
            vksGather(tile, keys, KEY_WORDS, origins);
        }
        storeStriped(KEYS, tile, target, keys);
    }
    if (VALUE_WORDS == 0) return;
    VKS_FOR_ITEMS(i) values[i] = uvec2(kept_values[i], 0);
    if (VALUE_WORDS == 2) reloadPart(VALUES, parked, tile, values);
    vksGather(tile, values, VALUE_WORDS, origins);
    storeStriped(VALUES, tile, target, values);
}

// Follows mapPiece. Shared memory needs a barrier before it is written again.
void sortPiece(Span target, bool writes_keys) {
    VksTile tile = vksFittedTile(TILE_AT, target.size);
    if (BARE_KEYS) sortBareKeys(gatheredSource(pieceMap(), target.size), tile, target);
    else sortElements(tile, target, writes_keys);
}
#endif
