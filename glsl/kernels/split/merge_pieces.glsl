// Merges the sorted pieces of a bucket that is longer than FINISH_TILE. Random samples make these buckets rare, and
// seldom longer than two pieces. The pieces are in the output, so the module defines COHERENT_OUTPUT.
//
// Each pass doubles the pieces' width, and moves every key between the output and the merge room, to the place that a
// binary search in the neighbouring piece gives it.
#ifndef SPLIT_MERGE_PIECES_GLSL
#define SPLIT_MERGE_PIECES_GLSL
#include "io/merge_room.glsl"
#include "io/split_records.glsl"

// One invocation moves several keys at a time, so that their searches wait for memory together.
// A literal would unroll the loops in the SPIR-V, and SwiftShader needs exponential time for so many branches in a row.
const uint KEYS_AT_ONCE = VKS_MIN(VKS_ITEMS, 4);

uvec2 readKey(bool from_output, uint index) { return from_output ? loadOutputKey(index, 0) : loadSpareKey(index, 0); }

void moveElement(bool from_output, uint from, uint to, uvec2 key) {
    if (from_output) {
        storeSpareKey(to, 0, key);
        if (VALUE_WORDS > 0) storeSpareValue(to, 0, loadOutputValue(from, 0));
    } else {
        storeKey(to, key);
        if (VALUE_WORDS > 0) storeValue(to, loadSpareValue(from, 0));
    }
}

// The number of the piece that holds `position` in this pass.
uint pieceAt(uint position, uint pass) { return position / FINISH_TILE >> pass; }

// The piece that the one at `position` merges with, within the bucket.
Span otherPiece(Span bucket, uint position, uint pass) {
    uint width = FINISH_TILE << pass, begin = min((pieceAt(position, pass) ^ 1) * width, bucket.size);
    return Span(begin, min(bucket.size - begin, width));
}

void mergeKeys(bool from_output, Span bucket, uint first, uint end, uint pass) {
    uvec2 keys[KEYS_AT_ONCE];
    uint positions[KEYS_AT_ONCE], ranks[KEYS_AT_ONCE];
    uint longest = 0;
    VKS_UNROLL(i, KEYS_AT_ONCE) {
        positions[i] = min(first + i * VKS_GROUP_SIZE, end - 1);
        keys[i] = readKey(from_output, bucket.begin + positions[i]);
        ranks[i] = 0;
        longest = max(longest, otherPiece(bucket, positions[i], pass).size);
    }
    for (uint step = 1u << vksBitWidth(longest) >> 1; step > 0; step /= 2) {
        uvec2 probed[KEYS_AT_ONCE];
        VKS_UNROLL(i, KEYS_AT_ONCE) {
            uint probe = otherPiece(bucket, positions[i], pass).begin + ranks[i] + step - 1;
            probed[i] = readKey(from_output, bucket.begin + min(probe, bucket.size - 1));
        }
        VKS_UNROLL(i, KEYS_AT_ONCE) {
            Span other = otherPiece(bucket, positions[i], pass);
            uvec2 key = sortKey(keys[i]), rival = sortKey(probed[i]);
            bool goes_before = other.begin < positions[i] ? !keyLess(key, rival) : keyLess(rival, key);
            if (goes_before && ranks[i] + step <= other.size) ranks[i] += step;
        }
    }
    VKS_UNROLL(i, KEYS_AT_ONCE) if (first + i * VKS_GROUP_SIZE < end) {
        uint target = positions[i] - pieceAt(positions[i], pass) % 2 * (FINISH_TILE << pass) + ranks[i];
        moveElement(from_output, bucket.begin + positions[i], bucket.begin + target, keys[i]);
    }
}

// Runs those of the passes from `first_pass` to before `end_pass` that the bucket needs, on a `part` of it.
void mergePieces(Span bucket, Span part, uint first_pass, uint end_pass) {
    trace(TRACE_MERGE);
    // An even number, so that the result is in the output. The last may have nothing to merge, and only copy.
    uint passes = (vksBitWidth((bucket.size - 1) / FINISH_TILE) + 1) & ~1u;
    uint end = part.begin + part.size;
    for (uint pass = first_pass; pass < min(end_pass, passes); ++pass) {
        memoryBarrierBuffer();
        barrier();
        uint first = part.begin + gl_LocalInvocationIndex;
        for (; first < end; first += VKS_GROUP_SIZE * KEYS_AT_ONCE) {
            mergeKeys(pass % 2 == 0, bucket, first, end, pass);
        }
    }
}
#endif
