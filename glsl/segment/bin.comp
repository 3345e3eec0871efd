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

uint servedRung(uint length) {
    uint rung = rungOf(length);
    return rung + (push.bin.unserved_rungs >> min(rung, 31) & 1);
}

// Only overlapping segments can hold more keys than there are. The first sum to pass the count cannot wrap.
void addLengths(uint own_sum) {
    uint limit = keyCount();
    uint high = workgroupSum(own_sum >> 16);
    uint sum = (min(high, 0x7000) << 16) + workgroupSum(own_sum & 0xFFFF);
    if (invocationIndex() == 0 && atomicAdd(WORK(LENGTH_SUM), sum) + sum > limit) WORK(OVERLAP_FOUND) = 1;
}

// A class is | slots in a shared tile, or 0: 16 | last rung: 8 | first rung: 8 |.
// One with a shared tile takes every second rung.
void setClassQueue(uint class_number) {
    uint description = push.classes[class_number];
    uint first = description & 0xFF;
    uint slots = description >> 16;
    uint groups = 0;
    for (uint rung = first; rung <= (description >> 8 & 0xFF) && first != 0; rung += slots == 0 ? 1 : 2) {
        WORK(RUNG_STARTS + rung) = rung_starts[rung];
        WORK(RUNG_FIRST_GROUPS + rung) = groups;
        groups += divideRoundingUp(WORK(RUNG_COUNTS + rung), slots == 0 ? 1 : slots / rungLength(rung));
    }
    uint queue = FIRST_QUEUE + class_number * QUEUE_WORDS;
    setQueue(queue, groups);
    WORK(queue + QUEUE_EXTRA) = rung_starts[first];
}

void main() {
    bool fills = hasFlag(FILLS_LIST);
    if (fills && WORK(OVERLAP_FOUND) != 0) return;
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

    uint start = leadingExclusiveAdd(rung >= FIRST_RUNG && rung < RUNGS ? WORK(RUNG_COUNTS + rung) : 0, RUNGS);
    if (rung < RUNGS) rung_starts[rung] = start;
    if (has_segments) rung_counts[rung] = start + atomicAdd(WORK(RUNG_CURSORS + rung), rung_counts[rung]);
    barrier();
    FOR_ITEMS(i) if (spans[i].size > 0) {
        storeSpan(push.bin.entries, rung_counts[servedRung(spans[i].size)] + words[i], spans[i]);
    }
    if (workgroupIndex() == 0 && invocationIndex() < MAX_SEGMENT_CLASSES) setClassQueue(invocationIndex());
}
