// The work range, and the queues in it through which one dispatch hands items to a later one.
// A queue's header is | x | y | z | length | extra |, and its first three words are indirect arguments.

layout(binding = BINDING_WORK) buffer Work { uint work_words[]; };
layout(binding = BINDING_WORK) writeonly buffer WorkQuads { uvec4 work_quads[]; };
// For words that only earlier dispatches write. These loads are cheaper, and known not to diverge.
layout(binding = BINDING_WORK) readonly buffer Settled { uint settled_words[]; };
layout(binding = BINDING_WORK) readonly buffer SettledQuads { uvec4 settled_quads[]; };

#define WORK(index) work_words[push.first_word[BINDING_WORK] + (index)]

uint loadWord(uint index) { return settled_words[push.first_word[BINDING_WORK] + index]; }

// Four words at a multiple of four.
uvec4 loadQuad(uint index) { return settled_quads[(push.first_word[BINDING_WORK] + index) / 4]; }
void storeQuad(uint index, uvec4 quad) { work_quads[(push.first_word[BINDING_WORK] + index) / 4] = quad; }

const uint QUEUE_LENGTH = 3;
// The first entry, for a queue of segments. Table words handed out, for a queue of buckets.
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

uint enqueue(uint queue) {
    uint entry = reserveEntries(queue, 1);
    growGrid(queue, entry, 1);
    return entry;
}

uint queueLength(uint queue) { return loadWord(queue + QUEUE_LENGTH); }

Span loadSpan(uint entries, uint entry) {
    return Span(loadWord(entries + 2 * entry), loadWord(entries + 2 * entry + 1));
}

void storeSpan(uint entries, uint entry, Span span) {
    WORK(entries + 2 * entry) = span.begin;
    WORK(entries + 2 * entry + 1) = span.size;
}

Span queuedSegment(uint queue, uint entries, uint item) {
    if (item >= queueLength(queue)) return Span(0, 0);
    return loadSpan(entries, loadWord(queue + QUEUE_EXTRA) + item);
}

// Lets tests see which branches ran.
void trace(uint branch) {
    if (TRACES != 0 && gl_LocalInvocationIndex == 0) atomicOr(WORK(TRACE_WORD), branch);
}
