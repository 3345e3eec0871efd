// Shared memory as one array of words. A shader declares it once, with VKS_SHARED_MEMORY, and tells each primitive at
// which word its part starts. GLSL has no pointers, so these functions stand in for them.
#ifndef VKS_SHARED_GLSL
#define VKS_SHARED_GLSL
#include "config.glsl"

uint vksLoad(uint word);
void vksStore(uint word, uint value);
uint vksAtomicAdd(uint word, uint value);
void vksAtomicMin(uint word, uint value);
void vksAtomicMax(uint word, uint value);
void vksAtomicOr(uint word, uint value);
// For a word that several invocations store to, where any one of them may win.
void vksAtomicStore(uint word, uint value);

// Emulated subgroups exchange their values through a word for each invocation, which follow the shader's own.
uint vksExchangeAt();
#ifdef VKS_NATIVE_SUBGROUPS
#define VKS_EXCHANGE_WORDS 0u
#else
#define VKS_EXCHANGE_WORDS VKS_GROUP_SIZE
#endif

#define VKS_SHARED_MEMORY(words)                                                            \
    shared uint vks_shared[(words) + VKS_EXCHANGE_WORDS];                                   \
    uint vksLoad(uint word) { return vks_shared[word]; }                                    \
    void vksStore(uint word, uint value) { vks_shared[word] = value; }                      \
    uint vksAtomicAdd(uint word, uint value) { return atomicAdd(vks_shared[word], value); } \
    void vksAtomicMin(uint word, uint value) { atomicMin(vks_shared[word], value); }        \
    void vksAtomicMax(uint word, uint value) { atomicMax(vks_shared[word], value); }        \
    void vksAtomicOr(uint word, uint value) { atomicOr(vks_shared[word], value); }          \
    void vksAtomicStore(uint word, uint value) {                                            \
        atomicStore(vks_shared[word], value, gl_ScopeWorkgroup, 0, gl_SemanticsRelaxed);    \
    }                                                                                       \
    uint vksExchangeAt() { return (words); }
#endif
