#version 450
// Takes the root's splitters from a large sample. The pivots of draw.comp cut the order of the samples into intervals.
// Each workgroup reads all samples, keeps those of its few intervals, and ranks each interval by counting.
#include "io/samples.glsl"
#include "lib/shared.glsl"
#include "root.glsl"

// A team of invocations ranks one interval, and can keep two samples each.
const uint TEAM = VKS_GROUP_SIZE / INTERVALS_PER_GROUP;
const uint MOST_KEPT = 2 * TEAM;
const uint SAMPLE_WORDS = SORT_WORDS + 1;

const uint KEPT_AT = 0;
const uint PIVOTS_AT = KEPT_AT + INTERVALS_PER_GROUP * MOST_KEPT * SAMPLE_WORDS;
// How many samples each interval has, and then how many come before the first.
const uint COUNTS_AT = PIVOTS_AT + INTERVALS_PER_GROUP * SAMPLE_WORDS;
const uint LOWER_AT = COUNTS_AT + INTERVALS_PER_GROUP;
VKS_SHARED_MEMORY(LOWER_AT + 1)

Sample sampleAt(uint at, uint entry) {
    uint word = at + entry * SAMPLE_WORDS;
    return Sample(uvec2(vksLoad(word), WIDE_KEYS ? vksLoad(word + 1) : 0), vksLoad(word + SORT_WORDS));
}

void keepAt(uint at, uint entry, Sample kept) {
    uint word = at + entry * SAMPLE_WORDS;
    VKS_UNROLL(i, SORT_WORDS) vksStore(word + i, kept.key[i]);
    vksStore(word + SORT_WORDS, kept.number);
}

// The first interval has no lower bound, and the last no upper one.
Sample startOf(Node root, uint interval) {
    Sample pivot = loadPivot(root.table, min(interval, PIVOTS - 1));
    if (interval == 0) return Sample(uvec2(0), 0);
    return interval < PIVOTS ? pivot : Sample(uvec2(VKS_ALL_ONES), VKS_ALL_ONES);
}

void keep(Sample found) {
    uint interval = 0;
    VKS_UNROLL(i, INTERVALS_PER_GROUP - 1) interval += uint(!sampleLess(found, sampleAt(PIVOTS_AT, i + 1)));
    uint entry = vksAtomicAdd(COUNTS_AT + interval, 1);
    if (entry < MOST_KEPT) keepAt(KEPT_AT, interval * MOST_KEPT + entry, found);
}

// An invocation looks at a quad of neighbouring samples at a time. Its quads are this many samples apart.
const uint QUAD_STRIDE = 4 * VKS_GROUP_SIZE;

// A bit for each sample of the quad at `first` that comes before the pivot.
uint samplesBefore(SampleQuad quad, uint first, Sample pivot) {
    uint bits = 0;
    VKS_UNROLL(i, 4) bits |= mix(0u, 1u << i, sampleLess(Sample(uvec2(quad.low[i], quad.high[i]), first), pivot));
    return bits;
}

// Holds a barrier, and needs another after.
void keepOwnSamples(Node root) {
    uint first_interval = workgroupIndex() * INTERVALS_PER_GROUP, own = gl_LocalInvocationIndex;
    uint samples = rootSamples(root), number = 4 * own, lower = 0;
    Sample low = startOf(root, first_interval), high = startOf(root, first_interval + INTERVALS_PER_GROUP);
    Sample own_pivot = startOf(root, first_interval + own % INTERVALS_PER_GROUP);
    SampleQuad next = loadSampleQuad(root.table, samples, number);
    VKS_UNROLL(i, 2) keepAt(KEPT_AT, i * VKS_GROUP_SIZE + own, Sample(uvec2(VKS_ALL_ONES), VKS_ALL_ONES));
    if (own < INTERVALS_PER_GROUP) keepAt(PIVOTS_AT, own, own_pivot);
    if (own <= INTERVALS_PER_GROUP) vksStore(COUNTS_AT + own, 0);
    barrier();
    // Few samples are to be kept, so they wait in a mask until it is full.
    [[dont_unroll]] while (number < samples) {
        uint first = number, inside = 0;
        [[dont_unroll]] for (uint bit = 0; all(bvec2(bit < 32, number < samples)); bit += 4, number += QUAD_STRIDE) {
            SampleQuad quad = next;
            next = loadSampleQuad(root.table, samples, number + QUAD_STRIDE);
            uint before = samplesBefore(quad, number, low);
            lower += bitCount(before);
            inside |= (samplesBefore(quad, number, high) & ~before) << bit;
        }
        [[dont_unroll]] for (; inside != 0; inside &= inside - 1) {
            uint bit = findLSB(inside);
            keep(loadSample(root.table, samples, first + bit / 4 * QUAD_STRIDE + bit % 4));
        }
    }
    vksAtomicAdd(LOWER_AT, lower);
}

// Where an interval has more samples than its team could keep, each of those kept stands for several ranks.
void rankSample(Node root, uint interval, uint entry) {
    uint count = vksLoad(COUNTS_AT + interval), kept = min(count, MOST_KEPT);
    if (entry >= kept) return;
    uint first_rank = vksLoad(LOWER_AT), rank = 0;
    VKS_UNROLL(i, INTERVALS_PER_GROUP) first_rank += i < interval ? vksLoad(COUNTS_AT + i) : 0;
    Sample own = sampleAt(KEPT_AT, interval * MOST_KEPT + entry);
    [[dont_unroll]] for (uint first = 0; first < kept; first += 8) {
        VKS_UNROLL(i, 8) rank += uint(sampleLess(sampleAt(KEPT_AT, interval * MOST_KEPT + first + i), own));
    }
    uvec2 ranks = uvec2(rank, rank + 1);
    if (count > kept) {
        traceAlone(TRACE_FULL_INTERVAL);
        ranks = ranks * count / MOST_KEPT;
    }
    storeSplittersAt(root, first_rank + ranks.x, first_rank + ranks.y, own.key, own.number);
}

void main() {
    Node root = openedRoot();
    if (rootSamples(root) <= DRAWN_SAMPLES || workgroupIndex() * INTERVALS_PER_GROUP >= PIVOTS) return;
    trace(TRACE_CHOSEN_SPLITTERS);
    keepOwnSamples(root);
    barrier();
    // A team's first subgroup is its busy one, so those go to different schedulers.
    uint interval = gl_LocalInvocationIndex / TEAM;
    uint member = (gl_LocalInvocationIndex + interval * VKS_LANES) % TEAM;
    [[dont_unroll]] for (uint entry = member; entry < MOST_KEPT; entry += TEAM) rankSample(root, interval, entry);
}
