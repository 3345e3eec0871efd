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

// The piece that the one at `position` merges with, within the bucket.
Span otherPiece(Span bucket, uint position, uint width) {
    uint begin = min((position & ~(width - 1)) ^ width, bucket.size);
    return Span(begin, min(bucket.size - begin, width));
}

void mergeKeys(bool from_output, Span bucket, uint first, uint end, uint width) {
    uvec2 keys[KEYS_AT_ONCE];
    uint positions[KEYS_AT_ONCE], ranks[KEYS_AT_ONCE];
    uint longest = 0;
    VKS_UNROLL(i, KEYS_AT_ONCE) {
        positions[i] = min(first + i * VKS_GROUP_SIZE, end - 1);
        keys[i] = readKey(from_output, bucket.begin + positions[i]);
        ranks[i] = 0;
        longest = max(longest, otherPiece(bucket, positions[i], width).size);
    }
    for (uint step = 1u << vksBitWidth(longest) >> 1; step > 0; step /= 2) {
        uvec2 probed[KEYS_AT_ONCE];
        VKS_UNROLL(i, KEYS_AT_ONCE) {
            uint probe = otherPiece(bucket, positions[i], width).begin + ranks[i] + step - 1;
            probed[i] = readKey(from_output, bucket.begin + min(probe, bucket.size - 1));
        }
        VKS_UNROLL(i, KEYS_AT_ONCE) {
            Span other = otherPiece(bucket, positions[i], width);
            uvec2 key = sortKey(keys[i]), rival = sortKey(probed[i]);
            bool goes_before = other.begin < positions[i] ? !keyLess(key, rival) : keyLess(rival, key);
            if (goes_before && ranks[i] + step <= other.size) ranks[i] += step;
        }
    }
    VKS_UNROLL(i, KEYS_AT_ONCE) if (first + i * VKS_GROUP_SIZE < end) {
        uint target = (positions[i] & ~width) + ranks[i];
        moveElement(from_output, bucket.begin + positions[i], bucket.begin + target, keys[i]);
    }
}

// Runs those of the passes from `first_pass` to before `end_pass` that the bucket needs, on a part of it.
void mergePieces(MergeEntry entry, uint first_pass, uint end_pass) {
    trace(TRACE_MERGE);
    // An even number, so that the result is in the output. The last may have nothing to merge, and only copy.
    uint passes = (vksBitWidth((entry.bucket.size - 1) / FINISH_TILE) + 1) & ~1u;
    uint end = entry.part.begin + entry.part.size;
    for (uint pass = first_pass; pass < min(end_pass, passes); ++pass) {
        memoryBarrierBuffer();
        barrier();
        uint first = entry.part.begin + gl_LocalInvocationIndex;
        for (; first < end; first += VKS_GROUP_SIZE * KEYS_AT_ONCE) {
            mergeKeys(pass % 2 == 0, entry.bucket, first, end, FINISH_TILE << pass);
        }
    }
}
#endif
