// Finds each key's bucket in a search tree of the node's splitters. A path has a bit for each turn so far, the
// first lowest, and leads to entry 2^level + path. Stored so, the upper levels are free of bank conflicts.

const uint MAX_FANOUT = TILE / KEYS_PER_COLUMN;

shared uint tree_keys[SORT_WORDS == 1 ? MAX_FANOUT : 1];
shared uvec2 tree_wide_keys[SORT_WORDS == 2 ? MAX_FANOUT : 1];
// Relative to the tile, and clamped to it.
shared uint tree_slots[MAX_FANOUT];

// Keys that descend together, to hide each other's latency.
const uint BATCH = KEY_WORDS == 1 && ITEMS >= 8 ? 8 : 4;
#define FOR_BATCH(i) [[unroll]] for (uint i = 0; i < BATCH; ++i)

// A level that always runs costs half as much as one under a condition.
const uint MIN_DEPTH = LOG2(MAX_FANOUT) - 2;

uint treeDepth(Node node) { return max(bitWidth(node.fanout - 1), MIN_DEPTH); }

// Turns a bucket into its path, and back.
uint mirrored(uint bits, Node node) { return bitfieldReverse(bits) >> (32 - treeDepth(node)); }

// The tile starts at this position of its node. Needs a barrier after.
void loadTree(Node node, uint first_position) {
    // The first invocations have rows to map.
    uint bucket = GROUP_SIZE - 1 - invocationIndex();
    if (bucket == 0 || bucket >> treeDepth(node) != 0) return;
    uvec4 splitter = loadQuad(bucketEntry(node.first_bucket + min(bucket, node.fanout - 1)) + SPLITTER);
    uint branch = mirrored(bucket, node);
    if (SORT_WORDS == 1) tree_keys[branch] = splitter.x; else tree_wide_keys[branch] = splitter.xy;
    tree_slots[branch] = min(max(splitter.z, first_position) - first_position, TILE);
}

uvec2 splitterAt(uint branch) { return SORT_WORDS == 1 ? uvec2(tree_keys[branch], 0) : tree_wide_keys[branch]; }

uvec2 batch_keys[BATCH];
uint paths[BATCH];

void descend(uint level) {
    FOR_BATCH(i) if (!keyLess(batch_keys[i], splitterAt((1u << level) + paths[i]))) paths[i] += 1u << level;
}

void descendWithTies(uint level, uint first_item) {
    FOR_BATCH(i) {
        uint branch = (1u << level) + paths[i];
        uvec2 splitter = splitterAt(branch);
        bool earlier = itemIsBelow(first_item + i, tree_slots[branch]);
        bool less = mix(keyLess(batch_keys[i], splitter), earlier, keyEqual(batch_keys[i], splitter));
        paths[i] = less ? paths[i] : branch;
    }
}

void classifyBatch(uint first_item, Node node) {
    if (usesNumpyOrder()) {
        FOR_BATCH(i) batch_keys[i] = numpyOrderKey(elements[first_item + i]);
    } else {
        FOR_BATCH(i) batch_keys[i] = totalOrderKey(elements[first_item + i]);
    }
    FOR_BATCH(i) paths[i] = 0;
    if (node.has_ties == 0) {
        [[unroll]] for (uint level = 0; level < MIN_DEPTH; ++level) descend(level);
        [[dont_unroll]] for (uint level = MIN_DEPTH; level < treeDepth(node); ++level) descend(level);
    } else {
        [[dont_unroll]] for (uint level = 0; level < treeDepth(node); ++level) descendWithTies(level, first_item);
    }
    // The last splitter fills the rest of the tree.
    FOR_BATCH(i) tags[first_item + i] = min(mirrored(paths[i], node), node.fanout - 1);
}

// Sets `tags` from the keys in `elements`.
void classify(Node node) {
    if (node.has_ties != 0) trace(TRACE_TIED_SPLITTERS);
    classifyBatch(0, node);
    if (ITEMS > BATCH) classifyBatch(BATCH, node);
}
