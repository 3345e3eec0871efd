// The keys and values. An element of one word is in x.
// An index comes in two parts, so that accesses at constant offsets share the rest of their address.
// With 16-bit keys, the offset must be even.
//
// With IN_PLACE the output serves as the input too, which saves two bindings. Otherwise the two may still be the same
// memory, so a kernel passes all that it loads through a barrier before it stores.
// With MAYBE_IN_PLACE, READS_OUTPUT chooses. Kernels that run side by side need that: to a validation layer, one's input
// binding over another's output is a hazard.
#ifndef IO_ELEMENTS_GLSL
#define IO_ELEMENTS_GLSL
#include "half_keys.glsl"
#include "lib/tile.glsl"

// Declares a binding with views of one and of two words, and its load function. `halves` is 1 for 16-bit keys.
#define ELEMENT_BINDING(access, name, number, element_words, halves)                                \
    layout(binding = number) access buffer name##Narrow { uint name##_narrow[]; };                  \
    layout(binding = number) access buffer name##Wide { uvec2 name##_wide[]; };                     \
    uint first##name() {                                                                            \
        return halves == 0 ? push.first_word[number] : firstKey(push.first_word[number]);           \
    }                                                                                               \
    uvec2 load##name(uint index, uint offset) {                                                     \
        if (element_words == 2) return name##_wide[(push.first_word[number] / 2 + index) + offset]; \
        uint place = first##name() + index;                                                         \
        uint word = name##_narrow[(place >> halves) + (offset >> halves)];                          \
        return uvec2(halves == 0 ? word : keyInWord(word, place), 0);                               \
    }

// The same with a store function.
#define WRITTEN_BINDING(access, name, number, element_words, halves)                            \
    ELEMENT_BINDING(access, name, number, element_words, halves)                                \
    void store##name(uint index, uint offset, uvec2 element) {                                  \
        uint place = first##name() + index;                                                     \
        if (element_words == 2) {                                                               \
            name##_wide[(push.first_word[number] / 2 + index) + offset] = element;              \
        } else if (halves == 0) {                                                               \
            name##_narrow[place + offset] = element.x;                                          \
        } else {                                                                                \
            atomicAnd(name##_narrow[place / 2 + offset / 2], ~halfAt(KEY_HALF, place));         \
            atomicOr(name##_narrow[place / 2 + offset / 2], halfAt(element.x, place));          \
        }                                                                                       \
    }

// For a kernel that reads what it has written.
#ifdef COHERENT_OUTPUT
#define OUTPUT_ACCESS coherent
#else
#define OUTPUT_ACCESS
#endif

WRITTEN_BINDING(OUTPUT_ACCESS, OutputKey, BINDING_KEYS_OUT, KEY_WORDS, HALF_KEYS)
WRITTEN_BINDING(OUTPUT_ACCESS, OutputValue, BINDING_VALUES_OUT, VALUE_WORDS, 0)
#ifdef IN_PLACE
#define loadInputKey loadOutputKey
#define loadInputValue loadOutputValue
#elif defined(MAYBE_IN_PLACE)
ELEMENT_BINDING(readonly, OtherKey, BINDING_KEYS_IN, KEY_WORDS, HALF_KEYS)
ELEMENT_BINDING(readonly, OtherValue, BINDING_VALUES_IN, VALUE_WORDS, 0)
uvec2 loadInputKey(uint index, uint offset) {
    return READS_OUTPUT != 0 ? loadOutputKey(index, offset) : loadOtherKey(index, offset);
}
uvec2 loadInputValue(uint index, uint offset) {
    return READS_OUTPUT != 0 ? loadOutputValue(index, offset) : loadOtherValue(index, offset);
}
#else
ELEMENT_BINDING(readonly, InputKey, BINDING_KEYS_IN, KEY_WORDS, HALF_KEYS)
ELEMENT_BINDING(readonly, InputValue, BINDING_VALUES_IN, VALUE_WORDS, 0)
#endif

uvec2 loadKey(uint index) { return loadInputKey(index, 0); }
uvec2 loadValue(uint index) { return loadInputValue(index, 0); }
void storeKey(uint index, uvec2 key) { storeOutputKey(index, 0, key); }
void storeValue(uint index, uvec2 value) { storeOutputValue(index, 0, value); }

// Stores a 16-bit key for each lane whose `run` is not 0. Neighbouring lanes with the same run, a number below 2^16,
// have consecutive indices: where those share a word, one lane stores both. It shuffles.
void storeKeysInPairs(uint index, uint offset, uint key, uint run) {
    uint place = firstOutputKey() + index;
    uint partner = place % 2 == 0 ? vksLane() + 1 : vksLane() - 1;
    uint other = vksShuffle(key & KEY_HALF | run, partner % VKS_LANES);
    if (run == 0) return;
    if (partner >= VKS_LANES || (other & ~KEY_HALF) != run) storeOutputKey(index, offset, uvec2(key, 0));
    else if (place % 2 == 0) OutputKey_narrow[place / 2 + offset / 2] = other & KEY_HALF | key >> 16;
}

// Parts, for code that treats keys and values alike.
const bool KEYS = true;
const bool VALUES = false;

uvec2 loadElement(bool part, uint index, uint offset) {
    return part == KEYS ? loadInputKey(index, offset) : loadInputValue(index, offset);
}

void storeElement(bool part, uint index, uint offset, uvec2 element) {
    if (part == KEYS) storeOutputKey(index, offset, element); else storeOutputValue(index, offset, element);
}

// Stores the element if it `is_output`. Neighbouring lanes of one `run` have consecutive indices.
// With 16-bit keys it shuffles.
void storeInRun(bool part, uint index, uvec2 element, bool is_output, uint run) {
    if (part == KEYS && HALF_KEYS != 0) storeKeysInPairs(index, 0, element.x, is_output ? run + 1 : 0);
    else if (is_output) storeElement(part, index, 0, element);
}

// Loads a padded tile from `first`. Items past its end repeat the first, as conditional loads wait for each other.
void loadStriped(bool part, VksTile tile, uint first, inout uvec2 elements[VKS_ITEMS]) {
    if (tile.size == VKS_TILE) {
        VKS_FOR_ITEMS(i) elements[i] = loadElement(part, first + tile.own_slot, vksItemOffset(i));
    } else {
        VKS_FOR_ITEMS(i) {
            uint slot = mix(0u, vksSlot(tile, i), vksInUse(tile, i));
            elements[i] = loadElement(part, first + (slot & HALF_KEYS), slot & ~HALF_KEYS);
        }
    }
}

// Loads each held item from its index.
void loadIndexed(bool part, VksTile tile, uint indices[VKS_ITEMS], inout uvec2 elements[VKS_ITEMS]) {
    VKS_FOR_ITEMS(i) elements[i] = uvec2(0);
    VKS_FOR_HELD(i, tile) elements[i] = loadElement(part, indices[i], 0);
}

// Stores the first target.size slots of a tile. Whole bands need no conditions. With 16-bit keys it shuffles.
void storeStriped(bool part, VksTile tile, Span target, uvec2 elements[VKS_ITEMS]) {
    int room = min(tile.held, int(target.size - tile.own_slot));
    if (part == KEYS && HALF_KEYS != 0) {
        VKS_FOR_ITEMS(i) {
            uint offset = vksItemOffset(i);
            storeKeysInPairs(target.begin + tile.own_slot, offset, elements[i].x, uint(int(offset) < room));
        }
        return;
    }
    VKS_FOR_BANDS(band) {
        int band_start = int(band * VKS_BAND_ITEMS * VKS_LANES);
        if (band_start + int(vksItemOffset(VKS_BAND_ITEMS - 1)) < room) {
            VKS_FOR_BAND_ITEMS(i, band) storeElement(part, target.begin + tile.own_slot, vksItemOffset(i), elements[i]);
        } else if (band_start < room) {
            VKS_FOR_BAND_ITEMS(i, band) if (int(vksItemOffset(i)) < room) {
                storeElement(part, target.begin + tile.own_slot, vksItemOffset(i), elements[i]);
            }
        }
    }
}
#endif
