#version 450
// Hashes every cell of one side, and checks those that are entries of a chunk. A whole buffer is one chunk.
#include "entry.glsl"
#include "io/counts.glsl"

VKS_SHARED_MEMORY(TALLY_WORDS)

Run chunkAt(uint cell, uint key_count) {
    uint number = cell / side().run_stride;
    uint input_begin = number * side().chunk_length;
    uint inputs = min(side().chunk_length, key_count - min(input_begin, key_count));
    if (sideHas(SIDE_CHUNK_COUNTS)) inputs = loadChunkCount(number, inputs);
    return Run(number, number * side().run_stride, input_begin, min(inputs, side().run_stride), inputs);
}

void main() {
    uint key_count = WORK(CHECK_KEY_COUNT);
    uint first = workgroupIndex() * CHECK_SWEEP_CELLS;
    uint end = min(first + CHECK_SWEEP_CELLS, side().cells);
    Tally tally = emptyTally(0, first / max(side().run_stride, 1));
    for (uint cell = first + gl_LocalInvocationIndex; cell < end; cell += VKS_GROUP_SIZE) {
        tally.untouched_sum += hashOfCell(cell);
        if (sideHas(SIDE_CHUNKS)) {
            Run run = chunkAt(cell, key_count);
            if (cell - run.begin < run.entries) checkEntry(tally, run, cell - run.begin);
        }
    }
    publishTally(0, tally);
}
