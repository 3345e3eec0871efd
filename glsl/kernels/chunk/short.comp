#version 450
// Sorts short chunks with the bitonic network, many to a workgroup.
#include "io/counts.glsl"
#include "kernels/tile/sort.glsl"
#include "levels.glsl"

const uint MOST_RUNS = VKS_TILE / CHUNK_SIZE;
const uint TILE_AT = 0;
const uint LIST_AT = TILE_AT + VKS_TILE_WORDS;
VKS_SHARED_MEMORY(LIST_AT + (DENSE != 0 ? 0 : 2 * MOST_RUNS))

void main() {
    Source source = listedRuns(LIST_AT, chunkLevels());
    uint runs = runOf(source, VKS_TILE);
    uint first_run = workgroupIndex() * runs;
    uint first_key = first_run * push.range.chunk_length;
    if (first_run >= push.range.chunks || first_key >= keyCount()) return;

    if (DENSE != 0) {
        source.kind = DENSE_RUNS;
        source.begin = first_key;
        source.size = min(keyCount() - first_key, VKS_TILE);
    } else {
        for (uint run = vksInvocation(); run < runs; run += VKS_GROUP_SIZE) {
            listRun(source, run, chunkSpan(first_run + run));
        }
        barrier();
    }
    Span target = Span(first_run * push.range.output_length, push.range.output_length);
    sortTile(source, vksNetworkTile(TILE_AT), target, !hasFlag(SKIPS_KEYS));
}
