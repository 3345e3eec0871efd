#version 450
// Sorts chunks of up to CHUNK_SIZE keys with the bitonic network, many to a workgroup.
#include "io/counts.glsl"
#include "kernels/tile/sort.glsl"

const uint RUNS = VKS_TILE / CHUNK_SIZE;
const uint TILE_AT = 0;
const uint LIST_AT = TILE_AT + VKS_TILE_WORDS;
VKS_SHARED_MEMORY(LIST_AT + (DENSE != 0 ? 0 : 2 * RUNS))

void main() {
    uint first_run = workgroupIndex() * RUNS;
    uint first_key = first_run * push.range.chunk_length;
    if (first_run >= push.range.chunks || first_key >= keyCount()) return;

    Source source = listedRuns(LIST_AT, VKS_LOG2(CHUNK_SIZE / VKS_ODD_FACTOR));
    if (DENSE != 0) {
        source.kind = DENSE_RUNS;
        source.begin = first_key;
        source.size = min(keyCount() - first_key, VKS_TILE);
    } else {
        for (uint run = vksInvocation(); run < RUNS; run += VKS_GROUP_SIZE) {
            listRun(source, run, chunkSpan(first_run + run));
        }
        barrier();
    }
    Span target = Span(first_run * push.range.output_length, push.range.output_length);
    sortTile(source, vksNetworkTile(TILE_AT), target, !hasFlag(SKIPS_KEYS));
}
