#version 450
// math.glsl, subgroup.glsl and scan.glsl, on a value or two for each invocation.
#include "guards.glsl"

GUARDED_MEMORY(2 * VKS_SCAN_WORDS)

void putOwn(uint row, uint value) { put(row, vksInvocation(), value); }

void testMath(uvec4 values) {
    bool wide = argument(2) != 0;
    putOwn(0, vksDivideUp(values.x, max(values.y, 1)));
    putOwn(1, vksBitWidth(values.x) | VKS_LOG2(1u << vksInvocation() % 16) << 8);
    putOwn(2, vksHighProduct(values.x, values.y));
    putOwn(3, uint(vksLess(values.xy, values.zw, wide)));
    putOwn(4, vksBitsFrom(values.xy, (vksInvocation() + argument(0)) % (wide ? 64 : 32), wide));
}

void testSubgroup(uint value) {
    putOwn(5, vksShuffleXor(value, argument(1)));
    putOwn(6, vksBroadcastFirst(value));
    putOwn(7, vksSubgroupInclusiveAdd(value));
    putOwn(8, vksSubgroupSum(value));
}

// The two places take turns, so there is no barrier but the scans' own.
void testScans(uvec4 values) {
    const uint OTHER_AT = AT + VKS_SCAN_WORDS;
    uint invocations = argument(0);
    putOwn(9, vksExclusiveAdd(AT, vksInvocation() < invocations ? values.x : 0, invocations));
    putOwn(10, vksScanTotal(AT));
    uvec4 least = vksMin(OTHER_AT, values);
    putOwn(11, vksSum(AT, values.x));
    putOwn(12, least[vksInvocation() % 4]);
    putOwn(13, least[3 - vksInvocation() % 4]);
}

void main() {
    soilMemory();
    uint own = vksInvocation();
    uvec4 values = uvec4(given(0, own), given(1, own), given(2, own), given(3, own));
    testMath(values);
    testSubgroup(values.x);
    testScans(values);
    checkGuards();
}
