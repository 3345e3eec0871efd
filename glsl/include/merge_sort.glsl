// A stable merge sort of one run of blocked words, for keys that crowd the bins. Its time does not depend on them.
// The last block is padded with ALL_ONES. With `carries`, each word's entry in `carried` moves with it.

uint carried[ITEMS];

void exchangeNeighbours(uint parity) {
    [[unroll]] for (uint pair = 0; pair < ITEMS / 2 - parity; ++pair) {
        uint i = 2 * pair + parity;
        bool swaps = words[i] > words[i + 1];
        uint first = carried[i];
        carried[i] = swaps ? carried[i + 1] : first;
        carried[i + 1] = swaps ? first : carried[i + 1];
        compareExchange(i, i + 1, pair);
    }
}

void sortBlockStably() {
    [[dont_unroll]] for (uint round = 0; round < ITEMS / 2; ++round) {
        exchangeNeighbours(0);
        exchangeNeighbours(1);
    }
}

// The slots that this invocation's words came from.
uint merge_sources[ITEMS];

// Takes this invocation's block from the merge of two sorted pieces of `width` slots in the cells.
void mergeBlock(uint width) {
    uint first = invocationIndex() * ITEMS;
    uint begin = first & ~(2 * width - 1);
    uint middle = min(begin + width, usedBlocks() * ITEMS);
    uint end = min(begin + 2 * width, usedBlocks() * ITEMS);
    // The pieces' next slots always add up to this.
    uint sum = first + middle;
    uint left = max(sum, end + begin) - end;
    [[dont_unroll]] for (uint limit = min(first, middle); left < limit;) {
        uint probe = (left + limit) / 2;
        if (cells[cellOf(probe)] <= cells[cellOf(sum - 1 - probe)]) left = probe + 1; else limit = probe;
    }
    uint left_word = cells[cellOf(left)];
    uint right_word = cells[cellOf(sum - left)];
    FOR_ITEMS(i) {
        uint right = sum + i - left;
        bool has_left = left < middle;
        bool is_least = left_word <= right_word;
        bool wins = has_left && is_least;
        bool takes_left = right >= end || wins;
        words[i] = takes_left ? left_word : right_word;
        merge_sources[i] = takes_left ? left : right;
        uint next = cells[cellOf(merge_sources[i] + 1)];
        left_word = takes_left ? next : left_word;
        right_word = takes_left ? right_word : next;
        left += uint(takes_left);
    }
}

// Needs a barrier before the cells are written again.
void mergeSort(const bool carries) {
    trace(TRACE_MERGE_SORT);
    bool in_use = invocationIndex() < usedBlocks();
    if (carries) sortBlockStably(); else sortRegisters(ITEM_BITS);
    [[dont_unroll]] for (uint width = ITEMS; width < run_length; width *= 2) {
        barrier();
        if (in_use) writeBlocked();
        barrier();
        FOR_ITEMS(i) merge_sources[i] = 0;
        if (in_use) mergeBlock(width);
        if (!carries) continue;
        barrier();
        if (in_use) FOR_ITEMS(i) cells[blockedCell(i)] = carried[i];
        barrier();
        if (in_use) FOR_ITEMS(i) carried[i] = cells[cellOf(merge_sources[i])];
    }
}

// Sorts the words in the cells. Ends with a barrier.
void sortCells() {
    readBlocked();
    mergeSort(false);
    barrier();
    writeBlocked();
    barrier();
}
