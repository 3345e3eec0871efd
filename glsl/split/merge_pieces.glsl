// Merges the sorted pieces of an oversized bucket in one workgroup. Random samples make these buckets rare, and
// seldom longer than two pieces. The pieces are in the output, which must be coherent.

// The second buffer: a part of the input bindings that no other workgroup reads.
ELEMENT_BINDING(coherent, spare_keys, BINDING_KEYS_IN, KEY_WORDS)
ELEMENT_BINDING(coherent, spare_values, BINDING_VALUES_IN, VALUE_WORDS)

// One invocation moves several keys at a time, so that their searches wait for memory together.
// A literal would unroll the loops in the SPIR-V, and SwiftShader needs exponential time for so many branches in a row.
const uint KEYS_AT_ONCE = ITEMS < 4 ? ITEMS : 4;
#define FOR_KEYS_AT_ONCE(i) [[unroll]] for (uint i = 0; i < KEYS_AT_ONCE; ++i)

// From an index in the output to the same one in the second buffer.
uint spare_offset;
bool reads_output;

uvec2 readKey(uint index) { return reads_output ? load_keys_out(index, 0) : load_spare_keys(index, spare_offset); }

void moveElement(uint from, uint to, uvec2 key) {
    if (reads_output) {
        STORE_ELEMENT(spare_keys, BINDING_KEYS_IN, KEY_WORDS, to, spare_offset, key);
        if (VALUE_WORDS == 0) return;
        uvec2 value = load_values_out(from, 0);
        STORE_ELEMENT(spare_values, BINDING_VALUES_IN, VALUE_WORDS, to, spare_offset, value);
    } else {
        storeKey(to, key);
        if (VALUE_WORDS > 0) storeValue(to, load_spare_values(from, spare_offset));
    }
}

// The piece that the one at `position` merges with, within the bucket.
Span otherPiece(Span bucket, uint position, uint width) {
    uint begin = min((position & ~(width - 1)) ^ width, bucket.size);
    return Span(begin, min(bucket.size - begin, width));
}

void mergeFrom(uint first, Span bucket, uint width) {
    uvec2 keys[KEYS_AT_ONCE];
    uint positions[KEYS_AT_ONCE];
    uint ranks[KEYS_AT_ONCE];
    uint longest = 0;
    FOR_KEYS_AT_ONCE(i) {
        positions[i] = min(first + i * GROUP_SIZE, bucket.size - 1);
        keys[i] = readKey(bucket.begin + positions[i]);
        ranks[i] = 0;
        longest = max(longest, otherPiece(bucket, positions[i], width).size);
    }
    for (uint step = 1u << bitWidth(longest) >> 1; step > 0; step /= 2) {
        uvec2 probed[KEYS_AT_ONCE];
        FOR_KEYS_AT_ONCE(i) {
            uint probe = otherPiece(bucket, positions[i], width).begin + ranks[i] + step - 1;
            probed[i] = readKey(bucket.begin + min(probe, bucket.size - 1));
        }
        FOR_KEYS_AT_ONCE(i) {
            Span other = otherPiece(bucket, positions[i], width);
            uvec2 key = sortKey(keys[i]);
            uvec2 rival = sortKey(probed[i]);
            bool goes_before = other.begin < positions[i] ? !keyLess(key, rival) : keyLess(rival, key);
            if (goes_before && ranks[i] + step <= other.size) ranks[i] += step;
        }
    }
    FOR_KEYS_AT_ONCE(i) if (first + i * GROUP_SIZE < bucket.size) {
        moveElement(bucket.begin + positions[i], bucket.begin + (positions[i] & ~width) + ranks[i], keys[i]);
    }
}

void mergePieces(Span bucket, uint piece_length, uint offset_to_spare) {
    trace(TRACE_MERGE);
    spare_offset = offset_to_spare;
    reads_output = true;
    // A last pass with nothing to merge copies the result back.
    for (uint width = piece_length; width < bucket.size || !reads_output; width *= 2) {
        memoryBarrierBuffer();
        barrier();
        for (uint first = gl_LocalInvocationIndex; first < bucket.size; first += GROUP_SIZE * KEYS_AT_ONCE) {
            mergeFrom(first, bucket, width);
        }
        reads_output = !reads_output;
    }
}
