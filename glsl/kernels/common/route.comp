#version 450
// Writes the indirect arguments of one way to sort a whole buffer: empty ones, unless the GPU-side count is for it.
#include "io/counts.glsl"
#include "io/queues.glsl"

void main() {
    RouteParams route = PUSHED(RouteParams);
    uint number = gl_LocalInvocationIndex, keys = keyCount(), word = 0;
    if (number >= ROUTED_DISPATCHES) return;
    // A word for each dispatch follows the parameters, as | most workgroups | keys for each, or 0 |.
    VKS_UNROLL(i, ROUTED_DISPATCHES) word = mix(word, push.params[FIRST_ROUTE_PARAM + i], i == number);
    uint groups = word >> ROUTE_KEYS_BITS, keys_per_group = word % (1u << ROUTE_KEYS_BITS);
    if (keys_per_group != 0) groups = min(groups, keys / keys_per_group + route.partial_groups);
    storeGrid(route.grids + number * GRID_WORDS, keys >= route.least && keys <= route.most ? groups : 0);
}
