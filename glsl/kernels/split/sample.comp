#version 450
// Opens a node, sorts a random sample of it, and takes evenly spaced splitters from that. It is for levels of many
// nodes, which have a workgroup each. The root has draw.comp.
#include "io/counts.glsl"
#include "kernels/tile/order.glsl"
#include "open_node.glsl"

const uint TILE_AT = 0;
const uint RESERVATION_AT = TILE_AT + VKS_TILE_WORDS;
// Finding a key in a column takes long, so the samples' indices are kept.
const uint INDICES_AT = RESERVATION_AT + RESERVATION_WORDS;
VKS_SHARED_MEMORY(INDICES_AT + (GATHERS != 0 ? VKS_TILE : 0))

Source sampleOf(Span span) {
    uint count = min(min(fanoutOf(span.size) * stage().samples_per_bucket, span.size), VKS_TILE);
    Source samples = emptySource(GATHERS != 0 ? INDEXED : SAMPLED, count);
    samples.sampling = samplingOf(span, count, stage().seed);
    samples.list_at = INDICES_AT;
    return samples;
}

void locateSamples(VksTile index, Column column, Source samples) {
    FOR_BATCHES(first, samples.size) {
        uvec2 places[VKS_BAND_ITEMS];
        FOR_BATCH(i) {
            places[i] = uvec2(samplePosition(samples.sampling, min(first + vksItemOffset(i), samples.size - 1)), 0);
        }
        locate(index, column, places);
        FOR_BATCH(i) {
            uint stretch_begin = firstKeyOfRow(column, places[i].x) + stretchOf(column, places[i].x).begin;
            vksStore(INDICES_AT + first + vksItemOffset(i), stretch_begin + places[i].y);
        }
    }
}

void sortSamples(Source samples, VksTile tile) {
    uint inputs[VKS_ITEMS];
    uvec2 keys[VKS_ITEMS];
    findInputs(samples, tile, inputs);
    loadIndexed(KEYS, tile, inputs, keys);
    VksSpread spread = measureKeys(samples, tile, keys, keys);
    findOrder(samples, tile, keys, spread, inputs);
}

void storeSplitters(Source samples, VksTile tile, Node node) {
    [[dont_unroll]] for (uint bucket = vksInvocation() + 1; bucket < node.fanout; bucket += VKS_GROUP_SIZE) {
        uint slot = positionOf(samples, vksLoad(vksCell(tile, bucket * samples.size / node.fanout)));
        storeSplitter(node, bucket, sortKey(loadSourceKey(samples, slot)), samplePosition(samples.sampling, slot));
    }
}

void main() {
    uint number = workgroupIndex();
    clearQueues(number);
    VksTile index = vksPaddedTile(TILE_AT, VKS_TILE);
    Column column = Column(0, 0, 0, 0, 0);
    Span span;
    if (GATHERS != 0) {
        if (number >= queueLength(stage().source_queue)) return;
        column = loadColumn(stage().sources, number);
        span = bucketSpan(column);
        indexColumn(index, column);
    } else if (hasFlag(READS_SEGMENTS)) {
        span = queuedSegment(stage().source_queue, stage().sources, number);
    } else {
        span = chunkSpan(number);
    }
    if (span.size == 0) return;

    Source samples = sampleOf(span);
    reserveNode(RESERVATION_AT, number, span);
    if (GATHERS != 0) locateSamples(index, column, samples);
    barrier();
    Node node = openNode(RESERVATION_AT, index, column, number, span);
    if (node.fanout == 1) return;
    // The sort overwrites the index.
    if (GATHERS != 0) barrier();

    VksTile tile = vksFittedTile(TILE_AT, samples.size);
    sortSamples(samples, tile);
    storeSplitters(samples, tile, node);
}
