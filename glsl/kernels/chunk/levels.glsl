// The length of the network that sorts a short chunk.
#ifndef CHUNK_LEVELS_GLSL
#define CHUNK_LEVELS_GLSL
#include "io/push.glsl"
#include "lib/register_network.glsl"

// Each chunk has VKS_ODD_FACTOR << chunkLevels() slots. It is a constant unless the pipeline serves any length.
uint chunkLevels() {
    const uint LEAST_LEVELS = VKS_LOG2(CHUNK_SIZE / VKS_ODD_FACTOR);
    return ANY_LENGTH == 0 ? LEAST_LEVELS : max(push.params[0], LEAST_LEVELS);
}
#endif
