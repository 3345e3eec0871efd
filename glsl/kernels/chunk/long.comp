#version 450
// Sorts one chunk in each workgroup.
#include "io/counts.glsl"
#include "kernels/tile/sort.glsl"

VKS_SHARED_MEMORY(VKS_TILE_WORDS)

void main() {
    Span span = chunkSpan(workgroupIndex());
    // Beside a split, it takes only the counts that fit.
    if (span.size == 0 || span.size > VKS_TILE) return;
    Span target = Span(workgroupIndex() * push.range.output_length, min(span.size, push.range.output_length));
    sortTile(contiguousSource(span), vksFittedTile(0, span.size), target, !hasFlag(SKIPS_KEYS));
}
