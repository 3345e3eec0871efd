// Integer arithmetic. A key of 64 bits is a (low, high) pair; one of 32 bits is in x, with y = 0.
#ifndef VKS_MATH_GLSL
#define VKS_MATH_GLSL

const uint VKS_ALL_ONES = 0xFFFFFFFFu;

// Unlike min, max and findMSB, these give a constant for a specialization constant.
#define VKS_MIN(a, b) ((a) < (b) ? (a) : (b))
#define VKS_MAX(a, b) ((a) < (b) ? (b) : (a))
// For a power of two below 2^16.
#define VKS_LOG2(value) ((((value) & 0xFF00u) != 0 ? 8u : 0u) + (((value) & 0xF0F0u) != 0 ? 4u : 0u) + \
                         (((value) & 0xCCCCu) != 0 ? 2u : 0u) + (((value) & 0xAAAAu) != 0 ? 1u : 0u))

// Cannot overflow, unlike (a + b - 1) / b.
uint vksDivideUp(uint a, uint b) { return a == 0 ? 0 : (a - 1) / b + 1; }

// 0 for any `number` below 2^31, but a compiler that cannot bound the number does not know that. Adding it to a value
// makes the compiler work out anew what follows from the value, where it would otherwise keep that in registers.
uint vksHiddenZero(uint number) { return number >> 31; }

// Bits needed to write the value: 0 for 0.
uint vksBitWidth(uint value) { return uint(findMSB(value) + 1); }

uint vksHighProduct(uint a, uint b) {
    uint high, low;
    umulExtended(a, b, high, low);
    return high;
}

bool vksLess(uvec2 a, uvec2 b, bool wide) {
    bvec2 less = lessThan(a, b);
    bool same_high = a.y == b.y;
    // Plain operands spare && and || their branches.
    bool less_by_low = same_high && less.x;
    return wide ? less.y || less_by_low : less.x;
}

// The low 32 bits of key >> shift, for a shift within the key.
uint vksBitsFrom(uvec2 key, uint shift, bool wide) {
    uint joined = key.x >> (shift & 31) | key.y << 1 << (~shift & 31);
    return wide ? mix(joined, key.y >> (shift & 31), shift >= 32) : key.x >> shift;
}
#endif
