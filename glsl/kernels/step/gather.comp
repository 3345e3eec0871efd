#version 450
// Copies rows by their indices. Neighbouring invocations write neighbouring pieces, whatever the length of a row.
#include "io/counts.glsl"
#include "io/step_words.glsl"

void gatherInPieces(GatherParams gather, uint width) {
    uint row_pieces = gather.row_bytes / (4 * width);
    uint pieces = keyCount() * row_pieces;
    for (uint tile = workgroupIndex(); tile < vksDivideUp(pieces, VKS_TILE); tile += workgroupCount()) {
        uint first = tile * VKS_TILE + gl_LocalInvocationIndex;
        // Every load is clamped rather than skipped, so that they are all in flight together.
        uint rows[VKS_ITEMS], columns[VKS_ITEMS];
        VKS_FOR_ITEMS(i) {
            uint piece = min(first + i * VKS_GROUP_SIZE, pieces - 1);
            uint output_row = piece / row_pieces;
            rows[i] = loadIndex(output_row);
            columns[i] = piece - output_row * row_pieces;
        }
        uvec4 words[VKS_ITEMS];
        VKS_FOR_ITEMS(i) words[i] = loadInput(min(rows[i], gather.input_rows - 1) * row_pieces + columns[i], width);
        uint highest_row = 0;
        VKS_FOR_ITEMS(i) highest_row = max(highest_row, rows[i]);
        // Without a path that stores them all, compilers move each load into the branch of its store.
        if (highest_row < gather.input_rows && tile < pieces / VKS_TILE) {
            VKS_FOR_ITEMS(i) storeOutput(first + i * VKS_GROUP_SIZE, width, words[i]);
        } else {
            VKS_FOR_ITEMS(i) {
                uint piece = first + i * VKS_GROUP_SIZE;
                if (piece < pieces && rows[i] < gather.input_rows) storeOutput(piece, width, words[i]);
            }
        }
    }
}

bool allowsWidth(GatherParams gather, uint width) {
    return gather.row_bytes % (4 * width) == 0 && inputIsAligned(width) && outputIsAligned(width);
}

void main() {
    GatherParams gather = PUSHED(GatherParams);
    if (allowsWidth(gather, 4)) gatherInPieces(gather, 4);
    else if (allowsWidth(gather, 2)) gatherInPieces(gather, 2);
    else gatherInPieces(gather, 1);
}
