// Where keys and values have a word each, the spare copy holds them side by side, so that one access moves both.
// Such a pair lies in the keys' binding. PAIRED_INPUT and PAIRED_OUTPUT say which side of a kernel has them.
#ifndef IO_PAIRS_GLSL
#define IO_PAIRS_GLSL
#include "elements.glsl"

// Loads each held item from its index.
void loadPairs(VksTile tile, uint indices[VKS_ITEMS], inout uvec2 keys[VKS_ITEMS], inout uvec2 values[VKS_ITEMS]) {
    VKS_FOR_ITEMS(i) keys[i] = values[i] = uvec2(0);
    VKS_FOR_HELD(i, tile) {
        uvec2 pair = InputKey_wide[push.first_word[BINDING_KEYS_IN] / 2 + indices[i]];
        keys[i] = uvec2(pair.x, 0);
        values[i] = uvec2(pair.y, 0);
    }
}

// Stores a padded tile from `first`.
void storePairs(VksTile tile, uint first, uvec2 keys[VKS_ITEMS], uvec2 values[VKS_ITEMS]) {
    uint own_first = push.first_word[BINDING_KEYS_OUT] / 2 + first + tile.own_slot;
    if (tile.size == VKS_TILE) {
        VKS_FOR_ITEMS(i) OutputKey_wide[own_first + vksItemOffset(i)] = uvec2(keys[i].x, values[i].x);
    } else {
        VKS_FOR_ITEMS(i) {
            if (vksInUse(tile, i)) OutputKey_wide[own_first + vksItemOffset(i)] = uvec2(keys[i].x, values[i].x);
        }
    }
}
#endif
