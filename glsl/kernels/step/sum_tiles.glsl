// How a prefix sum divides its words: into tiles of four words for each slot, and those into at most VKS_TILE strips.
//
// The work range holds | the sum of each strip | for each tile, the sum of the earlier ones in its strip |.
#ifndef STEP_SUM_TILES_GLSL
#define STEP_SUM_TILES_GLSL
#include "io/counts.glsl"
#include "io/step_words.glsl"
#include "io/work.glsl"
#include "lib/tile.glsl"

const uint SUM_TILE_WORDS = 4 * VKS_TILE;

struct Strips {
    uint words;
    // At least 1, so that a sum of nothing has a tile to write its total.
    uint tiles;
    uint tiles_per_strip;
    uint count;
};

Strips divideIntoStrips(uint words) {
    uint tiles = max(vksDivideUp(words, SUM_TILE_WORDS), 1);
    uint tiles_per_strip = vksDivideUp(tiles, VKS_TILE);
    return Strips(words, tiles, tiles_per_strip, vksDivideUp(tiles, tiles_per_strip));
}

uint stripEntry(uint strip) { return strip; }
uint tileEntry(uint tile) { return VKS_TILE + tile; }

Span wordsOfTile(Strips strips, uint tile) {
    uint begin = min(tile * SUM_TILE_WORDS, strips.words);
    return Span(begin, min(strips.words - begin, SUM_TILE_WORDS));
}

uint sumOf(uvec4 quad) { return quad.x + quad.y + quad.z + quad.w; }

// Words past the end come as 0.
void loadQuads(VksTile tile, Span words, inout uvec4 quads[VKS_ITEMS]) {
    if (words.size == SUM_TILE_WORDS && inputIsAligned(4)) {
        VKS_FOR_ITEMS(i) quads[i] = loadInput(words.begin / 4 + vksSlot(tile, i), 4);
    } else if (words.size > 0) {
        // Loads past the end repeat the last word, as conditional loads wait for each other.
        VKS_FOR_ITEMS(i) {
            uvec4 at = 4 * vksSlot(tile, i) + uvec4(0, 1, 2, 3);
            uvec4 from = words.begin + min(at, words.size - 1);
            uvec4 loaded = uvec4(loadInput(from.x), loadInput(from.y), loadInput(from.z), loadInput(from.w));
            quads[i] = mix(uvec4(0), loaded, lessThan(at, uvec4(words.size)));
        }
    } else {
        VKS_FOR_ITEMS(i) quads[i] = uvec4(0);
    }
}

void storeQuads(VksTile tile, Span words, uvec4 quads[VKS_ITEMS]) {
    if (words.size == SUM_TILE_WORDS && outputIsAligned(4)) {
        VKS_FOR_ITEMS(i) storeOutput(words.begin / 4 + vksSlot(tile, i), 4, quads[i]);
    } else {
        VKS_FOR_ITEMS(i) VKS_UNROLL(word, 4) {
            uint at = 4 * vksSlot(tile, i) + word;
            if (at < words.size) storeOutput(words.begin + at, quads[i][word]);
        }
    }
}
#endif
