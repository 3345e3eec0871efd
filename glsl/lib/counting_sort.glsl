// Sorts the words of a tile by counting, one digit after another from the lowest. Ties cannot slow it.
#ifndef VKS_COUNTING_SORT_GLSL
#define VKS_COUNTING_SORT_GLSL
#include "rank.glsl"

// Puts striped words into the cells of their slots. Starts and ends with a barrier.
void vksPlace(VksTile tile, uint words[VKS_ITEMS], uint slots[VKS_ITEMS]) {
    barrier();
    VKS_FOR_HELD(i, tile) vksStore(vksCell(tile, slots[i]), words[i]);
    if (vksInvocation() == 0) vksStore(vksVoteAt(tile), 0);
    barrier();
}

void vksSwapInvertedNeighbours(VksTile tile, uint parity) {
    VKS_UNROLL(i, (VKS_ITEMS + 1) / 2) {
        uint slot = 2 * (i * VKS_GROUP_SIZE + vksInvocation()) + parity;
        if (slot + 1 < tile.size) {
            uint first = vksLoad(vksCell(tile, slot)), second = vksLoad(vksCell(tile, slot + 1));
            vksStore(vksCell(tile, slot), min(first, second));
            vksStore(vksCell(tile, slot + 1), max(first, second));
        }
    }
}

// Whether one of this invocation's striped `words` is greater than that in the next cell.
bool vksSeesInversion(VksTile tile, uint words[VKS_ITEMS]) {
    bool is_inverted = false;
    VKS_FOR_BANDS(band) if (vksHoldsBand(tile, band)) {
        uint next[VKS_BAND_ITEMS], first = band * VKS_BAND_ITEMS;
        VKS_UNROLL(i, VKS_BAND_ITEMS) next[i] = vksLoad(vksCell(tile, tile.own_slot + 1, vksItemOffset(first + i)));
        [[dont_flatten]] if (!vksIsBelow(tile, first + VKS_BAND_ITEMS - 1, tile.size - 1)) {
            VKS_UNROLL(i, VKS_BAND_ITEMS) next[i] = mix(VKS_ALL_ONES, next[i], vksIsBelow(tile, first + i, tile.size - 1));
        }
        VKS_UNROLL(i, VKS_BAND_ITEMS) is_inverted = any(bvec2(is_inverted, words[first + i] > next[i]));
    }
    return is_inverted;
}

// Follows vksPlace. Checks that the words ascend, and swaps neighbours until they do: atomics that were served out
// of order leave a word near its slot. Returns whether it had to, and the striped words. Ends with a barrier.
bool vksSettle(VksTile tile, inout uint words[VKS_ITEMS]) {
    uint round = 1;
    [[dont_unroll]] for (;; ++round) {
        vksReadStriped(tile, words);
        bool is_inverted = vksSeesInversion(tile, words);
        if (is_inverted) vksAtomicMax(vksVoteAt(tile), round);
        barrier();
        if (vksLoad(vksVoteAt(tile)) != round) break;
        vksSwapInvertedNeighbours(tile, round % 2);
        barrier();
    }
    return round > 1;
}

// Digits of equal width are best: few values make lanes meet on a counter, and many make subgroups take turns.
uint vksNextDigitBits(uint bits_left, uint most) {
    return bits_left <= most ? bits_left : bits_left <= 2 * most ? bits_left / 2 : min(bits_left / 3, most);
}

// Sorts striped words in which no bit from `high_bit` up differs, and whose bits below `low_bit` ascend already.
// One pass takes up to `digit_bits`, a constant that gives no more values than VKS_COUNTER_WORDS.
// The result is in the cells and in `words`. Returns what vksSettle does. Needs a barrier before. Ends with one.
bool vksSortByCounting(VksTile tile, inout uint words[VKS_ITEMS], uint low_bit, uint high_bit, uint digit_bits) {
    uint digits[VKS_ITEMS], slots[VKS_ITEMS];
    [[dont_unroll]] for (uint shift = low_bit;;) {
        tile = vksTileInLoop(tile, shift);
        uint bits = vksNextDigitBits(high_bit - shift, digit_bits);
        VksCounters counters = vksCounters(tile, 1u << bits, true);
        vksClearCounters(counters);
        barrier();
        VKS_FOR_ITEMS(i) digits[i] = words[i] >> shift & (counters.values - 1);
        VksCrowd crowd = vksCountDigits(tile, counters, digits, slots);
        // Finding the digits again costs less than the registers to keep them.
        uint same_shift = shift + vksHiddenZero(vksLoad(vksScanAt(tile)));
        VKS_FOR_ITEMS(i) digits[i] = words[i] >> same_shift & (counters.values - 1);
        vksFindSlots(tile, counters, crowd, digits, slots);
        vksPlace(tile, words, slots);
        shift += bits;
        if (shift >= high_bit) break;
        vksReadStriped(tile, words);
        barrier();
    }
    return vksSettle(tile, words);
}
#endif
