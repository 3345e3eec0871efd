// Sorts many runs of bare 32-bit keys. Where enough invocations share a run, each moves keys of that run only,
// which spares it a look at the list for every key, and the way in through shared memory.

// Fewer invocations to a run touch too many cache lines. Stores suffer sooner than loads.
const uint LOADING_SHARER_BITS = 1;
const uint STORING_SHARER_BITS = 3;

uint sharerBits() { return max(run_levels, ITEM_BITS) - ITEM_BITS; }
uint ownRun() { return invocationIndex() >> sharerBits(); }
uint sharedPosition(uint item) { return (invocationIndex() - (ownRun() << sharerBits())) + (item << sharerBits()); }

Span ownSpan() {
    uint first_slot = ownRun() * runSlots();
    return Span(listed_runs[ownRun()].x + first_slot, listed_runs[ownRun()].y - first_slot);
}

void loadShare() {
    Span span = ownSpan();
    // An empty run may begin anywhere.
    uint last = span.size == 0 ? 0 : span.begin + span.size - 1;
    FOR_ITEMS(i) words[i] = loadKey(min(span.begin + sharedPosition(i), last)).x;
    if (encodesWords()) FOR_ITEMS(i) words[i] = encodeWord(words[i]);
    FOR_ITEMS(i) words[i] = sharedPosition(i) < span.size ? words[i] : ALL_ONES;
}

void storeShare() {
    Span span = ownSpan();
    uint output_length = push.range.output_length;
    if (CHUNK_SIZE != 0) span = Span((first_run + ownRun()) * output_length, min(span.size, output_length));
    FOR_ITEMS(i) words[i] = cells[cellOf(ownRun() * runSlots() + sharedPosition(i))];
    FOR_ITEMS(i) if (sharedPosition(i) < span.size) storeKey(span.begin + sharedPosition(i), uvec2(words[i], 0));
}

void loadThroughCells() {
    findInputs();
    loadElements(KEYS);
    if (encodesWords()) FOR_ITEMS(i) elements[i].x = encodeWord(elements[i].x);
    FOR_ITEMS(i) cells[stripedCell(i)] = itemInUse(i) ? elements[i].x : ALL_ONES;
    barrier();
    readBlocked();
}

void sortBareKeys() {
    if (run_levels >= ITEM_BITS + LOADING_SHARER_BITS) loadShare(); else loadThroughCells();
    sortBlockedRuns(run_levels, TILE, true);
    if (encodesWords()) FOR_ITEMS(i) words[i] = decodeWord(words[i]);
    writeBlocked();
    barrier();
    if (run_levels >= ITEM_BITS + STORING_SHARER_BITS) {
        storeShare();
    } else {
        FOR_ITEMS(i) elements[i] = uvec2(cells[stripedCell(i)], 0);
        storeElements(KEYS);
    }
}
