// Gives a node its tiles, buckets, splitters and table in the work range, and queues the tiles and buckets.
#ifndef SPLIT_OPEN_NODE_GLSL
#define SPLIT_OPEN_NODE_GLSL
#include "locate.glsl"

// Shared memory, through which one invocation tells the others what it has reserved.
const uint RESERVATION_WORDS = 3;

uint fanoutOf(uint keys) { return min(vksDivideUp(keys, stage().bucket_length), stage().max_fanout); }

bool reserves() { return vksInvocation() == VKS_GROUP_SIZE - 1; }

// Tiles, buckets, and words of splitters and table.
uvec3 needsOf(uint keys) {
    uint tiles = tilesOf(keys), fanout = fanoutOf(keys);
    return uvec3(tiles, fanout, wordsBeforeTable(fanout) + tableWords(tiles, fanout));
}

bool isLastEvenNode(uint number) { return hasFlag(EVEN_NODES) && number == push.range.chunks - 1; }

// Even nodes come before all other use of the queues, which saves a dispatch to clear them.
void clearQueues(uint number) {
    uint end = stage().nodes;
    if (isLastEvenNode(number) && reserves()) for (uint word = FIRST_QUEUE; word < end; ++word) WORK(word) = 0;
}

// Returns the first of each.
uvec3 reserve(uint number, uvec3 needs) {
    uint tile_queue = stage().tile_queue, bucket_queue = stage().bucket_queue;
    if (hasFlag(EVEN_NODES)) {
        uvec3 first = number * needsOf(push.range.chunk_length);
        if (isLastEvenNode(number)) {
            setQueue(tile_queue, first.x + needs.x);
            setQueue(bucket_queue, first.y + needs.y);
        }
        return first;
    }
    // The three that return a value run side by side.
    uint first_word = atomicAdd(WORK(bucket_queue + QUEUE_EXTRA), needs.z);
    uvec3 first = uvec3(reserveEntries(tile_queue, needs.x), reserveEntries(bucket_queue, needs.y), first_word);
    growGrid(tile_queue, first.x, needs.x);
    growGrid(bucket_queue, first.y, needs.y);
    return first;
}

// Needs a barrier between it and openNode.
void reserveNode(uint reservation_at, uint number, Span span) {
    if (reserves()) {
        uvec3 first = reserve(number, needsOf(span.size));
        VKS_UNROLL(i, RESERVATION_WORDS) vksStore(reservation_at + i, first[i]);
    }
}

void listTiles(VksTile index, Column source, uint number, Node node) {
    uint tiles = node.rows;
    FOR_BATCHES(first, tiles) {
        uvec2 starts[VKS_BAND_ITEMS];
        FOR_BATCH(i) starts[i] = uvec2(min(first + vksItemOffset(i), tiles - 1) * splitTileLength(), 0);
        if (GATHERS != 0) locate(index, source, starts);
        FOR_BATCH(i) if (first + vksItemOffset(i) < tiles) {
            storeTileEntry(node.first_tile + first + vksItemOffset(i), TileEntry(number, starts[i].x, starts[i].y));
        }
    }
}

// If the node is a bucket of the level before, `index` holds what indexColumn made of that `source`.
Node openNode(uint reservation_at, VksTile index, Column source, uint number, Span span) {
    uvec3 first = uvec3(vksLoad(reservation_at), vksLoad(reservation_at + 1), vksLoad(reservation_at + 2));
    uint fanout = fanoutOf(span.size), splitters = stage().table + first.z;
    Node node = Node(span, first.x, tilesOf(span.size), fanout, splitters, splitters + wordsBeforeTable(fanout));
    if (reserves()) storeNode(number, node);
    listTiles(index, source, number, node);
    [[dont_unroll]] for (uint bucket = vksInvocation(); bucket < node.fanout; bucket += VKS_GROUP_SIZE) {
        storeColumn(stage().buckets, first.y + bucket, columnOf(node, bucket));
        clearColumnSum(node.table, bucket);
    }
    return node;
}
#endif
