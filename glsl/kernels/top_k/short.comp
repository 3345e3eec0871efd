#version 450
// The first k of short rows, without sorting them. A row is dealt to at least 2k invocations, its sharers.
// The k-th of their least keys is a limit that at least k keys reach, and seldom many more. Those are ranked by
// comparing each with every other.
//
// Only k hands can hold keys that reach the limit. So if those overflow their list, the better half of the hands are
// dealt again. Hands of two keys cannot overflow it, which bounds the work for any keys.
#include "hands.glsl"
#include "io/counts.glsl"
#include "io/work.glsl"

const uint MOST_ROWS = VKS_GROUP_SIZE / FEWEST_SHARERS;

const uint LEAST_AT = 0;
const uint LISTS_AT = LEAST_AT + VKS_GROUP_SIZE * CANDIDATE_WORDS;
const uint LIMITS_AT = LISTS_AT + (VKS_GROUP_SIZE + VKS_GROUP_SIZE / 2 + MOST_ROWS) * CANDIDATE_WORDS;
const uint LENGTHS_AT = LIMITS_AT + MOST_ROWS * CANDIDATE_WORDS;
const uint WINNERS_AT = LENGTHS_AT + MOST_ROWS;
// How many more deals the lists of this workgroup have asked for.
const uint DEALS_AT = WINNERS_AT + WINNER_WORDS;
VKS_SHARED_MEMORY(DEALS_AT + 1)

// Ranking a longer list would cost more than another deal. The odd entry spreads the rows over the banks.
uint listEntries() { return sharers() + sharers() / 2 + 1; }
uint listEntryAt(uint entry) { return LISTS_AT + (ownRow() * listEntries() + entry) * CANDIDATE_WORDS; }

// Registers have no index, so a key that is chosen at run time is loaded again.
Candidate candidateAt(Span row, uint position) { return Candidate(sortKey(loadKey(row.begin + position)), position); }

Candidate leastOfFirstHand(uvec2 keys[VKS_ITEMS]) {
    Candidate least = Candidate(keys[0], 0);
    VKS_FOR_ITEMS(i) {
        bool is_less = keyLess(keys[i], least.key);
        least = Candidate(mix(least.key, keys[i], bvec2(is_less)), mix(least.position, i * sharers(), is_less));
    }
    least.position += sharer();
    return least;
}

// Also gives a bit for each item that lies within the row.
Candidate leastOfLaterHand(Hands hands, out uint items) {
    Candidate least = Candidate(uvec2(VKS_ALL_ONES), VKS_ALL_ONES);
    items = 0;
    [[dont_unroll]] for (uint item = 0; item < handSize(hands); ++item) {
        Candidate candidate = Candidate(uvec2(VKS_ALL_ONES), positionOf(hands, item));
        if (candidate.position < hands.row.size) {
            candidate = candidateAt(hands.row, candidate.position);
            items |= 1u << item;
        }
        if (comesBefore(candidate, least)) least = candidate;
    }
    return least;
}

// Also gives the rank of this sharer's least key, and empties the list. Holds two barriers.
Candidate findLimit(Candidate least, out uint rank) {
    storeCandidate(LEAST_AT + gl_LocalInvocationIndex * CANDIDATE_WORDS, least);
    barrier();
    const uint AT_ONCE = VKS_MIN(FEWEST_SHARERS, 16);
    uint first_at = LEAST_AT + ownRow() * sharers() * CANDIDATE_WORDS;
    rank = 0;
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

// A bit for each item of the first hand that lies within the row, and whose key is no greater than the limit's.
uint itemsUpTo(Span row, uvec2 keys[VKS_ITEMS], Candidate limit) {
    uint items = 0;
    VKS_FOR_ITEMS(i) items = mix(items | 1u << i, items, keyLess(limit.key, keys[i]));
    return items & (1u << (row.size + sharers() - 1 - sharer()) / sharers()) - 1;
}

// Lists those of the `items` that reach the limit, or asks for another deal. Ends with a barrier.
void listCandidates(Hands hands, uint items, Candidate limit) {
    for (; items != 0; items &= items - 1) {
        Candidate candidate = candidateAt(hands.row, positionOf(hands, findLSB(items)));
        if (comesBefore(limit, candidate)) continue;
        uint entry = vksAtomicAdd(LENGTHS_AT + ownRow(), 1);
        if (entry >= listEntries()) {
            vksAtomicMax(DEALS_AT, hands.deals + 1);
            break;
        }
        storeCandidate(listEntryAt(entry), candidate);
    }
    barrier();
}

void copyInOrder(Span row, uint first_output) {
    uint listed = vksLoad(LENGTHS_AT + ownRow());
    [[dont_unroll]] for (uint entry = sharer(); entry < listed; entry += sharers()) {
        Candidate own = loadCandidate(listEntryAt(entry));
        uint rank = rankAmong(listEntryAt(0), listed, own);
        if (rank < push.range.output_length) copyElement(row.begin, own.position, first_output + rank);
    }
}

void main() {
    uint number = workgroupIndex() * (VKS_GROUP_SIZE / sharers()) + ownRow(), rank;
    Hands hands = firstHands(chunkSpan(number), WINNERS_AT);
    if (gl_LocalInvocationIndex == 0) vksStore(DEALS_AT, 0);
    uvec2 keys[VKS_ITEMS];
    loadFirstHand(hands.row, keys);
    Candidate limit = findLimit(leastOfFirstHand(keys), rank);
    listCandidates(hands, itemsUpTo(hands.row, keys, limit), limit);
    [[dont_unroll]] while (vksLoad(DEALS_AT) > hands.deals) {
        trace(TRACE_FIRST_DEAL << hands.deals);
        dealAgain(hands, rank);
        uint items;
        limit = findLimit(leastOfLaterHand(hands, items), rank);
        listCandidates(hands, items, limit);
    }
    copyInOrder(hands.row, number * push.range.output_length);
}
