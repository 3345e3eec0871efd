#version 450
// The first k of short rows, without sorting them. A row is striped over at least 2k invocations.
// The k-th of their least keys is a limit that at least k keys reach, and seldom many more. Those are ranked by
// comparing each with every other.
#include "candidate.glsl"
#include "io/counts.glsl"

const uint SHARERS = CHUNK_SIZE / VKS_ITEMS;
const uint ROWS = VKS_GROUP_SIZE / SHARERS;
// Only k sharers have keys that reach the limit. Two more entries spread the rows over the banks.
const uint LIST_ENTRIES = CHUNK_SIZE / 2 + 2;

const uint LEAST_AT = 0;
const uint LISTS_AT = LEAST_AT + VKS_GROUP_SIZE * CANDIDATE_WORDS;
const uint LIMITS_AT = LISTS_AT + ROWS * LIST_ENTRIES * CANDIDATE_WORDS;
const uint LENGTHS_AT = LIMITS_AT + ROWS * CANDIDATE_WORDS;
VKS_SHARED_MEMORY(LENGTHS_AT + ROWS)

uint ownRow() { return gl_LocalInvocationIndex / SHARERS; }
uint sharer() { return gl_LocalInvocationIndex % SHARERS; }
uint listEntryAt(uint entry) { return LISTS_AT + (ownRow() * LIST_ENTRIES + entry) * CANDIDATE_WORDS; }

// Items past the row's end come after all its keys.
void loadSortKeys(Span row, inout uvec2 keys[VKS_ITEMS]) {
    VKS_FOR_ITEMS(i) keys[i] = uvec2(0);
    if (row.size == CHUNK_SIZE) {
        VKS_FOR_ITEMS(i) keys[i] = loadInputKey(row.begin + sharer(), i * SHARERS);
    } else if (row.size > 0) {
        VKS_FOR_ITEMS(i) keys[i] = loadKey(row.begin + min(sharer() + i * SHARERS, row.size - 1));
    }
    toSortKeys(keys);
    if (row.size < CHUNK_SIZE) VKS_FOR_ITEMS(i) {
        keys[i] = mix(uvec2(VKS_ALL_ONES), keys[i], bvec2(sharer() + i * SHARERS < row.size));
    }
}

// Holds two barriers.
Candidate findLimit(uvec2 keys[VKS_ITEMS]) {
    Candidate least = Candidate(keys[0], 0);
    VKS_FOR_ITEMS(i) {
        bool is_less = keyLess(keys[i], least.key);
        least = Candidate(mix(least.key, keys[i], bvec2(is_less)), mix(least.position, i * SHARERS, is_less));
    }
    least.position += sharer();
    storeCandidate(LEAST_AT + gl_LocalInvocationIndex * CANDIDATE_WORDS, least);
    barrier();
    uint rank = 0, first_at = LEAST_AT + ownRow() * SHARERS * CANDIDATE_WORDS;
    [[dont_unroll]] for (uint first = 0; first < SHARERS; first += VKS_MIN(SHARERS, 16)) {
        VKS_UNROLL(i, VKS_MIN(SHARERS, 16)) {
            rank += uint(comesBefore(loadCandidate(first_at + (first + i) * CANDIDATE_WORDS), least));
        }
    }
    if (rank == push.range.output_length - 1) {
        storeCandidate(LIMITS_AT + ownRow() * CANDIDATE_WORDS, least);
        vksStore(LENGTHS_AT + ownRow(), 0);
    }
    barrier();
    return loadCandidate(LIMITS_AT + ownRow() * CANDIDATE_WORDS);
}

// Needs a barrier after.
void listCandidates(Span row, uvec2 keys[VKS_ITEMS], Candidate limit) {
    uint items = 0;
    VKS_FOR_ITEMS(i) items |= uint(!comesBefore(limit, Candidate(keys[i], sharer() + i * SHARERS))) << i;
    items &= (1u << (row.size + SHARERS - 1 - sharer()) / SHARERS) - 1;
    if (items == 0) return;
    // Registers have no index, so the few keys are loaded again.
    for (uint entry = vksAtomicAdd(LENGTHS_AT + ownRow(), bitCount(items)); items != 0; items &= items - 1) {
        uint position = sharer() + findLSB(items) * SHARERS;
        storeCandidate(listEntryAt(entry++), Candidate(sortKey(loadKey(row.begin + position)), position));
    }
}

void main() {
    uint number = workgroupIndex() * ROWS + ownRow(), k = push.range.output_length;
    Span row = chunkSpan(number);
    uvec2 keys[VKS_ITEMS];
    loadSortKeys(row, keys);
    listCandidates(row, keys, findLimit(keys));
    barrier();
    uint listed = vksLoad(LENGTHS_AT + ownRow());
    [[dont_unroll]] for (uint entry = sharer(); entry < listed; entry += SHARERS) {
        Candidate own = loadCandidate(listEntryAt(entry));
        uint rank = 0;
        for (uint other = 0; other < listed; ++other) rank += uint(comesBefore(loadCandidate(listEntryAt(other)), own));
        if (rank < k) copyElement(row.begin, own.position, number * k + rank);
    }
}
