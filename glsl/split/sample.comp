#version 450
// Opens one node in each workgroup: queues its tiles and buckets, and picks splitters from a sorted sample.
#define PARAMS RangeParams range; StageParams stage;
#define USES_WORK
#define COUNTED
#define BANDED
#include "include/layers.glsl"
#include "include/one_run.glsl"
#include "split/records.glsl"
#include "split/locate.glsl"

// Finding a key in a column takes long, so those are kept.
shared uint sample_indices[GATHERS != 0 ? TILE : 1];
shared uvec3 reserved;

// The fuller a bucket's tile is on average, the more samples keep it from overflowing.
uint samplesPerBucket() {
    // Short buckets with room to spare are meant never to overflow.
    if (hasFlag(FILLS_BUCKETS)) return push.stage.bucket_length < FINISH_TILE * 3 / 8 ? 96 : 48;
    uint sixteenths = min(divideRoundingUp(push.stage.bucket_length, FINISH_TILE / 16), 16);
    return clamp(sixteenths * sixteenths / 2, 4, 48);
}

// The node's keys, in run_length strata: the first `longer_strata` have one key more than `stratum`.
uint first_key;
uint stratum;
uint longer_strata;

// One random position from each stratum. The seed keeps any fixed input from being a bad case.
uint samplePosition(uint sample_number) {
    uint hash = (push.stage.seed + first_key) * 0x9E3779B1u + sample_number;
    hash = (hash ^ hash >> 16) * 0x85EBCA6Bu;
    hash = (hash ^ hash >> 13) * 0xC2B2AE35u;
    uint offset, fraction;
    umulExtended(hash ^ hash >> 16, stratum, offset, fraction);
    return sample_number * stratum + min(sample_number, longer_strata) + offset;
}

uint inputIndex(uint slot, uint offset) {
    return GATHERS != 0 ? sample_indices[slot + offset] : first_key + samplePosition(slot + offset);
}

#include "include/run_sort.glsl"

void reserve(uint tiles, uint buckets) {
    if (hasFlag(ONLY_NODE)) {
        setQueue(push.stage.tile_queue, tiles);
        setQueue(push.stage.bucket_queue, buckets);
        reserved = uvec3(0);
        return;
    }
    uint table = atomicAdd(WORK(push.stage.bucket_queue + QUEUE_EXTRA), tiles * ((buckets + 1) / 2));
    reserved = uvec3(enqueue(push.stage.tile_queue, tiles), enqueue(push.stage.bucket_queue, buckets), table);
}

Node openNode(Span span) {
    uint tiles = divideRoundingUp(span.size, SPLIT_TILE);
    uint fanout = min(divideRoundingUp(span.size, push.stage.bucket_length), push.stage.max_fanout);
    // The last kernel cannot map so many stretches, unless they are whole tiles.
    if (tiles > push.stage.max_rows) {
        trace(TRACE_UNSPLIT);
        fanout = 1;
    }
    if (invocationIndex() == GROUP_SIZE - 1) reserve(tiles, fanout);
    return Node(span, 0, 0, fanout, 0, 0);
}

void queueTilesAndBuckets(Node node, Column source) {
    uint tiles = divideRoundingUp(node.span.size, SPLIT_TILE);
    uint listed = hasFlag(ONLY_NODE) ? 0 : tiles;
    [[dont_unroll]] for (uint first = ownSlot(); first < listed; first += BAND_ITEMS * GROUP_SIZE) {
        FOR_TOGETHER(i) located[i] = uvec2(min(first + i * LANES, tiles - 1) * SPLIT_TILE, 0);
        if (GATHERS != 0) locate(source);
        FOR_TOGETHER(i) if (first + i * LANES < tiles) {
            storeQuad(tileEntry(node.first_tile + first + i * LANES), uvec4(workgroupIndex(), located[i], 0));
        }
    }
    uint bucket = invocationIndex();
    Column column = Column(node.span.begin, tiles, node.table, bucket);
    if (bucket < node.fanout) storeColumn(node.first_bucket + bucket, column);
}

void locateSamples(Column source) {
    [[dont_unroll]] for (uint first = ownSlot(); first < run_length; first += BAND_ITEMS * GROUP_SIZE) {
        FOR_TOGETHER(i) located[i] = uvec2(samplePosition(min(first + i * LANES, run_length - 1)), 0);
        locate(source);
        FOR_TOGETHER(i) {
            uint row = located[i].x;
            sample_indices[first + i * LANES] = firstKeyOfRow(source, row) + stretchOf(source, row).begin + located[i].y;
        }
    }
}

// Returns whether this invocation's splitter is a frequent key.
bool storeSplitter(Node node) {
    uint bucket = invocationIndex();
    if (bucket == 0 || bucket >= node.fanout) return false;
    uint rank = bucket * run_length / node.fanout;
    uint slot = positionOf(cells[cellOf(rank)]);
    uvec2 key = sortKeyAt(slot);
    uvec2 earlier = sortKeyAt(positionOf(cells[cellOf(max(rank, 2) - 2)]));
    storeQuad(bucketEntry(node.first_bucket + bucket) + SPLITTER, uvec4(key, samplePosition(slot), 0));
    return keyEqual(key, earlier);
}

void main() {
    // The only node comes before all other use of the queues, which saves a dispatch to clear them.
    if (hasFlag(ONLY_NODE) && invocationIndex() == GROUP_SIZE - 1) {
        for (uint word = FIRST_QUEUE; word < push.stage.nodes; ++word) WORK(word) = 0;
    }
    Column source = Column(0, 0, 0, 0);
    Span span;
    if (GATHERS != 0) {
        if (workgroupIndex() >= queueLength(push.stage.source_queue)) return;
        source = sourceColumn(workgroupIndex());
        span = indexColumn(source);
    } else if (hasFlag(READS_SEGMENTS)) {
        span = queuedSegment(push.stage.source_queue, push.stage.sources, workgroupIndex());
    } else {
        span = chunkSpan(workgroupIndex());
    }
    if (span.size == 0) return;

    Node node = openNode(span);
    run_length = min(min(node.fanout * samplesPerBucket(), TILE), span.size);
    if (hasFlag(SAMPLES_POORLY)) run_length = min(run_length, 2);
    first_key = span.begin;
    stratum = span.size / run_length;
    longer_strata = span.size % run_length;
    if (GATHERS != 0) locateSamples(source);
    barrier();
    node = Node(span, reserved.x, reserved.y, node.fanout, push.stage.table + reserved.z, 0);
    queueTilesAndBuckets(node, source);
    if (node.fanout > 1) {
        if (GATHERS != 0) barrier();
        uint least_key;
        sortPositions(least_key);
        node.has_ties = workgroupSum(uint(storeSplitter(node)));
    }
    if (invocationIndex() == 0) storeNode(workgroupIndex(), node);
}
