// Reads a slice once, and lists the positions of the keys that reach a limit, in order.
// While it reads, the tile's cells hold a bit for each key, counted from the slice's first vector.
#ifndef TOP_K_SIEVE_GLSL
#define TOP_K_SIEVE_GLSL
#include "lib/tile_scan.glsl"
#include "slice.glsl"

void markKeys(VksTile tile, uint first_bit, uint bits) {
    if (bits != 0) vksAtomicOr(vksCell(tile, first_bit / 32), bits << first_bit % 32);
}

// Keys that equal the limit's pass up to the end of its vector, which spares each key a look at its position.
uint passingKeys(uvec4 keys, bool is_after_limit, uvec2 limit, bool in_numpy_order) {
    bool none_can_pass = is_after_limit && keyEqual(limit, uvec2(0));
    uint borrow;
    limit.x = usubBorrow(limit.x, uint(is_after_limit), borrow);
    limit.y -= borrow;
    uint bits = 0;
    VKS_UNROLL(i, VECTOR_KEYS) {
        uvec2 key = in_numpy_order ? numpyOrderKey(keyInVector(keys, i)) : totalOrderKey(keyInVector(keys, i));
        bits = mix(bits | 1u << i, bits, keyLess(limit, key));
    }
    return mix(bits, 0u, none_can_pass);
}

void markVectors(VksTile tile, Slice slice, Candidate limit, bool in_numpy_order) {
    uint end = endVector(slice), last_tied = (slice.lead + limit.position) / VECTOR_KEYS;
    [[dont_unroll]] for (uint first = firstVector(slice) + vksInvocation(); first < end; first += VKS_TILE) {
        uvec4 vectors[VKS_ITEMS];
        VKS_FOR_ITEMS(i) vectors[i] = loadVector(slice.base + min(first + i * VKS_GROUP_SIZE, end - 1));
        VKS_FOR_ITEMS(i) {
            uint vector = first + i * VKS_GROUP_SIZE;
            uint bits = passingKeys(vectors[i], vector > last_tied, limit.key, in_numpy_order);
            markKeys(tile, vector * VECTOR_KEYS, mix(0u, bits, vector < end));
        }
    }
}

// The keys before the first whole vector, and after the last.
void markEnds(VksTile tile, Slice slice, Candidate limit) {
    if (vksInvocation() >= 2 * VECTOR_KEYS) return;
    bool is_front = vksInvocation() < VECTOR_KEYS;
    uint bit = (is_front ? 0 : endVector(slice) * VECTOR_KEYS) + vksInvocation() % VECTOR_KEYS;
    uint position = bit - slice.lead;
    if (position >= slice.span.size || (is_front && slice.lead == 0)) return;
    markKeys(tile, bit, uint(!comesBefore(limit, candidateAt(slice, position))));
}

// Returns how many keys pass, and how many of them the cells list: all, or evenly spaced ones that nearly fill a tile.
// Needs a barrier before, and after.
uvec2 listPassingKeys(uint tile_at, Slice slice, Candidate limit) {
    VksTile tile = vksFittedTile(tile_at, vksDivideUp(slice.lead + slice.span.size, 32));
    VKS_FOR_ITEMS(i) vksStore(vksBlockedCell(tile, i), 0);
    barrier();
    if (usesNumpyOrder()) markVectors(tile, slice, limit, true); else markVectors(tile, slice, limit, false);
    markEnds(tile, slice, limit);
    barrier();

    uint marks[VKS_ITEMS], ranks[VKS_ITEMS];
    vksReadStriped(tile, marks);
    VKS_FOR_ITEMS(i) ranks[i] = bitCount(marks[i]);
    vksWriteStriped(tile, ranks);
    barrier();
    uint passing = vksScanCells(tile, vksDivideUp(tile.size, VKS_ITEMS));
    vksReadStriped(tile, ranks);
    barrier();

    const uint WHOLE_SLOT = 1u << 13;
    uint slots_per_key = VKS_TILE * WHOLE_SLOT / max(passing, VKS_TILE);
    VKS_FOR_HELD(i, tile) {
        uint place = ranks[i] * slots_per_key, first_position = 32 * vksSlot(tile, i) - slice.lead;
        [[dont_unroll]] for (uint left = marks[i]; left != 0; left &= left - 1, place += slots_per_key) {
            bool ends_slot = place % WHOLE_SLOT + slots_per_key >= WHOLE_SLOT;
            if (ends_slot) vksStore(vksCell(tile, place / WHOLE_SLOT), first_position + findLSB(left));
        }
    }
    return uvec2(passing, passing * slots_per_key / WHOLE_SLOT);
}
#endif
