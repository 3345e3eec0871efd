// Sorts many runs by keys that do not fit into a word, where too many words tie.

// Replaces each position in the cells by the word for one digit of the key that it names.
void fetchDigits(KeySpread spread, uint shift) {
    const uint TOGETHER = ITEMS % 4 == 0 ? 4 : 2;
    [[dont_unroll]] for (uint first = 0; first < ITEMS; first += TOGETHER) {
        uvec2 keys[TOGETHER];
        [[unroll]] for (uint i = 0; i < TOGETHER; ++i) {
            uint slot = stripedSlot(first + i);
            keys[i] = slotInUse(slot) ? loadKey(inputIndex(runStart(slot) + cells[cellOf(slot)], 0)) : uvec2(0);
        }
        [[unroll]] for (uint i = 0; i < TOGETHER; ++i) {
            uint slot = stripedSlot(first + i);
            uint word = wordOf(sortKey(keys[i]), slot - runStart(slot), spread, shift);
            cells[cellOf(slot)] = slotInUse(slot) ? word : ALL_ONES;
        }
    }
    barrier();
}

// Right for any keys: one stable pass for each digit, from the least significant.
void sortWholeKeys(KeySpread spread) {
    trace(TRACE_DIGIT_BY_DIGIT);
    uint order[ITEMS];
    FOR_ITEMS(i) order[i] = itemPosition(i);
    FOR_ITEMS(i) cells[stripedCell(i)] = order[i];
    [[dont_unroll]] for (uint shift = spread.low_bit; shift < spread.high_bit; shift += 32 - positionBits()) {
        fetchDigits(spread, shift);
        sortCells();
        readStriped();
        FOR_ITEMS(i) cells[stripedCell(i)] = order[i];
        barrier();
        FOR_ITEMS(i) order[i] = cells[cellOf(min(sourceSlot(words[i], stripedSlot(i)), TILE - 1))];
        barrier();
        FOR_ITEMS(i) cells[stripedCell(i)] = order[i];
    }
    barrier();
}
