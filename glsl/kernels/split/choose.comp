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

uint numberOf(uint first, uint quad, uint member) { return first + quad * 4 * VKS_GROUP_SIZE + member; }

// Looks at VKS_ITEMS quads of samples. Returns a bit for each sample from `low` to before `high`.
uint findOwnSamples(Node root, uint first, Sample low, Sample high, inout uint lower) {
    uint samples = rootSamples(root), inside = 0;
    uvec4 low_words[VKS_ITEMS], high_words[VKS_ITEMS];
    VKS_FOR_ITEMS(i) {
        uint number = min(numberOf(first, i, 0), samples - 4);
        low_words[i] = loadQuad(sampleWord(root.table, samples, number, 0));
        high_words[i] = WIDE_KEYS ? loadQuad(sampleWord(root.table, samples, number, 1)) : uvec4(0);
    }
    VKS_FOR_ITEMS(i) if (numberOf(first, i, 0) < samples) VKS_UNROLL(member, 4) {
        Sample seen = Sample(uvec2(low_words[i][member], high_words[i][member]), numberOf(first, i, member));
        bool is_lower = sampleLess(seen, low);
        lower += uint(is_lower);
        inside |= uint(all(bvec2(!is_lower, sampleLess(seen, high)))) << (4 * i + member);
    }
    return inside;
}

// Holds a barrier, and needs another after.
void keepOwnSamples(Node root) {
    uint first_interval = workgroupIndex() * INTERVALS_PER_GROUP, own = gl_LocalInvocationIndex, lower = 0;
    Sample low = startOf(root, first_interval), high = startOf(root, first_interval + INTERVALS_PER_GROUP);
    Sample own_pivot = startOf(root, first_interval + own % INTERVALS_PER_GROUP);
    uint inside = findOwnSamples(root, 4 * own, low, high, lower);
    VKS_UNROLL(i, 2) keepAt(KEPT_AT, i * VKS_GROUP_SIZE + own, Sample(uvec2(VKS_ALL_ONES), VKS_ALL_ONES));
    if (own < INTERVALS_PER_GROUP) keepAt(PIVOTS_AT, own, own_pivot);
    if (own <= INTERVALS_PER_GROUP) vksStore(COUNTS_AT + own, 0);
    barrier();
    [[dont_unroll]] for (uint first = 4 * own;;) {
        [[dont_unroll]] for (; inside != 0; inside &= inside - 1) {
            uint bit = findLSB(inside);
            keep(loadSample(root.table, rootSamples(root), numberOf(first, bit / 4, bit % 4)));
        }
        first += 4 * VKS_TILE;
        if (first >= rootSamples(root)) break;
        inside = findOwnSamples(root, first, low, high, lower);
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
