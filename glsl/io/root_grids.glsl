// The indirect arguments of the root's partition and of the dispatch that takes its buckets. They have a region of
// their own that no later dispatch binds, so one barrier serves both.
#ifndef IO_ROOT_GRIDS_GLSL
#define IO_ROOT_GRIDS_GLSL
#include "queues.glsl"

layout(binding = BINDING_ROOT_GRIDS) writeonly buffer RootGrids { uint root_grids[]; };

void storeRootGrids(uint tiles, uint buckets) {
    uint first = push.first_word[BINDING_ROOT_GRIDS];
    VKS_UNROLL(axis, GRID_WORDS) root_grids[first + axis] = gridOf(tiles)[axis];
    VKS_UNROLL(axis, GRID_WORDS) root_grids[first + GRID_WORDS + axis] = gridOf(buckets)[axis];
}
#endif
