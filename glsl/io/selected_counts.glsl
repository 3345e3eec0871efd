// How many keys a selection has copied out of each row. The sort that follows reads them as its chunk counts.
#ifndef IO_SELECTED_COUNTS_GLSL
#define IO_SELECTED_COUNTS_GLSL
#include "push.glsl"

layout(binding = BINDING_SELECTED_COUNTS) writeonly buffer SelectedCounts { uint selected_counts[]; };

void storeSelectedCount(uint row, uint count) {
    selected_counts[push.first_word[BINDING_SELECTED_COUNTS] + row] = count;
}
#endif
