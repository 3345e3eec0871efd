// Shared memory starts dirty, and the words on both sides of a test's own must stay as they are.
#ifndef TESTS_GUARDS_GLSL
#define TESTS_GUARDS_GLSL
#include "cases.glsl"

// The test's first word, and the length of each guard.
const uint AT = 7;

#define GUARDED_MEMORY(words) VKS_SHARED_MEMORY(AT + (words) + AT)

uint dirt(uint word) { return (word + 1) * 0x9E3779B9u; }

void soilMemory() {
    for (uint word = vksInvocation(); word < vksExchangeAt(); word += VKS_GROUP_SIZE) vksStore(word, dirt(word));
    barrier();
}

// The last row gets a 1 for each guard word that has changed.
void checkGuards() {
    barrier();
    uint guard = vksInvocation();
    uint word = guard < AT ? guard : vksExchangeAt() - 2 * AT + guard;
    if (guard < 2 * AT) put(ROWS - 1, guard, uint(vksLoad(word) != dirt(word)));
}
#endif
