#version 450
// One workgroup queues the segments that direct.comp leaves to a split, and clears the split's own queues.
#include "io/queues.glsl"
#include "io/segments.glsl"
#include "lib/shared.glsl"

const uint QUEUED_AT = 0;
const uint KEYS_AT = 1;
const uint OVERLAP_AT = 2;
VKS_SHARED_MEMORY(3)

// Only overlapping segments can hold more keys than there are. The first sum to pass the count cannot wrap.
void enqueueSegment(DirectParams direct, Span span) {
    if (vksAtomicAdd(KEYS_AT, span.size) + span.size > keyCount()) vksAtomicOr(OVERLAP_AT, 1);
    uint entry = vksAtomicAdd(QUEUED_AT, 1);
    if (entry < keyCount() / direct.shortest) storeSpan(direct.entries, entry, span);
}

void main() {
    DirectParams direct = PUSHED(DirectParams);
    uint own = gl_LocalInvocationIndex, segments = segmentCount();
    for (uint word = FIRST_QUEUE + QUEUE_WORDS + own; word < direct.queues_end; word += VKS_GROUP_SIZE) WORK(word) = 0;
    if (own <= OVERLAP_AT) vksStore(own, 0);
    barrier();
    for (uint first = own; first < segments; first += VKS_TILE) {
        Span spans[VKS_ITEMS];
        VKS_FOR_ITEMS(i) spans[i] = segmentSpan(first + i * VKS_GROUP_SIZE);
        VKS_FOR_ITEMS(i) if (spans[i].size >= direct.shortest) enqueueSegment(direct, spans[i]);
    }
    barrier();
    if (own != 0) return;
    setQueue(FIRST_QUEUE, vksLoad(OVERLAP_AT) != 0 ? 0 : vksLoad(QUEUED_AT));
    WORK(FIRST_QUEUE + QUEUE_EXTRA) = 0;
}
