// A counting sort in the cells. A counter is | count: 16 | its own cell: 16 |, so that one atomic returns
// a ticket of the same form, and no register has to remember which counter it came from.

const uint BLOCK_COUNTERS = ITEMS + 1;

// Needs a barrier after.
void clearCounters(uint blocks) {
    resetVote();
    if (invocationIndex() < blocks) {
        [[unroll]] for (uint i = 0; i < BLOCK_COUNTERS; ++i) cells[blockedCell(i)] = blockedCell(i);
    }
}

uint takeTickets(uint counter, uint tickets) { return atomicAdd(cells[counter], tickets << 16); }

// Turns each counter into the first slot of its tickets. Returns the largest count in this invocation's block.
// Needs a barrier before and after.
uint scanCounters(uint blocks) { return scanCells(blocks, BLOCK_COUNTERS, 16); }

uint firstSlotFor(uint ticket) { return cells[ticket & 0xFFFF]; }
