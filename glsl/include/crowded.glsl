// Sorts one run by merging, where its words crowd the bins or tie too often.

// A stable sort by each 32 bits from `shift` up. Leaves in the cells words that tie where the last digits do.
void mergeByDigits(KeySpread spread, uint shift) {
    FOR_ITEMS(i) carried[i] = invocationIndex() * ITEMS + i;
    [[dont_unroll]] do {
        FOR_ITEMS(i) elements[i] = loadKey(inputIndex(min(carried[i], run_length - 1), 0));
        FOR_ITEMS(i) {
            uint digit = keyBitsFrom(sortKey(elements[i]) - spread.base, shift);
            words[i] = slotInUse(carried[i]) ? digit : ALL_ONES;
        }
        mergeSort(true);
        shift += 32;
    } while (SORT_WORDS == 2 && shift < spread.high_bit);
    barrier();
    FOR_ITEMS(i) cells[blockedCell(i)] = (SORT_WORDS == 2 ? words[i] << positionBits() : 0) + carried[i];
    barrier();
}

// The leading 32 bits usually decide.
void sortWholeKeys(KeySpread spread) {
    uint shift = SORT_WORDS == 2 ? max(spread.high_bit, spread.low_bit + 32) - 32 : spread.low_bit;
    [[dont_unroll]] for (;; shift = spread.low_bit) {
        mergeByDigits(spread, shift);
        if (SORT_WORDS == 1 || shift == spread.low_bit || repairTies()) return;
    }
}
