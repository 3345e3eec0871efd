#version 450
// Lists the segments by rung, in two dispatches: one counts them, and one fills the list and the queues.
#define PARAMS RangeParams range; BinParams bin; uint classes[MAX_SEGMENT_CLASSES];
#define USES_WORK
#define COUNTED
#include "include/layers.glsl"
#include "segment/rungs.glsl"

layout(binding = BINDING_SEGMENT_ENDS) readonly buffer Ends { uint segment_ends[]; };
layout(binding = BINDING_SEGMENT_COUNT) readonly buffer SegmentCount { uint segment_count[]; };

// Rung 0 is unused, so its words keep the sum of all lengths, and whether that passed the key count.
const uint LENGTH_SUM = RUNG_COUNTS;
const uint OVERLAP_FOUND = RUNG_CURSORS;

shared uint rung_counts[RUNGS];
shared uint rung_totals[RUNGS];
shared uint rung_starts[RUNGS];

Span clampedSegment(uint segment) {
    uint segments = push.bin.segments;
    if (hasFlag(READS_SEGMENT_COUNT)) segments = min(segments, segment_count[push.first_word[BINDING_SEGMENT_COUNT]]);
    if (segment >= segments) return Span(0, 0);
    uint begin = run_bounds[push.first_word[BINDING_BOUNDS] + segment * push.bin.stride];
    uint end_word = segment * push.bin.stride + uint(hasFlag(SHARES_OFFSETS));
    uint end = min(segment_ends[push.first_word[BINDING_SEGMENT_ENDS] + end_word], keyCount());
    uint length = end - min(begin, end);
    return Span(begin, length == 1 && !hasFlag(GENERATES_INDICES) ? 0 : length);
}

// A class is | slots in a shared tile, or 0: 16 | last rung: 8 | first rung: 8 |.
// One with a shared tile takes every second rung: class 0 the odd ones, and class 1, if it shares, the even ones.
uint firstRung(uint class_number) { return push.classes[class_number] & 0xFF; }
uint lastRung(uint class_number) { return push.classes[class_number] >> 8 & 0xFF; }
uint sharedSlots(uint class_number) { return push.classes[class_number] >> 16; }

// An even rung that no class serves joins the next.
uint servedRung(uint length) {
    uint rung = rungOf(length);
    uint last_even = sharedSlots(1) != 0 ? lastRung(1) : 0;
    return rung | uint(rung > last_even && rung < lastRung(0));
}

// Only overlapping segments can hold more keys than there are. The first sum to pass the count cannot wrap.
void addLengths(uint own_sum) {
    uint limit = keyCount();
    uint high = workgroupSum(own_sum >> 16);
    uint sum = (min(high, 0x7000) << 16) + workgroupSum(own_sum & 0xFFFF);
    if (invocationIndex() == 0 && atomicAdd(WORK(LENGTH_SUM), sum) + sum > limit) WORK(OVERLAP_FOUND) = 1;
}

void setClassQueue(uint class_number) {
    uint first = firstRung(class_number);
    uint slots = sharedSlots(class_number);
    uint groups = 0;
    for (uint rung = first; rung <= lastRung(class_number) && first != 0; rung += slots == 0 ? 1 : 2) {
        WORK(RUNG_STARTS + rung) = rung_starts[rung];
        WORK(RUNG_FIRST_GROUPS + rung) = groups;
        groups += divideRoundingUp(rung_totals[rung], slots == 0 ? 1 : slots / rungLength(rung));
    }
    uint queue = FIRST_QUEUE + class_number * QUEUE_WORDS;
    WORK(queue + QUEUE_LENGTH) = groups;
    storeGrid(push.bin.grids + class_number * GRID_WORDS, groups);
    WORK(queue + QUEUE_EXTRA) = rung_starts[first];
}

void main() {
    bool fills = hasFlag(FILLS_LIST);
    bool sets_queue = workgroupIndex() == 0 && invocationIndex() < MAX_SEGMENT_CLASSES;
    if (fills && WORK(OVERLAP_FOUND) != 0) {
        if (sets_queue) storeGrid(push.bin.grids + invocationIndex() * GRID_WORDS, 0);
        return;
    }
    uint rung = invocationIndex();
    if (rung < RUNGS) rung_counts[rung] = 0;
    barrier();

    Span spans[ITEMS];
    uint own_sum = 0;
    FOR_ITEMS(i) spans[i] = clampedSegment(workgroupIndex() * TILE + stripedSlot(i));
    FOR_ITEMS(i) if (spans[i].size > 0) {
        words[i] = atomicAdd(rung_counts[servedRung(spans[i].size)], 1);
        own_sum = min(own_sum + spans[i].size, 1u << 31);
    }
    barrier();
    bool has_segments = rung < RUNGS && rung_counts[rung] > 0;
    if (!fills) {
        if (has_segments) atomicAdd(WORK(RUNG_COUNTS + rung), rung_counts[rung]);
        addLengths(own_sum);
        return;
    }

    uint total = rung >= FIRST_RUNG && rung < RUNGS ? WORK(RUNG_COUNTS + rung) : 0;
    uint start = leadingExclusiveAdd(total, RUNGS);
    if (rung < RUNGS) {
        rung_totals[rung] = total;
        rung_starts[rung] = start;
    }
    if (has_segments) rung_counts[rung] = start + atomicAdd(WORK(RUNG_CURSORS + rung), rung_counts[rung]);
    barrier();
    FOR_ITEMS(i) if (spans[i].size > 0) {
        storeSpan(push.bin.entries, rung_counts[servedRung(spans[i].size)] + words[i], spans[i]);
    }
    if (sets_queue) setClassQueue(invocationIndex());
}
