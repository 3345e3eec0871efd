// Subgroup operations, native or emulated in shared memory at any width.
// Call them from every invocation of the workgroup, or under subgroupIsNeeded().

const uint SUBGROUPS = GROUP_SIZE / LANES;

#ifdef NATIVE_SUBGROUPS

uint laneIndex() { return gl_SubgroupInvocationID; }
uint subgroupIndex() { return gl_SubgroupID; }
uint laneShuffleXor(uint value, uint mask) { return subgroupShuffleXor(value, mask); }
uint laneBroadcastFirst(uint value) { return subgroupBroadcastFirst(value); }

// For `distance` = first, 2 * first and so on, below `end`.
#define FOR_DISTANCES(first, end) [[unroll]] for (uint distance = first; distance < end; distance *= 2)

uint laneInclusiveAdd(uint value) {
    uint inclusive = value;
    FOR_DISTANCES(1, LANES) {
        uint other = subgroupShuffleXor(value, distance);
        if ((laneIndex() & distance) != 0) inclusive += other;
        value += other;
    }
    return inclusive;
}

uint sumInLastLane(uint value) {
    FOR_DISTANCES(1, LANES) value += subgroupShuffleXor(value, distance);
    return value;
}

// Whether this subgroup must follow where the workgroup's first `invocations` go.
bool subgroupIsNeeded(uint invocations) { return subgroupIndex() * LANES < invocations; }

#else

shared uint lane_values[GROUP_SIZE];

uint laneIndex() { return gl_LocalInvocationIndex % LANES; }
uint subgroupIndex() { return gl_LocalInvocationIndex / LANES; }

void publishToLanes(uint value) {
    barrier();
    lane_values[gl_LocalInvocationIndex] = value;
    barrier();
}

uint publishedByLane(uint lane) { return lane_values[subgroupIndex() * LANES + lane]; }

uint laneShuffleXor(uint value, uint mask) {
    publishToLanes(value);
    return publishedByLane(laneIndex() ^ mask);
}

uint laneBroadcastFirst(uint value) {
    publishToLanes(value);
    return publishedByLane(0);
}

uint laneInclusiveAdd(uint value) {
    publishToLanes(value);
    [[dont_unroll]] for (uint lane = 0; lane < laneIndex(); ++lane) value += publishedByLane(lane);
    return value;
}

uint sumInLastLane(uint value) { return laneInclusiveAdd(value); }

// Emulated operations hold barriers.
bool subgroupIsNeeded(uint invocations) { return true; }

uint laneMin(uint value) {
    publishToLanes(value);
    [[dont_unroll]] for (uint lane = 0; lane < LANES; ++lane) value = min(value, publishedByLane(lane));
    return value;
}

#endif

// Lanes have no defined relation to gl_LocalInvocationIndex.
uint invocationIndex() { return subgroupIndex() * LANES + laneIndex(); }
