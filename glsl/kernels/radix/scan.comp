#version 450
// Scans the column of four digit values.
#include "digit.glsl"
#include "lib/scan.glsl"

VKS_SHARED_MEMORY(4 * VKS_SCAN_WORDS)

void main() {
    uint digit = 4 * workgroupIndex();
    if (digit >= digitValues()) return;
    uint tiles = tileCount();
    uvec4 total = uvec4(0);
    for (uint first = 0; first < tiles; first += VKS_TILE) {
        // Few tiles are spread over all invocations.
        uint share = min(vksDivideUp(tiles - first, VKS_GROUP_SIZE), VKS_ITEMS);
        uint own = first + vksInvocation() * share, end = min(own + share, tiles);
        uvec4 counts[VKS_ITEMS], sum = uvec4(0), before = total;
        VKS_FOR_ITEMS(i) counts[i] = loadWorkQuad(tableEntry(digit, min(own + i, end - 1)));
        VKS_FOR_ITEMS(i) sum += mix(uvec4(0), counts[i], bvec4(own + i < end));
        VKS_UNROLL(part, 4) before[part] += vksExclusiveAdd(part * VKS_SCAN_WORDS, sum[part], VKS_GROUP_SIZE);
        VKS_UNROLL(part, 4) total[part] += vksScanTotal(part * VKS_SCAN_WORDS);
        VKS_FOR_ITEMS(i) if (own + i < end) {
            storeQuad(tableEntry(digit, own + i), before);
            before += counts[i];
        }
        barrier();
    }
    if (vksInvocation() == 0) storeQuad(totalEntry(digit), total);
}
