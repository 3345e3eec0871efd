// Which keys of a short row each of its sharers holds. Those keys are the sharer's hand.
//
// At first the row is striped over the sharers, so keys with a period can put all the least into a few hands. Then the
// better half of the hands are dealt again to all sharers, which halves each hand. Those deals are shuffled, so that no
// fixed input is a bad case twice. Shuffling the first one too would cost ordinary rows 5 to 14% on an H100.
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
    // Random bits, of which each turn of a deal takes its own.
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

Hands firstHands(Span row, uint table_at) { return Hands(row, 0, 0, table_at + ownRow() * (sharers() / 2)); }

// Follows an item of this sharer back through the deals, to its position in the row.
uint positionOf(Hands hands, uint item) {
    uint holder = sharer();
    [[dont_unroll]] for (uint deal = hands.deals; deal > 0; --deal) {
        // The winners' keys were laid out from the best hand on. In each turn the sharers took the next ones.
        uint byte_shift = 8 * (deal - 1), item_bits = VKS_LOG2(VKS_ITEMS) + 1 - deal;
        uint place = item * sharers() + (holder ^ (hands.shuffle >> (byte_shift + item)) % sharers());
        holder = vksLoad(hands.winners_at + (place >> item_bits)) >> byte_shift & 0xFF;
        item = place & ((1u << item_bits) - 1);
    }
    return holder + item * sharers();
}

// Items past the row's end come after all its keys.
void loadFirstHand(Span row, inout uvec2 keys[VKS_ITEMS]) {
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

uint randomBits() {
    uint hash = (PUSHED(ShortRowParams).seed + 1) * 0x9E3779B1u + workgroupIndex();
    hash = (hash ^ hash >> 16) * 0x85EBCA6Bu;
    hash = (hash ^ hash >> 13) * 0xC2B2AE35u;
    return hasFlag(SAMPLES_POORLY) ? 0 : hash ^ hash >> 16;
}

// Takes the rank of this sharer's least key among those of its row. Needs a barrier before. Ends with one.
void dealAgain(inout Hands hands, uint rank) {
    if (rank < sharers() / 2) {
        uint earlier = hands.deals == 0 ? 0 : vksLoad(hands.winners_at + rank);
        vksStore(hands.winners_at + rank, earlier | sharer() << 8 * hands.deals);
    }
    hands.shuffle = randomBits();
    ++hands.deals;
    barrier();
}
#endif
