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
#include "split/open_node.glsl"

// Finding a key in a column takes long, so those are kept.
shared uint sample_indices[GATHERS != 0 ? TILE : 1];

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

void locateSamples(Column source) {
    [[dont_unroll]] for (uint first = ownSlot(); first < run_length; first += BAND_ITEMS * GROUP_SIZE) {
        FOR_TOGETHER(i) located[i] = uvec2(samplePosition(min(first + i * LANES, run_length - 1)), 0);
        locate(source);
        FOR_TOGETHER(i) {
            uint stretch_begin = firstKeyOfRow(source, located[i].x) + stretchOf(source, located[i].x).begin;
            sample_indices[first + i * LANES] = stretch_begin + located[i].y;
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
    clearQueues();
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

    reserveNode(span);
    run_length = min(min(fanoutOf(span.size) * push.stage.samples_per_bucket, TILE), span.size);
    if (hasFlag(SAMPLES_POORLY)) run_length = min(run_length, 2);
    first_key = span.begin;
    stratum = span.size / run_length;
    longer_strata = span.size % run_length;
    if (GATHERS != 0) locateSamples(source);
    barrier();

    Node node = openNode(span, source);
    if (node.fanout == 1) return;
    // The sort takes the cells from the column's index.
    if (GATHERS != 0) barrier();
    uint least_key;
    sortPositions(least_key);
    storeSplitter(node);
}
