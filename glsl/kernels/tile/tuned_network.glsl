// The network as the policy has tuned it.
#ifndef TILE_TUNED_NETWORK_GLSL
#define TILE_TUNED_NETWORK_GLSL
#include "io/push.glsl"
#include "lib/network.glsl"

// Only a kernel's usual path is worth written merges and their compile time.
VksNetwork tunedNetwork(bool is_usual_path) {
    VksComparer comparer = VksComparer(MULTIPLIES != 0, min(push.range.grid_side, 1));
    return VksNetwork(comparer, SHUFFLE_BITS, is_usual_path ? WRITTEN_MERGES : 0);
}
#endif
