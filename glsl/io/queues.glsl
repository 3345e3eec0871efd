// Queues in the work range, through which one dispatch hands items to a later one.
// A queue's header is | x | y | z | length | extra |, and its first three words are indirect arguments.
#ifndef IO_QUEUES_GLSL
#define IO_QUEUES_GLSL
#include "work.glsl"

const uint QUEUE_LENGTH = 3;
// For a queue of segments, its first entry in their list. For a queue of buckets, the table words handed out.
const uint QUEUE_EXTRA = 4;

// Each axis only grows with `groups`, so that racing requests end at the largest.
uvec3 gridOf(uint groups) {
    uint bits = findMSB(push.range.grid_side);
    uint rows = groups == 0 ? 0 : ((groups - 1) >> bits) + 1;
    uint layers = groups == 0 ? 0 : ((groups - 1) >> 2 * bits) + 1;
    return uvec3(min(uvec2(groups, rows), push.range.grid_side), layers);
}

void storeGrid(uint first_word, uint groups) {
    uvec3 grid = gridOf(groups);
    for (uint axis = 0; axis < GRID_WORDS; ++axis) WORK(first_word + axis) = grid[axis];
}

void setQueue(uint queue, uint length) {
    storeGrid(queue, length);
    WORK(queue + QUEUE_LENGTH) = length;
}

// Reserves entries, and returns the first. They get their workgroups from growGrid.
uint reserveEntries(uint queue, uint entries) { return atomicAdd(WORK(queue + QUEUE_LENGTH), entries); }

// Atomics on one header wait for each other, so only the axes that grow get one.
void growGrid(uint queue, uint first, uint entries) {
    uvec3 before = gridOf(first);
    uvec3 after = gridOf(first + entries);
    for (uint axis = 0; axis < GRID_WORDS; ++axis) {
        if (after[axis] > before[axis]) atomicMax(WORK(queue + axis), after[axis]);
    }
}

uint enqueue(uint queue, uint entries) {
    uint first = reserveEntries(queue, entries);
    growGrid(queue, first, entries);
    return first;
}

uint queueLength(uint queue) { return loadSettled(queue + QUEUE_LENGTH); }

Span loadSpan(uint entries, uint entry) {
    return Span(loadSettled(entries + 2 * entry), loadSettled(entries + 2 * entry + 1));
}

void storeSpan(uint entries, uint entry, Span span) {
    WORK(entries + 2 * entry) = span.begin;
    WORK(entries + 2 * entry + 1) = span.size;
}

Span queuedSegment(uint queue, uint entries, uint item) {
    if (item >= queueLength(queue)) return Span(0, 0);
    return loadSpan(entries, loadSettled(queue + QUEUE_EXTRA) + item);
}
#endif
