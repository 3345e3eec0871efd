#version 450
// The first k of short rows, without sorting them. A row is striped over at least 2k invocations.
// The k-th of their least keys is a limit that at least k keys reach, and seldom many more. Those are ranked by
// comparing each with every other.
#include "candidate.glsl"
#include "io/counts.glsl"

// Without a CHUNK_SIZE, the sharers of a row are pushed.
const uint FEWEST_SHARERS = CHUNK_SIZE != 0 ? CHUNK_SIZE / VKS_ITEMS : FEWEST_PUSHED_SHARERS;
const uint MOST_ROWS = VKS_GROUP_SIZE / FEWEST_SHARERS;

const uint LEAST_AT = 0;
const uint LISTS_AT = LEAST_AT + VKS_GROUP_SIZE * CANDIDATE_WORDS;
const uint LIMITS_AT = LISTS_AT + 2 * (VKS_GROUP_SIZE + MOST_ROWS) * CANDIDATE_WORDS;
const uint LENGTHS_AT = LIMITS_AT + MOST_ROWS * CANDIDATE_WORDS;
VKS_SHARED_MEMORY(LENGTHS_AT + MOST_ROWS)

uint sharers() { return CHUNK_SIZE != 0 ? FEWEST_SHARERS : 1u << PUSHED(ShortRowParams).sharer_bits; }
// A short list leaves room for more workgroups. Two more entries spread the rows over the banks.
uint listEntries() { return 2 * sharers() + 2; }
uint ownRow() { return gl_LocalInvocationIndex / sharers(); }
uint sharer() { return gl_LocalInvocationIndex % sharers(); }
uint listEntryAt(uint entry) { return LISTS_AT + (ownRow() * listEntries() + entry) * CANDIDATE_WORDS; }

// Items past the row's end come after all its keys.
void loadSortKeys(Span row, inout uvec2 keys[VKS_ITEMS]) {
    VKS_FOR_ITEMS(i) keys[i] = uvec2(0);
    if (row.size == sharers() * VKS_ITEMS) {
        VKS_FOR_ITEMS(i) keys[i] = loadInputKey(row.begin + sharer(), i * sharers());
    } else if (row.size > 0) {
        VKS_FOR_ITEMS(i) keys[i] = loadKey(row.begin + min(sharer() + i * sharers(), row.size - 1));
    }
    toSortKeys(keys);
    if (row.size < sharers() * VKS_ITEMS) VKS_FOR_ITEMS(i) {
        keys[i] = mix(uvec2(VKS_ALL_ONES), keys[i], bvec2(sharer() + i * sharers() < row.size));
    }
}

// Holds two barriers.
Candidate findLimit(uvec2 keys[VKS_ITEMS]) {
    Candidate least = Candidate(keys[0], 0);
    VKS_FOR_ITEMS(i) {
        bool is_less = keyLess(keys[i], least.key);
        least = Candidate(mix(least.key, keys[i], bvec2(is_less)), mix(least.position, i * sharers(), is_less));
    }
    least.position += sharer();
    storeCandidate(LEAST_AT + gl_LocalInvocationIndex * CANDIDATE_WORDS, least);
    barrier();
    const uint AT_ONCE = VKS_MIN(FEWEST_SHARERS, 16);
    uint rank = 0, first_at = LEAST_AT + ownRow() * sharers() * CANDIDATE_WORDS;
    [[dont_unroll]] for (uint first = 0; first < sharers(); first += AT_ONCE) {
        VKS_UNROLL(i, AT_ONCE) {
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

// A bit for each item whose key is no greater than the limit's.
uint itemsUpTo(Span row, uvec2 keys[VKS_ITEMS], Candidate limit) {
    uint items = 0;
    VKS_FOR_ITEMS(i) items = mix(items | 1u << i, items, keyLess(limit.key, keys[i]));
    return items & (1u << (row.size + sharers() - 1 - sharer()) / sharers()) - 1;
}

// Registers have no index, so the few keys are loaded again.
Candidate candidateAt(Span row, uint position) { return Candidate(sortKey(loadKey(row.begin + position)), position); }

// Returns the items that reach the limit. Needs a barrier after.
uint listCandidates(Span row, uint items, Candidate limit) {
    for (uint left = items; left != 0; left &= left - 1) {
        Candidate candidate = candidateAt(row, sharer() + findLSB(left) * sharers());
        if (comesBefore(limit, candidate)) {
            items ^= left & -left;
            continue;
        }
        uint entry = vksAtomicAdd(LENGTHS_AT + ownRow(), 1);
        if (entry < listEntries()) storeCandidate(listEntryAt(entry), candidate);
    }
    return items;
}

// For a row that overflows its list, which takes small keys at a stride of its sharers.
void copyUnlisted(Span row, uint items, uint first_output) {
    for (; items != 0; items &= items - 1) {
        Candidate own = candidateAt(row, sharer() + findLSB(items) * sharers());
        uint rank = 0, k = push.range.output_length;
        [[dont_unroll]] for (uint other = 0; other < row.size && rank < k; ++other) {
            rank += uint(comesBefore(candidateAt(row, other), own));
        }
        if (rank < k) copyElement(row.begin, own.position, first_output + rank);
    }
}

void main() {
    uint number = workgroupIndex() * (VKS_GROUP_SIZE / sharers()) + ownRow(), k = push.range.output_length;
    Span row = chunkSpan(number);
    uvec2 keys[VKS_ITEMS];
    loadSortKeys(row, keys);
    Candidate limit = findLimit(keys);
    uint items = listCandidates(row, itemsUpTo(row, keys, limit), limit);
    barrier();
    uint listed = vksLoad(LENGTHS_AT + ownRow());
    if (listed > listEntries()) {
        copyUnlisted(row, items, number * k);
        return;
    }
    [[dont_unroll]] for (uint entry = sharer(); entry < listed; entry += sharers()) {
        Candidate own = loadCandidate(listEntryAt(entry));
        uint rank = rankAmong(listEntryAt(0), listed, own);
        if (rank < k) copyElement(row.begin, own.position, number * k + rank);
    }
}
