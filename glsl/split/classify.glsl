// Finds each key's bucket in a search tree of the node's splitters. A path has a bit for each turn so far, the
// first lowest, and leads to entry 2^level + path. Stored so, the upper levels are free of bank conflicts.

const uint MAX_FANOUT = TILE / KEYS_PER_COLUMN;

shared uint tree_keys[SORT_WORDS == 1 ? MAX_FANOUT : 1];
shared uvec2 tree_wide_keys[SORT_WORDS == 2 ? MAX_FANOUT : 1];
// The last bucket that a key of this tile can reach.
shared uint last_bucket;

// Keys that descend together, to hide each other's latency.
const uint BATCH = KEY_WORDS * ITEMS > 8 ? ITEMS / 2 : ITEMS;
#define FOR_BATCH(i) [[unroll]] for (uint i = 0; i < BATCH; ++i)

// A level that always runs costs half as much as one under a condition.
const uint MIN_DEPTH = LOG2(MAX_FANOUT) - 2;

uint treeDepth(Node node) { return max(bitWidth(node.fanout - 1), MIN_DEPTH); }

// Turns a bucket into its path, and back.
uint mirrored(uint bits, Node node) { return bitfieldReverse(bits) >> (32 - treeDepth(node)); }

// The least key of this row's tile that passes a splitter. Equal keys do from the splitter's row on.
// z is 1 if there is no such key.
uvec3 thresholdOf(Node node, uint bucket, uint row) {
    uvec4 splitter = loadQuad(bucketEntry(node.first_bucket + bucket) + SPLITTER);
    uint carry;
    uint low = uaddCarry(splitter.x, uint(row < splitter.z), carry);
    uint high = SORT_WORDS == 2 ? uaddCarry(splitter.y, carry, carry) : 0;
    return uvec3(uvec2(low, high) | -carry, carry);
}

// Needs a barrier after.
void loadTree(Node node, uint row) {
    // The first invocations have rows to map.
    uint bucket = GROUP_SIZE - 1 - invocationIndex();
    if (bucket >> treeDepth(node) != 0) return;
    uint last = node.fanout - 1;
    uvec3 threshold = thresholdOf(node, min(bucket, last), row);
    bool next_is_closed = thresholdOf(node, min(bucket + 1, last), row).z != 0;
    uint branch = mirrored(bucket, node);
    if (SORT_WORDS == 1) tree_keys[branch] = threshold.x; else tree_wide_keys[branch] = threshold.xy;
    bool is_open = bucket == 0 || threshold.z == 0;
    if (is_open && (bucket == last || next_is_closed)) last_bucket = bucket;
}

uvec2 splitterAt(uint branch) { return SORT_WORDS == 1 ? uvec2(tree_keys[branch], 0) : tree_wide_keys[branch]; }

uvec2 batch_keys[BATCH];
uint paths[BATCH];

void descend(uint level) {
    FOR_BATCH(i) if (!keyLess(batch_keys[i], splitterAt((1u << level) + paths[i]))) paths[i] += 1u << level;
}

// Bare keys are encoded where they lie, which saves their copies' registers.
const bool IS_BARE = STABLE == 0 && KEY_WORDS == 1;

void classifyBatch(uint first_item, Node node) {
    if (IS_BARE) {
        FOR_BATCH(i) batch_keys[i] = elements[first_item + i];
    } else if (STABLE != 0 && usesNumpyOrder()) {
        FOR_BATCH(i) batch_keys[i] = numpyOrderKey(elements[first_item + i]);
    } else {
        FOR_BATCH(i) batch_keys[i] = totalOrderKey(elements[first_item + i]);
    }
    FOR_BATCH(i) paths[i] = 0;
    [[unroll]] for (uint level = 0; level < MIN_DEPTH; ++level) descend(level);
    if (treeDepth(node) > MIN_DEPTH) descend(MIN_DEPTH);
    if (treeDepth(node) > MIN_DEPTH + 1) descend(MIN_DEPTH + 1);
    // The last splitter fills the rest of the tree.
    FOR_BATCH(i) tags[first_item + i] = min(mirrored(paths[i], node), last_bucket);
}

// Sets `tags` from the first `length` keys in `elements`.
void classify(Node node, uint length) {
    if (IS_BARE && encodesWords()) FOR_ITEMS(i) elements[i].x = encodeWord(elements[i].x);
    int held = int(length - subgroupIndex() * (LANES * ITEMS));
    FOR_ITEMS(i) tags[i] = 0;
    if (held > 0) classifyBatch(0, node);
    if (ITEMS > BATCH && held > int(BATCH * LANES)) classifyBatch(BATCH, node);
    if (IS_BARE && encodesWords()) FOR_ITEMS(i) elements[i].x = decodeWord(elements[i].x);
}
