// A counting sort in the cells. A counter is | count: 16 | its own cell: 16 |, so that one atomic returns
// a ticket of the same form, and no register has to remember which counter it came from.
// The includer defines BLOCK_COUNTERS, an odd number: the counters that one invocation clears and scans.

#define FOR_COUNTERS(i) [[unroll]] for (uint i = 0; i < BLOCK_COUNTERS; ++i)

// Needs a barrier after.
void clearCounters(uint blocks) {
    resetVote();
    uint first = invocationIndex() * BLOCK_COUNTERS;
    if (invocationIndex() < blocks) FOR_COUNTERS(i) cells[first + i] = first + i;
}

uint takeTickets(uint counter, uint tickets) { return atomicAdd(cells[counter], tickets << 16); }

// Turns each counter into the first slot of its tickets. Returns the largest count in this invocation's block.
// Needs a barrier before and after.
uint scanCounters(uint blocks) {
    bool in_use = invocationIndex() < blocks;
    uint first = invocationIndex() * BLOCK_COUNTERS;
    uint sum = 0;
    uint largest = 0;
    if (in_use) FOR_COUNTERS(i) {
        uint counter = cells[first + i];
        sum += counter >> 16;
        largest = max(largest, counter);
    }
    uint before = leadingExclusiveAdd(sum, blocks);
    if (in_use) FOR_COUNTERS(i) {
        uint counter = cells[first + i];
        cells[first + i] = before;
        before += counter >> 16;
    }
    return largest >> 16;
}

uint firstSlotFor(uint ticket) { return cells[ticket & 0xFFFF]; }
