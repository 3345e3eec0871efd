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

uint tilesOf(Span span) { return divideRoundingUp(span.size, SPLIT_TILE); }

uint fanoutOf(Span span) {
    // The last kernel cannot map so many stretches, unless they are whole tiles.
    if (hasFlag(LAST_LEVEL) && tilesOf(span) > FINISH_TILE / SLOTS_PER_STRETCH) {
        trace(TRACE_UNSPLIT);
        return 1;
    }
    return min(divideRoundingUp(span.size, push.stage.bucket_length), push.stage.max_fanout);
}

bool keepsBooks() { return invocationIndex() == GROUP_SIZE - 1; }

void reserve(uint tiles, uint buckets) {
    if (hasFlag(ONLY_NODE)) {
        setQueue(push.stage.tile_queue, tiles);
        setQueue(push.stage.bucket_queue, buckets);
        reserved = uvec3(0);
        return;
    }
    uint table = atomicAdd(WORK(push.stage.bucket_queue + QUEUE_EXTRA), tiles * ((buckets + 1) / 2));
    uint first_tile = reserveEntries(push.stage.tile_queue, tiles);
    uint first_bucket = reserveEntries(push.stage.bucket_queue, buckets);
    growGrid(push.stage.tile_queue, first_tile, tiles);
    growGrid(push.stage.bucket_queue, first_bucket, buckets);
    reserved = uvec3(first_tile, first_bucket, table);
}

void queueTilesAndBuckets(Node node, Column source) {
    uint tiles = tilesOf(node.span);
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

void storeSplitter(Node node) {
    uint bucket = invocationIndex();
    if (bucket == 0 || bucket >= node.fanout) return;
    uint slot = positionOf(cells[cellOf(bucket * run_length / node.fanout)]);
    uint nearest_row = (samplePosition(slot) + SPLIT_TILE / 2) / SPLIT_TILE;
    storeQuad(bucketEntry(node.first_bucket + bucket) + SPLITTER, uvec4(sortKeyAt(slot), nearest_row, 0));
}

void main() {
    // The only node comes before all other use of the queues, which saves a dispatch to clear them.
    if (hasFlag(ONLY_NODE) && keepsBooks()) {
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

    uint fanout = fanoutOf(span);
    if (keepsBooks()) reserve(tilesOf(span), fanout);
    run_length = min(min(fanout * push.stage.samples_per_bucket, TILE), span.size);
    if (hasFlag(SAMPLES_POORLY)) run_length = min(run_length, 2);
    first_key = span.begin;
    stratum = span.size / run_length;
    longer_strata = span.size % run_length;
    if (GATHERS != 0) locateSamples(source);
    barrier();

    Node node = Node(span, reserved.x, reserved.y, fanout, push.stage.table + reserved.z);
    if (keepsBooks()) storeNode(workgroupIndex(), node);
    queueTilesAndBuckets(node, source);
    if (fanout == 1) return;
    if (GATHERS != 0) barrier();
    uint least_key;
    sortPositions(least_key);
    storeSplitter(node);
}
