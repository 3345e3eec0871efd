// How many buckets and samples a node gets. A list of samples fills at most VKS_TILE slots.
#ifndef SPLIT_FANOUT_GLSL
#define SPLIT_FANOUT_GLSL
#include "io/split_records.glsl"

// A finishing kernel cannot map so many stretches, unless they are whole tiles.
bool staysUnsplit(uint keys) { return hasFlag(LAST_LEVEL) && tilesOf(keys) > FINISH_TILE / SLOTS_PER_STRETCH; }

uint fanoutOf(uint keys) {
    if (hasFlag(KNOWN_NODE)) return stage().max_fanout;
    return staysUnsplit(keys) ? 1 : min(vksDivideUp(keys, stage().bucket_length), stage().max_fanout);
}

// With KNOWN_NODE.
Node knownNode() { return Node(Span(0, push.range.count), 0, 0, stage().max_fanout, stage().table); }

uint listLengthOf(uint keys) {
    return min(vksDivideUp(min(fanoutOf(keys) * stage().samples_per_bucket, keys), stage().lists), VKS_TILE);
}
#endif
