#version 450
// Copies the first k keys of one slice of a row to the output: in input order, or with ORDERS_OUTPUT sorted.
// A sample gives a limit, one read lists the keys that reach it, and the first k of those are selected in registers.
// If too few reach it, the limit is lifted. If too many do, the k-th of a tile of them is the next limit.
#include "io/counts.glsl"
#include "io/selected_counts.glsl"
#include "io/work.glsl"
#include "lib/select.glsl"
#include "sample.glsl"
#include "sieve.glsl"

const uint TILE_AT = 0;
const uint SELECT_AT = TILE_AT + VKS_TILE_WORDS;
const uint LIMIT_AT = SELECT_AT + VKS_SELECT_WORDS;
VKS_SHARED_MEMORY(LIMIT_AT + CANDIDATE_WORDS)

// Which of an invocation's blocked items are among the first.
struct Choice {
    uint items;
    // How many of those earlier invocations have.
    uint before;
};

// Has the cache fetch the start of the slice, while memory would otherwise be idle.
uvec2 touchFirstKeys(Slice slice) {
    const uint FETCHED_KEYS = 4 * VECTOR_KEYS;
    uvec2 positions = min((vksInvocation() + uvec2(0, VKS_GROUP_SIZE)) * FETCHED_KEYS, slice.span.size - 1);
    return uvec2(loadKey(slice.span.begin + positions.x).x, loadKey(slice.span.begin + positions.y).x);
}

// Chooses the first `wanted` of `listed` positions, and leaves the last of those at LIMIT_AT.
// Needs a barrier before, and after.
Choice chooseFirst(VksTile tile, Slice slice, uint positions[VKS_ITEMS], uint listed, uint wanted, bool is_sample) {
    uint held = clamp(int(listed - vksInvocation() * VKS_ITEMS), 0, int(VKS_ITEMS));
    uvec2 keys[VKS_ITEMS];
    VKS_FOR_ITEMS(i) keys[i] = uvec2(0);
    if (held > 0) {
        VKS_FOR_ITEMS(i) keys[i] = loadKey(slice.span.begin + mix(positions[0], positions[i], i < held));
        toSortKeys(keys);
    }
    uvec2 touched = is_sample ? touchFirstKeys(slice) : uvec2(0);
    VksSelection selection = VksSelection(0, (1u << held) - 1, wanted);
    [[dont_unroll]] for (uint word = SORT_WORDS; word > 0; --word) {
        uint words[VKS_ITEMS];
        VKS_FOR_ITEMS(i) words[i] = WIDE_KEYS && word == 2 ? keys[i].y : keys[i].x;
        vksNarrowSelection(SELECT_AT, words, selection);
    }

    // The open items have equal keys, so the earliest win.
    uint counts = bitCount(selection.open) << 16 | bitCount(selection.chosen);
    counts = vksExclusiveAdd(vksOtherScanAt(tile), counts, VKS_GROUP_SIZE);
    uint ties = counts >> 16;
    Choice choice = Choice(selection.chosen, (counts & 0xFFFF) + min(ties, selection.wanted));
    if (selection.open != 0) VKS_FOR_ITEMS(i) if ((selection.open >> i & 1) != 0 && ties < selection.wanted) {
        choice.items |= 1u << i;
        if (++ties == selection.wanted) storeCandidate(LIMIT_AT, Candidate(keys[i], positions[i]));
    }
    // Nothing reads this, but without a use the loads would be dropped.
    vksStore(SELECT_AT + vksInvocation(), touched.x ^ touched.y);
    return choice;
}

// Leaves the positions of the slice's first k keys in the cells. Ends with a barrier.
void listFirst(VksTile tile, Slice slice, uint k) {
    const uint ANY_POSITION = 1u << 31;
    bool fits = slice.span.size <= VKS_TILE;
    bool is_sample = !fits;
    Candidate limit = Candidate(uvec2(VKS_ALL_ONES), ANY_POSITION);
    uint positions[VKS_ITEMS];
    Choice choice;
    [[dont_unroll]] for (;; is_sample = false) {
        uint passing = slice.span.size, listed = passing, wanted = k;
        if (is_sample) {
            uvec2 drawn = listSample(tile, slice, k, PUSHED(FilterParams).seed);
            listed = drawn.x;
            wanted = drawn.y;
        } else if (!fits) {
            uvec2 found = listPassingKeys(TILE_AT, slice, limit);
            passing = found.x;
            listed = found.y;
        }
        barrier();
        if (passing < k) {
            trace(TRACE_LIMIT_LIFTED);
            limit = Candidate(uvec2(VKS_ALL_ONES), ANY_POSITION);
            continue;
        }
        VKS_FOR_ITEMS(i) positions[i] = vksInvocation() * VKS_ITEMS + i;
        if (!fits) vksReadBlocked(tile, positions);
        choice = chooseFirst(tile, slice, positions, listed, wanted, is_sample);
        if (passing == listed) break;
        if (!is_sample) trace(TRACE_LIMIT_LOWERED);
        barrier();
        limit = loadCandidate(LIMIT_AT);
    }
    if (choice.items != 0) VKS_FOR_ITEMS(i) if ((choice.items >> i & 1) != 0) {
        vksStore(vksCell(tile, choice.before++), positions[i]);
    }
    barrier();
}

// Ranks each of the few listed keys against all others.
void copyInOrder(VksTile tile, Slice slice, uint listed, uint first_output) {
    Candidate own;
    if (vksInvocation() < listed) {
        own = candidateAt(slice, vksLoad(vksCell(tile, vksInvocation())));
        storeCandidate(SELECT_AT + vksInvocation() * CANDIDATE_WORDS, own);
    }
    barrier();
    if (vksInvocation() >= listed) return;
    copyElement(slice.span.begin, own.position, first_output + rankAmong(SELECT_AT, listed, own));
}

// All loads come before the first store, so that they wait for memory together.
void copyListed(VksTile tile, Slice slice, uint listed, uint first_position, uint first_output) {
    if (vksInvocation() >= listed) return;
    Element elements[VKS_ITEMS];
    VKS_FOR_ITEMS(i) {
        uint position = vksLoad(vksCell(tile, min(vksInvocation() + i * VKS_GROUP_SIZE, listed - 1)));
        elements[i] = loadFromRow(slice.span.begin - first_position, first_position + position);
    }
    VKS_FOR_ITEMS(i) if (vksInvocation() + i * VKS_GROUP_SIZE < listed) {
        storeToOutput(first_output + vksInvocation() + i * VKS_GROUP_SIZE, elements[i]);
    }
}

void main() {
    uint slices = PUSHED(FilterParams).slices, k = push.range.output_length;
    uint number = workgroupIndex() / slices, part = workgroupIndex() % slices;
    Span row = chunkSpan(number);
    // Only a row's last slice may have fewer than k keys, so the output has no gaps.
    uint slice_length = max(vksDivideUp(row.size, slices), VKS_TILE), first = part * slice_length;
    if (number < push.range.chunks && part == 0 && vksInvocation() == 0 && !hasFlag(ORDERS_OUTPUT)) {
        storeSelectedCount(number, row.size / slice_length * k + min(row.size % slice_length, k));
    }
    if (first >= row.size) return;

    Slice slice = sliceOf(Span(row.begin + first, min(row.size - first, slice_length)));
    VksTile tile = vksPaddedTile(TILE_AT, VKS_TILE);
    uint wanted = min(k, slice.span.size);
    listFirst(tile, slice, wanted);
    if (hasFlag(ORDERS_OUTPUT)) copyInOrder(tile, slice, wanted, number * k);
    else copyListed(tile, slice, wanted, first, workgroupIndex() * k);
}
