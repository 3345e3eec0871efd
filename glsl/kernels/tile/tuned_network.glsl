// The network as the policy has tuned it.
#ifndef TILE_TUNED_NETWORK_GLSL
#define TILE_TUNED_NETWORK_GLSL
#include "io/push.glsl"
#include "lib/network.glsl"

VksNetwork tunedNetwork() {
    VksComparer comparer = VksComparer(MULTIPLIES != 0, min(push.range.grid_side, 1));
    return VksNetwork(comparer, SHUFFLE_BITS, WRITTEN_MERGES);
}
#endif
