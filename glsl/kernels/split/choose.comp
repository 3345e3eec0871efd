#version 450
// Takes the splitters of the only node from several sorted lists of samples, without merging them.
// Each workgroup ranks the samples of one list within one other list, and adds that to their tallies. Whoever adds
// last knows a sample's rank among all. It has the tile of sample.comp.
#include "fanout.glsl"
#include "io/counts.glsl"
#include "io/samples.glsl"
#include "lib/search.glsl"
#include "lib/tile.glsl"

VKS_SHARED_MEMORY(VKS_SEARCH_WORDS(VKS_TILE, SORT_WORDS))

// Lists come from consecutive parts of the node, so equal keys of an earlier list come first, and those of a later
// list last. The search counts equal keys, so a later list is searched from its end, with all keys inverted.
uvec2 loadSearchKey(VksTile tile, uint list, uint rank, bool inverts) {
    return loadSampleKey(list * tile.size + rank) ^ (inverts ? uvec2(VKS_ALL_ONES) : uvec2(0));
}

// Needs a barrier after.
void loadRivals(VksSearch search, VksTile tile, uint list, bool inverts) {
    uvec2 keys[VKS_ITEMS];
    VKS_FOR_ITEMS(i) {
        uint entry = min(vksSlot(tile, i), tile.size - 1);
        keys[i] = loadSearchKey(tile, list, inverts ? tile.size - 1 - entry : entry, inverts);
    }
    VKS_FOR_ITEMS(i) vksStoreThreshold(search, vksSlot(tile, i), vksInUse(tile, i) ? keys[i] : uvec2(VKS_ALL_ONES));
}

uint tallyOf(VksSearch search, uvec2 key, uint found, bool inverts) {
    uint entry = min(found, search.entries - 1);
    uvec2 rival = vksThreshold(search, entry);
    // The search takes entry 0 for granted.
    uint reached = keyLess(key, rival) ? 0 : entry + 1;
    return TALLY_LIST + (keyEqual(key, rival) ? TALLY_TIE : 0) + (inverts ? search.entries - reached : reached);
}

// Bucket b starts at the sample of rank b * samples / fanout.
void storeSplittersAt(uint number, uint tally, uint samples, uint fanout) {
    uint rank = tally % TALLY_TIE;
    bool is_frequent = tally % TALLY_LIST >= TALLY_TIE;
    [[dont_unroll]] for (uint bucket = vksDivideUp(rank * fanout, samples); bucket * samples < (rank + 1) * fanout;
                         ++bucket) {
        uint position = is_frequent ? loadSamplePosition(samples, number) : 0;
        storeSplitter(stage().table, bucket, Splitter(loadSampleKey(number), position));
    }
}

void main() {
    uint lists = stage().lists, keys_in_node = chunkSpan(0).size, fanout = fanoutOf(keys_in_node);
    uint own_list = workgroupIndex() % lists, other_list = workgroupIndex() / lists;
    other_list += uint(other_list >= own_list);
    if (fanout <= 1 || other_list >= lists) return;
    trace(TRACE_SAMPLE_LISTS);
    VksTile tile = vksPaddedTile(0, listLengthOf(keys_in_node));
    VksSearch search = VksSearch(0, VKS_TILE, WIDE_KEYS, tile.size);
    uint samples = lists * tile.size, first_number = own_list * tile.size;
    bool inverts = other_list > own_list;

    uvec2 keys[VKS_ITEMS];
    uint tallies[VKS_ITEMS];
    VKS_FOR_ITEMS(i) keys[i] = loadSearchKey(tile, own_list, min(vksSlot(tile, i), tile.size - 1), inverts);
    loadRivals(search, tile, other_list, inverts);
    barrier();
    VKS_UNROLL(batch, VKS_ITEMS / vksSearchBatch(WIDE_KEYS)) {
        vksSearch(search, keys, tallies, batch * vksSearchBatch(WIDE_KEYS));
    }
    VKS_FOR_ITEMS(i) tallies[i] = vksInUse(tile, i) ? tallyOf(search, keys[i], tallies[i], inverts) : 0;
    uint before[VKS_ITEMS];
    VKS_FOR_ITEMS(i) {
        before[i] = vksInUse(tile, i) ? addToTally(samples, first_number + vksSlot(tile, i), tallies[i]) : 0;
    }
    VKS_FOR_ITEMS(i) if ((before[i] + tallies[i]) / TALLY_LIST == lists - 1) {
        storeSplittersAt(first_number + vksSlot(tile, i), before[i] + tallies[i], samples, fanout);
    }
}
