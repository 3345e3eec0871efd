// Scans and reductions over the workgroup. Each also acts as a barrier.

// Two sets of results take turns, so that writing one needs no barrier after reading the other.
shared uint subgroup_results[4 * SUBGROUPS];
uint first_result = 0;

void publish(bool publishes, uint index, uint result) {
    first_result ^= 2 * SUBGROUPS;
    if (publishes) subgroup_results[first_result + index] = result;
    barrier();
}

// A barrier after which the latest results are not read. Their set can serve again, which in a loop saves a register.
void releaseResults() {
    barrier();
    first_result ^= 2 * SUBGROUPS;
}

uint published(uint index) { return subgroup_results[first_result + index]; }

// The sum of the results of the first `subgroups` subgroups.
uint sumPublished(uint subgroups) {
    uint sum = 0;
#ifdef NATIVE_SUBGROUPS
    const uint SHARERS = SUBGROUPS < LANES ? SUBGROUPS : LANES;
    [[unroll]] for (uint first = 0; first < SUBGROUPS; first += SHARERS) {
        uint subgroup = first + laneIndex() % SHARERS;
        if (subgroup < subgroups) sum += published(subgroup);
    }
    FOR_DISTANCES(1, SHARERS) sum += laneShuffleXor(sum, distance);
#else
    [[dont_unroll]] for (uint subgroup = 0; subgroup < subgroups; ++subgroup) sum += published(subgroup);
#endif
    return sum;
}

// The total of the latest scan.
uint scannedTotal() {
#ifdef NATIVE_SUBGROUPS
    // The same in every lane already, but now the compiler knows.
    return laneBroadcastFirst(sumPublished(SUBGROUPS));
#else
    return sumPublished(SUBGROUPS);
#endif
}

uint exclusiveAdd(uint value, bool takes_part) {
    uint inclusive = 0;
    if (takes_part) inclusive = laneInclusiveAdd(value);
    publish(laneIndex() == LANES - 1, subgroupIndex(), inclusive);
    if (takes_part) inclusive += sumPublished(subgroupIndex());
    return inclusive - value;
}

uint workgroupExclusiveAdd(uint value) { return exclusiveAdd(value, true); }

// Only the first `invocations` have a value and get a sum. The other subgroups just wait.
uint leadingExclusiveAdd(uint value, uint invocations) { return exclusiveAdd(value, subgroupIsNeeded(invocations)); }

uint workgroupSum(uint value) {
    publish(laneIndex() == LANES - 1, subgroupIndex(), sumInLastLane(value));
    return scannedTotal();
}

const uvec2 NO_BOUNDS = uvec2(ALL_ONES, 0);

uvec2 widen(uvec2 bounds, uint value) { return uvec2(min(bounds.x, value), max(bounds.y, value)); }

// The least x and the greatest y. Even lanes look for the least x, and odd ones for the least ~y.
uvec2 workgroupBounds(uvec2 bounds) {
    bool is_odd = laneIndex() % 2 == 1;
#ifdef NATIVE_SUBGROUPS
    uint least = min(is_odd ? ~bounds.y : bounds.x, laneShuffleXor(is_odd ? bounds.x : ~bounds.y, 1));
    FOR_DISTANCES(2, LANES) least = min(least, laneShuffleXor(least, distance));
    publish(laneIndex() < 2, 2 * subgroupIndex() + laneIndex(), least);
    const uint SHARERS = 2 * SUBGROUPS < LANES ? 2 * SUBGROUPS : LANES;
    [[unroll]] for (uint first = 0; first < 2 * SUBGROUPS; first += SHARERS) {
        least = min(least, published(first + laneIndex() % SHARERS));
    }
    FOR_DISTANCES(2, SHARERS) least = min(least, laneShuffleXor(least, distance));
    return uvec2(laneBroadcastFirst(least), ~laneBroadcastFirst(laneShuffleXor(least, 1)));
#else
    uvec2 least = uvec2(laneMin(bounds.x), laneMin(~bounds.y));
    publish(laneIndex() < 2, 2 * subgroupIndex() + laneIndex(), is_odd ? least.y : least.x);
    [[dont_unroll]] for (uint subgroup = 0; subgroup < SUBGROUPS; ++subgroup) {
        least = min(least, uvec2(published(2 * subgroup), published(2 * subgroup + 1)));
    }
    return uvec2(least.x, ~least.y);
#endif
}

shared uint workgroup_vote;

// Reset the vote, pass a barrier, raise it from any invocation, pass a barrier, read it.
void resetVote() {
    if (invocationIndex() == 0) workgroup_vote = 0;
}

void raiseVote(uint value) { atomicMax(workgroup_vote, value); }
