// Which keys of a short row each of its sharers holds. Those keys are the sharer's hand.
//
// At first a hand has one key of each block of sharers() keys. Each block is shuffled at random, so that no fixed input
// puts its least keys into a few hands. If that happens all the same, the better half of the hands are dealt again to
// all sharers. Each such deal halves the hands.
#ifndef TOP_K_HANDS_GLSL
#define TOP_K_HANDS_GLSL
#include "candidate.glsl"

// Without a CHUNK_SIZE, the sharers of a row are pushed.
const uint FEWEST_SHARERS = CHUNK_SIZE != 0 ? VKS_MAX(CHUNK_SIZE / VKS_ITEMS, 2) : FEWEST_PUSHED_SHARERS;

// The table of winners has a word for each rank in the better half of a row's hands. Byte n of that word names the
// sharer whose hand had this rank before deal n + 1. A row has at most 256 sharers, and is dealt again at most 4 times.
const uint WINNER_WORDS = VKS_GROUP_SIZE / 2;

struct Hands {
    Span row;
    // Random bits, of which each block takes its own.
    uint shuffle;
    // How often the row has been dealt again.
    uint deals;
    // The row's part of the table of winners.
    uint winners_at;
};

uint sharers() { return CHUNK_SIZE != 0 ? FEWEST_SHARERS : 1u << PUSHED(ShortRowParams).sharer_bits; }
uint ownRow() { return gl_LocalInvocationIndex / sharers(); }
uint sharer() { return gl_LocalInvocationIndex % sharers(); }
uint handSize(Hands hands) { return VKS_ITEMS >> hands.deals; }

Hands firstHands(Span row, uint table_at) {
    uint hash = (PUSHED(ShortRowParams).seed + 1) * 0x9E3779B1u + workgroupIndex();
    hash = (hash ^ hash >> 16) * 0x85EBCA6Bu;
    hash = (hash ^ hash >> 13) * 0xC2B2AE35u;
    return Hands(row, hasFlag(SAMPLES_POORLY) ? 0 : hash ^ hash >> 16, 0, table_at + ownRow() * (sharers() / 2));
}

// Where in its block the first hand of `holder` has this item.
uint placeInBlock(Hands hands, uint holder, uint item) { return holder ^ hands.shuffle >> item & sharers() - 1; }

// Follows an item of this sharer back through the deals, to its position in the row.
uint positionOf(Hands hands, uint item) {
    uint holder = sharer();
    [[dont_unroll]] for (uint deal = hands.deals; deal > 0; --deal) {
        // The winners' keys were laid out from the best hand on, and the sharers took them in turn.
        // Each hand started at another item, or the least keys of a rising row would meet in a few hands.
        uint turn = item * sharers() + holder, item_bits = VKS_LOG2(VKS_ITEMS) + 1 - deal, rank = turn >> item_bits;
        holder = vksLoad(hands.winners_at + rank) >> 8 * (deal - 1) & 0xFF;
        item = turn + rank & (1u << item_bits) - 1;
    }
    return item * sharers() + placeInBlock(hands, holder, item);
}

// Items past the row's end come after all its keys.
void loadFirstHand(Hands hands, inout uvec2 keys[VKS_ITEMS]) {
    Span row = hands.row;
    VKS_FOR_ITEMS(i) keys[i] = uvec2(0);
    if (row.size == sharers() * VKS_ITEMS) {
        VKS_FOR_ITEMS(i) keys[i] = loadInputKey(row.begin + placeInBlock(hands, sharer(), i), i * sharers());
    } else if (row.size > 0) {
        VKS_FOR_ITEMS(i) keys[i] = loadKey(row.begin + min(positionOf(hands, i), row.size - 1));
    }
    toSortKeys(keys);
    if (row.size < sharers() * VKS_ITEMS) VKS_FOR_ITEMS(i) {
        keys[i] = mix(uvec2(VKS_ALL_ONES), keys[i], bvec2(positionOf(hands, i) < row.size));
    }
}

// Registers have no index, so an item that is chosen at run time is loaded again.
Candidate candidateInHand(Hands hands, uint item) {
    Candidate candidate = Candidate(uvec2(VKS_ALL_ONES), positionOf(hands, item));
    if (candidate.position < hands.row.size) candidate.key = sortKey(loadKey(hands.row.begin + candidate.position));
    return candidate;
}

// Takes the rank of this sharer's least key among those of its row. Needs a barrier before. Ends with one.
void dealAgain(inout Hands hands, uint rank) {
    if (rank < sharers() / 2) {
        uint earlier = hands.deals == 0 ? 0 : vksLoad(hands.winners_at + rank);
        vksStore(hands.winners_at + rank, earlier | sharer() << 8 * hands.deals);
    }
    ++hands.deals;
    barrier();
}
#endif
