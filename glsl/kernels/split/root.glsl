// The root is the node that holds a whole buffer. Its place in the work range is fixed, so where the host knows the
// count, kernels find it without a load.
#ifndef SPLIT_ROOT_GLSL
#define SPLIT_ROOT_GLSL
#include "io/split_records.glsl"
#include "sampling.glsl"

Node rootNode(uint keys, uint rows, uint fanout) {
    return Node(Span(0, keys), 0, rows, fanout, stage().table, stage().table + wordsBeforeTable(stage().max_fanout));
}

// Where the host knows the count. It gives the root's tiles in the place of the chunks.
Node knownRoot() { return rootNode(push.range.count, push.range.chunks, stage().max_fanout); }

// For the dispatches after draw.comp.
Node openedRoot() { return isCounted() ? loadNode(stage().nodes, 0) : knownRoot(); }

uint rootSamples(Node root) { return (root.fanout * stage().samples_per_bucket + 3) / 4 * 4; }
Sampling rootSampling(Node root) { return samplingOf(root.span, rootSamples(root), stage().seed); }

// Bucket b starts at the sample of rank b * samples_per_bucket. This stores `key` for those among some ranks.
void storeSplittersAt(Node root, uint first_rank, uint end_rank, uvec2 key, uint number) {
    uint bucket = vksDivideUp(first_rank, stage().samples_per_bucket);
    [[dont_unroll]] for (; bucket < root.fanout && bucket * stage().samples_per_bucket < end_rank; ++bucket) {
        storeSplitter(root, bucket, key, samplePosition(rootSampling(root), number));
    }
}
#endif
