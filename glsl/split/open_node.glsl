// Gives a node its tiles, buckets and table, and queues them. One invocation keeps these books.

// The node's first tile, bucket and table word.
shared uvec3 reserved;

bool keepsBooks() { return invocationIndex() == GROUP_SIZE - 1; }

uint tilesOf(uint keys) { return divideRoundingUp(keys, SPLIT_TILE); }

// The last kernel cannot map so many stretches, unless they are whole tiles.
bool staysUnsplit(uint keys) { return hasFlag(LAST_LEVEL) && tilesOf(keys) > FINISH_TILE / SLOTS_PER_STRETCH; }

uint fanoutOf(uint keys) {
    return staysUnsplit(keys) ? 1 : min(divideRoundingUp(keys, push.stage.bucket_length), push.stage.max_fanout);
}

// Tiles, buckets and table words.
uvec3 needsOf(uint keys) { return uvec3(tilesOf(keys), fanoutOf(keys), tilesOf(keys) * ((fanoutOf(keys) + 1) / 2)); }

bool isLastEvenNode() { return hasFlag(EVEN_NODES) && workgroupIndex() == push.range.chunks - 1; }

// Even nodes come before all other use of the queues, which saves a dispatch to clear them.
void clearQueues() {
    if (isLastEvenNode() && keepsBooks()) for (uint word = FIRST_QUEUE; word < push.stage.nodes; ++word) WORK(word) = 0;
}

uvec3 reserve(uvec3 needs) {
    if (hasFlag(EVEN_NODES)) {
        uvec3 first = hasFlag(ONLY_NODE) ? uvec3(0) : workgroupIndex() * needsOf(push.range.chunk_length);
        if (isLastEvenNode()) {
            setQueue(push.stage.tile_queue, first.x + needs.x);
            setQueue(push.stage.bucket_queue, first.y + needs.y);
        }
        return first;
    }
    uint table = atomicAdd(WORK(push.stage.bucket_queue + QUEUE_EXTRA), needs.z);
    uint first_tile = reserveEntries(push.stage.tile_queue, needs.x);
    uint first_bucket = reserveEntries(push.stage.bucket_queue, needs.y);
    growGrid(push.stage.tile_queue, first_tile, needs.x);
    growGrid(push.stage.bucket_queue, first_bucket, needs.y);
    return uvec3(first_tile, first_bucket, table);
}

// Needs a barrier before openNode.
void reserveNode(Span span) {
    if (staysUnsplit(span.size)) trace(TRACE_UNSPLIT);
    if (keepsBooks()) reserved = reserve(needsOf(span.size));
}

void listTiles(Node node, Column source) {
    uint tiles = hasFlag(ONLY_NODE) ? 0 : tilesOf(node.span.size);
    [[dont_unroll]] for (uint first = ownSlot(); first < tiles; first += BAND_ITEMS * GROUP_SIZE) {
        FOR_TOGETHER(i) located[i] = uvec2(min(first + i * LANES, tiles - 1) * SPLIT_TILE, 0);
        if (GATHERS != 0) locate(source);
        FOR_TOGETHER(i) if (first + i * LANES < tiles) {
            storeQuad(tileEntry(node.first_tile + first + i * LANES), uvec4(workgroupIndex(), located[i], 0));
        }
    }
}

Node openNode(Span span, Column source) {
    Node node = Node(span, reserved.x, reserved.y, fanoutOf(span.size), push.stage.table + reserved.z);
    if (keepsBooks()) storeNode(workgroupIndex(), node);
    listTiles(node, source);
    uint bucket = invocationIndex();
    Column column = Column(span.begin, tilesOf(span.size), node.table, bucket);
    if (bucket < node.fanout) storeColumn(node.first_bucket + bucket, column);
    return node;
}
