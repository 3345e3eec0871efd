#version 450
// Opens the root, and draws its sample. Every workgroup loads the same tile of samples, and ranks a few of them by
// counting those that come before. If that is the whole sample, the ranks give the splitters. Otherwise the ranked
// ones are the pivots of choose.comp, and the workgroups also gather all the rest for it.
#include "io/counts.glsl"
#include "io/elements.glsl"
#include "io/root_grids.glsl"
#include "io/samples.glsl"
#include "root.glsl"

const uint RANKS_AT = 0;
const uint KEYS_AT = RANKS_AT + RANKED_PER_GROUP;
VKS_SHARED_MEMORY(KEYS_AT + VKS_TILE * SORT_WORDS)

// This many invocations share the counting for one sample.
const uint SHARERS = VKS_GROUP_SIZE / RANKED_PER_GROUP;
const uint RIVALS_AT_ONCE = 8;

uint invocationInGrid() { return workgroupIndex() * VKS_GROUP_SIZE + gl_LocalInvocationIndex; }

#define FOR_OWN_NUMBERS(n, count) \
    [[dont_unroll]] for (uint n = invocationInGrid(); n < (count); n += workgroupCount() * VKS_GROUP_SIZE)

// A count on the GPU may be far below its bound. One that fits a tile is left to a sort on chip.
Node rootOfCount(uint count) {
    uint keys = count > FINISH_TILE ? count : 0;
    uint least_fanout = min(stage().busy_fanout, vksDivideUp(keys, SHORTEST_BUCKET));
    uint fanout = min(max(vksDivideUp(keys, stage().bucket_length), least_fanout), stage().max_fanout);
    return rootNode(keys, tilesOf(keys), fanout);
}

void openRoot(Node root) {
    if (invocationInGrid() == 0) {
        for (uint word = FIRST_QUEUE; word < stage().nodes; ++word) WORK(word) = 0;
        WORK(stage().bucket_queue + QUEUE_LENGTH) = root.fanout;
        storeNode(0, root);
        if (isCounted()) storeRootGrids(root.rows, root.fanout);
    }
    FOR_OWN_NUMBERS(bucket, root.fanout) {
        clearColumnSum(root.table, bucket);
        if (!hasFlag(LAST_LEVEL)) storeColumn(stage().buckets, bucket, columnOf(root, bucket));
    }
}

// A pivot is a random one of several neighbouring samples. At even steps, all could meet one phase of periodic keys.
uint numberInSlot(Sampling sampling, uint slot, uint samples) {
    uint first = slot * samples / PIVOTS, end = (slot + 1) * samples / PIVOTS;
    return samples > VKS_TILE ? first + vksHighProduct(drawWord(sampling, ~slot), end - first) : slot;
}

Sample sampleInSlot(uint slot) {
    uint word = KEYS_AT + slot * SORT_WORDS;
    return Sample(uvec2(vksLoad(word), WIDE_KEYS ? vksLoad(word + 1) : 0), slot);
}

// Slots past the `ranked` ones get the greatest key. Needs a barrier after.
void loadSamples(Node root, uint samples, uint ranked) {
    Sampling sampling = rootSampling(root);
    uvec2 keys[VKS_ITEMS];
    VKS_FOR_ITEMS(i) {
        uint slot = min(i * VKS_GROUP_SIZE + gl_LocalInvocationIndex, ranked - 1);
        keys[i] = loadKey(samplePosition(sampling, numberInSlot(sampling, slot, samples)));
    }
    FOR_OWN_NUMBERS(number, samples > ranked ? samples : 0) {
        storeSample(root.table, samples, Sample(sortKey(loadKey(samplePosition(sampling, number))), number));
    }
    toSortKeys(keys);
    VKS_FOR_ITEMS(i) {
        uint slot = i * VKS_GROUP_SIZE + gl_LocalInvocationIndex;
        VKS_UNROLL(word, SORT_WORDS) vksStore(KEYS_AT + slot * SORT_WORDS + word, slot < ranked ? keys[i][word] : ~0u);
    }
}

// Needs a barrier before, and after.
void countLowerSamples(Sample own, uint ranked) {
    uint lower = 0, first = gl_LocalInvocationIndex / RANKED_PER_GROUP;
    [[dont_unroll]] for (; first < ranked; first += RIVALS_AT_ONCE * SHARERS) {
        VKS_UNROLL(i, RIVALS_AT_ONCE) lower += uint(sampleLess(sampleInSlot(first + i * SHARERS), own));
    }
    vksAtomicAdd(RANKS_AT + own.number % RANKED_PER_GROUP, lower);
}

void main() {
    Node root = isCounted() ? rootOfCount(chunkSpan(0).size) : knownRoot();
    openRoot(root);
    if (root.fanout <= 1) return;

    uint samples = rootSamples(root), ranked = samples > VKS_TILE ? PIVOTS : samples;
    uint own_slot = workgroupIndex() * RANKED_PER_GROUP + gl_LocalInvocationIndex % RANKED_PER_GROUP;
    if (gl_LocalInvocationIndex < RANKED_PER_GROUP) vksStore(RANKS_AT + gl_LocalInvocationIndex, 0);
    loadSamples(root, samples, ranked);
    barrier();
    Sample own = sampleInSlot(own_slot % VKS_TILE);
    if (own_slot < ranked) countLowerSamples(own, ranked);
    barrier();

    if (gl_LocalInvocationIndex >= RANKED_PER_GROUP || own_slot >= ranked) return;
    uint rank = vksLoad(RANKS_AT + gl_LocalInvocationIndex);
    uint number = numberInSlot(rootSampling(root), own_slot, samples);
    if (samples > ranked) storePivot(root.table, rank, Sample(own.key, number));
    else storeSplittersAt(root, rank, rank + 1, own.key, number);
}
