#version 450
// Writes the offsets of some consecutive segments: for each, the number of sorted keys in earlier segments.
//
// Work is divided by segments, not by keys, so neither a gap of empty segments nor a run of equal keys makes a loop
// long. The workgroup brackets its keys. If they are few it reads them all, and otherwise it searches among them.
#include "io/counts.glsl"
#include "io/step_words.glsl"
#include "lib/tile_scan.glsl"

// A round of bracketing probes this many keys for each end. More would cost more traffic than they save time.
const uint PROBES = 16;
// Enough to bring 2^32 keys within SLACK.
const uint ROUNDS = 6;
// Each end of a bracket may hold this many keys of other workgroups.
const uint SLACK = 256;
// A workgroup reads its tiles one after another, while the others may have nothing to do. So within these bounds it
// reads no more than one part in CROWDED_SHARE of all keys, and otherwise searches.
const uint FEWEST_KEYS_TO_SEARCH = 8 * VKS_TILE;
const uint MOST_KEYS_TO_READ = 32 * VKS_TILE;
const uint CROWDED_SHARE = 128;
// A search costs about as much as reading this many keys.
const uint KEYS_PER_SEARCH = 96;

const uint VOTES_AT = VKS_TILE_WORDS;
VKS_SHARED_MEMORY(VOTES_AT + 2 * ROUNDS)

// Keys past the last segment all get the number after it.
uint segmentOfKey(uint position) {
    OffsetParams params = PUSHED(OffsetParams);
    uvec2 key = KEY_WORDS == 2 ? loadInput(position, 2).xy : uvec2(loadInput(position), 0);
    return min(vksBitsFrom(key, params.shift, KEY_WORDS == 2) & params.mask, params.segments);
}

// Keys that include the offsets of `segments`, and lie within `count` even if they are not sorted.
// Needs the votes cleared, and a barrier before.
Span bracket(Span segments, uint count) {
    uint end_number = vksInvocation() / PROBES;
    uint target = segments.begin + end_number * (segments.size - 1);
    // Each of the two ends lies from its `low` to `width` keys later.
    uvec2 low = uvec2(0);
    uint width = count;
    for (uint votes = VOTES_AT; width > SLACK; votes += 2) {
        width = vksDivideUp(width, PROBES);
        uint probe = (end_number == 0 ? low.x : low.y) + (vksInvocation() % PROBES + 1) * width - 1;
        if (end_number < 2 && probe < count && segmentOfKey(probe) < target) vksAtomicAdd(votes + end_number, 1);
        barrier();
        low += width * uvec2(vksLoad(votes), vksLoad(votes + 1));
    }
    return Span(low.x, clamp(low.y + width, low.x, count) - low.x);
}

// The first slot whose offset counts this key. It is past the tile if there is none.
uint slotAfterKey(uint position, Span segments) {
    return max(segmentOfKey(position) + 1, segments.begin) - segments.begin;
}

// Needs the cells cleared, and a barrier before.
void countKeys(VksTile tile, Span segments, Span keys, inout uint offsets[VKS_ITEMS]) {
    uint last = keys.begin + keys.size - 1;
    for (uint first = 0; first < keys.size; first += VKS_TILE) {
        uint own = first + vksTileInLoop(tile, first).own_slot;
        uint slots[VKS_ITEMS], next_slots[VKS_ITEMS];
        VKS_FOR_ITEMS(i) {
            uint position = keys.begin + own + vksItemOffset(i);
            slots[i] = slotAfterKey(min(position, last), segments);
            next_slots[i] = mix(VKS_TILE, slotAfterKey(min(position + 1, last), segments), position < last);
        }
        // A run adds its end to its cell and takes its begin away, so that equal keys never queue for one word.
        VKS_FOR_ITEMS(i) {
            uint end = own + vksItemOffset(i) + 1;
            if (slots[i] != next_slots[i] && end <= keys.size) {
                if (slots[i] < VKS_TILE) vksAtomicAdd(vksCell(tile, slots[i]), end);
                if (next_slots[i] < VKS_TILE) vksAtomicAdd(vksCell(tile, next_slots[i]), -end);
            }
        }
    }
    barrier();
    uint counts[VKS_ITEMS];
    vksReadStriped(tile, counts);
    vksScanCells(tile, VKS_GROUP_SIZE);
    vksReadStriped(tile, offsets);
    VKS_FOR_ITEMS(i) offsets[i] += keys.begin + counts[i];
}

// One binary search for each item, all in step.
void searchKeys(VksTile tile, Span segments, Span keys, inout uint offsets[VKS_ITEMS]) {
    VKS_FOR_ITEMS(i) offsets[i] = keys.begin;
    // A subgroup without segments would only add traffic.
    for (uint width = tile.held > 0 ? keys.size : 0; width > 0; width /= 2) {
        uint step = width - width / 2;
        uint found[VKS_ITEMS];
        VKS_FOR_ITEMS(i) found[i] = segmentOfKey(offsets[i] + step - 1);
        VKS_FOR_ITEMS(i) offsets[i] += mix(0u, step, found[i] < segments.begin + min(vksSlot(tile, i), tile.size - 1));
    }
}

void main() {
    OffsetParams params = PUSHED(OffsetParams);
    // One more offset ends the last segment.
    if (workgroupIndex() > params.segments / params.group_segments) return;
    uint first = workgroupIndex() * params.group_segments;
    Span segments = Span(first, min(params.segments + 1 - first, params.group_segments));
    VksTile tile = vksPaddedTile(0, segments.size);

    uint offsets[VKS_ITEMS];
    VKS_FOR_ITEMS(i) offsets[i] = 0;
    vksWriteStriped(tile, offsets);
    if (vksInvocation() < 2 * ROUNDS) vksStore(VOTES_AT + vksInvocation(), 0);
    barrier();
    Span keys = bracket(segments, keyCount());
    uint most_to_read = clamp(keyCount() / CROWDED_SHARE, FEWEST_KEYS_TO_SEARCH, MOST_KEYS_TO_READ);
    if (keys.size <= min(most_to_read, KEYS_PER_SEARCH * segments.size + 2 * SLACK)) {
        countKeys(tile, segments, keys, offsets);
    } else {
        searchKeys(tile, segments, keys, offsets);
    }
    VKS_FOR_ITEMS(i) if (vksInUse(tile, i)) storeOutput(first + vksSlot(tile, i), offsets[i]);
}
