#version 450
// Lists the segments by rung, in two dispatches: one counts them, and one fills the list and the queues.
#include "classes.glsl"
#include "io/queues.glsl"
#include "io/segments.glsl"
#include "lib/tile.glsl"

// For each rung: this workgroup's segments, those of all workgroups, and their first entry in the list.
const uint OWN_COUNTS_AT = 0;
const uint TOTALS_AT = OWN_COUNTS_AT + RUNGS;
const uint STARTS_AT = TOTALS_AT + RUNGS;
const uint SCANS_AT = STARTS_AT + RUNGS;
VKS_SHARED_MEMORY(SCANS_AT + 2 * VKS_SCAN_WORDS)

// Rung 0 is unused, so its words keep the sum of all lengths, and whether that passed the key count.
const uint LENGTH_SUM = RUNG_COUNTS;
const uint OVERLAP_FOUND = RUNG_CURSORS;

// Only overlapping segments can hold more keys than there are. The first sum to pass the count cannot wrap.
void addLengths(uint own_sum) {
    uint limit = keyCount();
    uint high = vksSum(SCANS_AT, own_sum >> 16);
    uint sum = (min(high, 0x7000) << 16) + vksSum(SCANS_AT + VKS_SCAN_WORDS, own_sum & 0xFFFF);
    if (vksInvocation() == 0 && atomicAdd(WORK(LENGTH_SUM), sum) + sum > limit) atomicOr(WORK(OVERLAP_FOUND), 1);
}

// Turns this workgroup's count for each rung into its first entry in the list. Ends with a barrier.
void reserveList() {
    uint rung = vksInvocation();
    uint total = rung >= FIRST_RUNG && rung < RUNGS ? WORK(RUNG_COUNTS + rung) : 0;
    uint start = vksExclusiveAdd(SCANS_AT, total, RUNGS);
    if (rung < RUNGS) {
        vksStore(TOTALS_AT + rung, total);
        vksStore(STARTS_AT + rung, start);
        uint own = vksLoad(OWN_COUNTS_AT + rung);
        if (own > 0) vksStore(OWN_COUNTS_AT + rung, start + atomicAdd(WORK(RUNG_CURSORS + rung), own));
    }
    barrier();
}

void setClassQueue(BinParams bin, uint number) {
    Class rungs = pushedClass(number);
    uint groups = 0;
    uint step = rungs.shared_slots == 0 ? 1 : 2;
    for (uint rung = rungs.first_rung; rung <= rungs.last_rung && rungs.first_rung != 0; rung += step) {
        WORK(RUNG_STARTS + rung) = vksLoad(STARTS_AT + rung);
        WORK(RUNG_FIRST_GROUPS + rung) = groups;
        groups += vksDivideUp(vksLoad(TOTALS_AT + rung), max(rungs.shared_slots / rungLength(rung), 1));
    }
    uint queue = FIRST_QUEUE + number * QUEUE_WORDS;
    WORK(queue + QUEUE_LENGTH) = groups;
    WORK(queue + QUEUE_EXTRA) = vksLoad(STARTS_AT + rungs.first_rung);
    storeGrid(bin.grids + number * GRID_WORDS, groups);
}

void main() {
    BinParams bin = PUSHED(BinParams);
    bool sets_queue = workgroupIndex() == 0 && vksInvocation() < MAX_SEGMENT_CLASSES;
    if (hasFlag(FILLS_LIST) && WORK(OVERLAP_FOUND) != 0) {
        if (sets_queue) storeGrid(bin.grids + vksInvocation() * GRID_WORDS, 0);
        return;
    }
    if (vksInvocation() < RUNGS) vksStore(OWN_COUNTS_AT + vksInvocation(), 0);
    barrier();

    VksTile tile = vksPaddedTile(0, VKS_TILE);
    Span spans[VKS_ITEMS];
    uint ranks[VKS_ITEMS];
    uint own_sum = 0;
    VKS_FOR_ITEMS(i) spans[i] = segmentToSort(workgroupIndex() * VKS_TILE + vksSlot(tile, i));
    VKS_FOR_ITEMS(i) if (spans[i].size > 0) {
        ranks[i] = vksAtomicAdd(OWN_COUNTS_AT + servedRung(spans[i].size), 1);
        own_sum = min(own_sum + spans[i].size, 1u << 31);
    }
    barrier();

    if (!hasFlag(FILLS_LIST)) {
        uint own = vksInvocation() < RUNGS ? vksLoad(OWN_COUNTS_AT + vksInvocation()) : 0;
        if (own > 0) atomicAdd(WORK(RUNG_COUNTS + vksInvocation()), own);
        addLengths(own_sum);
        return;
    }
    reserveList();
    VKS_FOR_ITEMS(i) if (spans[i].size > 0) {
        storeSpan(bin.entries, vksLoad(OWN_COUNTS_AT + servedRung(spans[i].size)) + ranks[i], spans[i]);
    }
    if (sets_queue) setClassQueue(bin, vksInvocation());
}
