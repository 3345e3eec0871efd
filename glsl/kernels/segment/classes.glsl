// A class is the rungs that one dispatch sorts.
// One whose segments share tiles takes every second rung: class 0 the odd ones, and class 1, if it shares, the even.
#ifndef SEGMENT_CLASSES_GLSL
#define SEGMENT_CLASSES_GLSL
#include "io/push.glsl"
#include "rungs.glsl"

struct Class {
    uint first_rung;
    uint last_rung;
    // The slots of a tile that its segments share, or 0.
    uint shared_slots;
};

// The classes follow BinParams, as | shared slots: 16 | last rung: 8 | first rung: 8 |.
Class pushedClass(uint number) {
    uint word = 0;
    VKS_UNROLL(i, MAX_SEGMENT_CLASSES) word = mix(word, push.params[FIRST_CLASS_PARAM + i], i == number);
    return Class(word & 0xFF, word >> 8 & 0xFF, word >> 16);
}

// An even rung that no class serves joins the next.
uint servedRung(uint length) {
    uint rung = rungOf(length);
    uint last_even = pushedClass(1).shared_slots != 0 ? pushedClass(1).last_rung : 0;
    return rung | uint(rung > last_even && rung < pushedClass(0).last_rung);
}
#endif
