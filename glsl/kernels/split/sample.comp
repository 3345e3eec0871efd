#version 450
// Opens a node, sorts a random sample of it, and takes evenly spaced splitters from that.
// A large sample is sorted as several lists, one in each workgroup, and choose.comp takes the splitters.
#include "io/counts.glsl"
#include "io/samples.glsl"
#include "kernels/tile/order.glsl"
#include "open_node.glsl"

const uint TILE_AT = 0;
const uint RESERVATION_AT = TILE_AT + VKS_TILE_WORDS;
// Finding a key in a column takes long, so the samples' indices are kept.
const uint INDICES_AT = RESERVATION_AT + RESERVATION_WORDS;
VKS_SHARED_MEMORY(INDICES_AT + (GATHERS != 0 ? VKS_TILE : 0))

Source sampleOf(Span span, uint list) {
    Source samples = emptySource(GATHERS != 0 ? INDEXED : SAMPLED, listLengthOf(span.size));
    uint stratum = VKS_ALL_ONES / (samples.size * stage().lists);
    if (hasFlag(SAMPLES_POORLY)) span.size = min(span.size, 2);
    samples.sampling = Sampling(span, stratum, list * samples.size, stage().seed);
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

Splitter sampleAt(Source samples, VksTile tile, uint rank) {
    uint slot = positionOf(samples, vksLoad(vksCell(tile, rank)));
    return Splitter(sortKey(loadKey(inputIndex(samples, slot, 0))), samplePosition(samples.sampling, slot));
}

// A key that is rare need not be divided among buckets, which spares the partition a correction.
bool isFrequent(Source samples, VksTile tile, uint rank) {
    return tiesWithNext(samples, tile, rank) || (rank > 0 && tiesWithNext(samples, tile, rank - 1));
}

void storeSplitters(Source samples, VksTile tile, Node node) {
    [[dont_unroll]] for (uint bucket = vksInvocation() + 1; bucket < node.fanout; bucket += VKS_GROUP_SIZE) {
        uint rank = bucket * samples.size / node.fanout;
        Splitter splitter = sampleAt(samples, tile, rank);
        if (!isFrequent(samples, tile, rank)) splitter.position = 0;
        storeSplitter(node.splitters, bucket, splitter);
    }
}

void storeList(Source samples, VksTile tile) {
    FOR_BATCHES(first, samples.size) {
        Splitter sorted[VKS_BAND_ITEMS];
        FOR_BATCH(i) sorted[i] = sampleAt(samples, tile, min(first + vksItemOffset(i), samples.size - 1));
        FOR_BATCH(i) if (first + vksItemOffset(i) < samples.size) {
            uint rank = first + vksItemOffset(i);
            uint tally = rank + (isFrequent(samples, tile, rank) ? TALLY_TIE : 0);
            uint all_samples = samples.size * stage().lists;
            storeSample(all_samples, samples.sampling.first + rank, sorted[i].key, sorted[i].position, tally);
        }
    }
}

void main() {
    uint number = workgroupIndex() / stage().lists, list = workgroupIndex() % stage().lists;
    if (list == 0) clearQueues(number);
    VksTile index = vksPaddedTile(TILE_AT, VKS_TILE);
    Column column = Column(0, 0, 0, 0, 0);
    Span span;
    if (GATHERS != 0) {
        if (number >= queueLength(stage().source_queue)) return;
        column = sourceColumn(number);
        span = indexColumn(index, column);
    } else if (hasFlag(READS_SEGMENTS)) {
        span = queuedSegment(stage().source_queue, stage().sources, number);
    } else {
        span = chunkSpan(number);
    }
    if (span.size == 0) return;

    Source samples = sampleOf(span, list);
    Node node;
    if (list == 0) {
        reserveNode(RESERVATION_AT, number, span);
        if (GATHERS != 0) locateSamples(index, column, samples);
        barrier();
        node = openNode(RESERVATION_AT, index, column, number, span);
    }
    if (fanoutOf(span.size) == 1) return;
    // The sort overwrites the index.
    if (GATHERS != 0) barrier();

    VksTile tile = vksFittedTile(TILE_AT, samples.size);
    uint inputs[VKS_ITEMS];
    uvec2 keys[VKS_ITEMS];
    VksSpread spread;
    findInputs(samples, tile, inputs);
    loadIndexed(KEYS, tile, inputs, keys);
    findOrder(samples, tile, keys, inputs, spread);
    if (GATHERS != 0 || stage().lists == 1) storeSplitters(samples, tile, node); else storeList(samples, tile);
}
