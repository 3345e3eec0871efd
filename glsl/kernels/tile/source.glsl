// Where the slots of a tile come from, and how they divide into runs.
#ifndef TILE_SOURCE_GLSL
#define TILE_SOURCE_GLSL
#include "io/elements.glsl"
#include "kernels/split/sampling.glsl"
#include "lib/register_network.glsl"
#include "lib/stretch_map.glsl"

// One run of consecutive keys.
const uint CONTIGUOUS = 0;
// One run from the stretches of a bucket.
const uint GATHERED = 1;
// One run of random samples of consecutive keys.
const uint SAMPLED = 2;
// One run whose indices are in shared memory.
const uint INDEXED = 3;
// One run of consecutive keys that the workgroup itself has parked in the output.
const uint PARKED = 4;
// Many runs that fill their slots and follow each other in memory.
const uint DENSE_RUNS = 5;
// Many runs, each padded to the same slots. Shared memory lists | index minus slot | end slot | for each.
const uint LISTED_RUNS = 6;

// The kind is a constant, so each kernel keeps the code and the fields of its own kind only.
struct Source {
    uint kind;
    uint size;
    // The index of the first key, where the keys are consecutive.
    uint begin;
    // Each of many runs has VKS_ODD_FACTOR << run_levels slots.
    uint run_levels;
    // The list of indices or of runs.
    uint list_at;
    VksStretchMap map;
    Sampling sampling;
    // False where a word holds all that tells its key from the others, and no value goes with it.
    bool needs_positions;
};

Source emptySource(uint kind, uint length) {
    return Source(kind, length, 0, 0, 0, VksStretchMap(0, 0), Sampling(Span(0, 0), 0, 0), true);
}

Source contiguousSource(Span span) {
    Source source = emptySource(CONTIGUOUS, span.size);
    source.begin = span.begin;
    return source;
}

Source parkedSource(Span span) {
    Source source = emptySource(PARKED, span.size);
    source.begin = span.begin;
    return source;
}

Source gatheredSource(VksStretchMap map, uint length) {
    Source source = emptySource(GATHERED, length);
    source.map = map;
    return source;
}

Source listedRuns(uint list_at, uint run_levels) {
    Source source = emptySource(LISTED_RUNS, VKS_TILE);
    source.list_at = list_at;
    source.run_levels = run_levels;
    return source;
}

// A module that cannot read its output must not even mention those bindings, as its pipeline layout may lack them.
#ifdef COHERENT_OUTPUT
bool isParked(Source source) { return source.kind == PARKED; }
#else
bool isParked(Source source) { return false; }
#endif

bool hasManyRuns(Source source) { return source.kind >= DENSE_RUNS; }
uint runSlots(Source source) { return VKS_ODD_FACTOR << source.run_levels; }
uint runOf(Source source, uint slot) { return slot / VKS_ODD_FACTOR >> source.run_levels; }

uint runStart(Source source, uint slot) {
    uint start = VKS_ODD_FACTOR == 1 ? slot & ~(runSlots(source) - 1) : runOf(source, slot) * runSlots(source);
    return hasManyRuns(source) ? start : 0;
}

// Needs a barrier after.
void listRun(Source source, uint run, Span span) {
    vksStore(source.list_at + 2 * run, span.begin - run * runSlots(source));
    vksStore(source.list_at + 2 * run + 1, run * runSlots(source) + span.size);
}

uint endOfRunAt(Source source, uint slot) {
    return source.kind == LISTED_RUNS ? vksLoad(source.list_at + 2 * runOf(source, slot) + 1) : source.size;
}

bool slotInUse(Source source, uint slot) { return slot < endOfRunAt(source, slot); }

bool itemInUse(Source source, VksTile tile, uint item) {
    return hasManyRuns(source) ? vksIsBelow(tile, item, endOfRunAt(source, vksSlot(tile, item))) : vksInUse(tile, item);
}

// Where the element of slot + offset lies. The offset is a constant.
uint inputIndex(Source source, uint slot, uint offset) {
    // Early returns under constant conditions crash the optimizer of SPIRV-Tools 2023.1.
    uint index = (source.begin + slot) + offset;
    if (source.kind == GATHERED) index = vksMappedIndex(source.map, slot, offset);
    if (source.kind == SAMPLED) index = source.sampling.span.begin + samplePosition(source.sampling, slot + offset);
    if (source.kind == INDEXED) index = vksLoad(source.list_at + slot + offset);
    if (source.kind == LISTED_RUNS) index = (vksLoad(source.list_at + 2 * runOf(source, slot + offset)) + slot) + offset;
    return index;
}

// Items that are not in use repeat the tile's first element, as conditional loads wait for each other.
void findInputs(Source source, VksTile tile, inout uint inputs[VKS_ITEMS]) {
    uint first_input = inputIndex(source, 0, 0);
    VKS_FOR_ITEMS(i) inputs[i] = 0;
    VKS_FOR_HELD(i, tile) inputs[i] = inputIndex(source, tile.own_slot, vksItemOffset(i));
    if (VKS_ODD_ITEMS) {
        VKS_FOR_ITEMS_IF_SHORT(i, tile) inputs[i] = mix(first_input, inputs[i], vksInUse(tile, i));
    } else {
        VKS_FOR_HELD(i, tile) inputs[i] = mix(first_input, inputs[i], itemInUse(source, tile, i));
    }
}

uvec2 loadSourceKey(Source source, uint slot) {
    uint index = inputIndex(source, slot, 0);
    return isParked(source) ? loadOutputKey(index, 0) : loadKey(index);
}

// Loads a part of the striped elements once more.
void reloadPart(bool part, Source source, VksTile tile, inout uvec2 elements[VKS_ITEMS]) {
    uint inputs[VKS_ITEMS];
    findInputs(source, tile, inputs);
    if (isParked(source)) {
        VKS_FOR_ITEMS(i) elements[i] = uvec2(0);
        VKS_FOR_HELD(i, tile) elements[i] = part == KEYS ? loadOutputKey(inputs[i], 0) : loadOutputValue(inputs[i], 0);
    } else {
        loadIndexed(part, tile, inputs, elements);
    }
}

// The low bits of a word, which hold its position. The last band of a single run may be in use only in part, and all
// its slots need one.
uint positionBits(Source source) {
    const uint BAND_SLOTS = VKS_BAND_ITEMS * VKS_LANES;
    uint bits = hasManyRuns(source) ? source.run_levels + (VKS_ODD_FACTOR == 3 ? 2 : 0)
                                    : vksBitWidth((source.size + BAND_SLOTS - 1) / BAND_SLOTS * BAND_SLOTS - 1);
    return source.needs_positions ? bits : 0;
}

uint positionOf(Source source, uint word) { return word & ((1u << positionBits(source)) - 1); }

// The slot that the key came from whose word is now at `slot`.
uint sourceSlot(Source source, uint word, uint slot) { return runStart(source, slot) + positionOf(source, word); }

// The same for all striped words. Padding names an arbitrary slot of the tile.
void findSourceSlots(Source source, VksTile tile, uint words[VKS_ITEMS], inout uint slots[VKS_ITEMS]) {
    VKS_FOR_ITEMS(i) slots[i] = sourceSlot(source, words[i], vksSlot(tile, i));
    if ((VKS_TILE & VKS_TILE - 1) != 0) {
        if (hasManyRuns(source)) VKS_FOR_ITEMS(i) slots[i] = min(slots[i], VKS_TILE - 1);
        else VKS_FOR_ITEMS_IF_SHORT(i, tile) slots[i] = min(slots[i], VKS_TILE - 1);
    }
}
#endif
