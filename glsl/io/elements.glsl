// The keys and values. An element of one word is in x.
// An index comes in two parts, so that accesses at constant offsets share the rest of their address.
//
// With IN_PLACE the output serves as the input too, which saves two bindings. Otherwise the two may still be the same
// memory, so a kernel passes all that it loads through a barrier before it stores.
#ifndef IO_ELEMENTS_GLSL
#define IO_ELEMENTS_GLSL
#include "lib/tile.glsl"
#include "push.glsl"

// Declares a binding with views of one and of two words, and its load function.
#define ELEMENT_BINDING(access, name, number, element_words)                                        \
    layout(binding = number) access buffer name##Narrow { uint name##_narrow[]; };                  \
    layout(binding = number) access buffer name##Wide { uvec2 name##_wide[]; };                     \
    uvec2 load##name(uint index, uint offset) {                                                     \
        if (element_words == 2) return name##_wide[(push.first_word[number] / 2 + index) + offset]; \
        return uvec2(name##_narrow[(push.first_word[number] + index) + offset], 0);                 \
    }

// The same with a store function.
#define WRITTEN_BINDING(access, name, number, element_words)                                         \
    ELEMENT_BINDING(access, name, number, element_words)                                             \
    void store##name(uint index, uint offset, uvec2 element) {                                       \
        if (element_words == 2) name##_wide[(push.first_word[number] / 2 + index) + offset] = element; \
        else name##_narrow[(push.first_word[number] + index) + offset] = element.x;                  \
    }

// For a kernel that reads what it has written.
#ifdef COHERENT_OUTPUT
#define OUTPUT_ACCESS coherent
#else
#define OUTPUT_ACCESS
#endif

WRITTEN_BINDING(OUTPUT_ACCESS, OutputKey, BINDING_KEYS_OUT, KEY_WORDS)
WRITTEN_BINDING(OUTPUT_ACCESS, OutputValue, BINDING_VALUES_OUT, VALUE_WORDS)
#ifdef IN_PLACE
#define loadInputKey loadOutputKey
#define loadInputValue loadOutputValue
#else
ELEMENT_BINDING(readonly, InputKey, BINDING_KEYS_IN, KEY_WORDS)
ELEMENT_BINDING(readonly, InputValue, BINDING_VALUES_IN, VALUE_WORDS)
#endif

uvec2 loadKey(uint index) { return loadInputKey(index, 0); }
uvec2 loadValue(uint index) { return loadInputValue(index, 0); }
void storeKey(uint index, uvec2 key) { storeOutputKey(index, 0, key); }
void storeValue(uint index, uvec2 value) { storeOutputValue(index, 0, value); }

// Parts, for code that treats keys and values alike.
const bool KEYS = true;
const bool VALUES = false;

uvec2 loadElement(bool part, uint index, uint offset) {
    return part == KEYS ? loadInputKey(index, offset) : loadInputValue(index, offset);
}

void storeElement(bool part, uint index, uint offset, uvec2 element) {
    if (part == KEYS) storeOutputKey(index, offset, element); else storeOutputValue(index, offset, element);
}

// Loads a padded tile from `first`. Items past its end repeat the first, as conditional loads wait for each other.
void loadStriped(bool part, VksTile tile, uint first, inout uvec2 elements[VKS_ITEMS]) {
    if (tile.size == VKS_TILE) {
        VKS_FOR_ITEMS(i) elements[i] = loadElement(part, first + tile.own_slot, vksItemOffset(i));
    } else {
        VKS_FOR_ITEMS(i) elements[i] = loadElement(part, first, mix(0u, vksSlot(tile, i), vksInUse(tile, i)));
    }
}

// Loads each held item from its index.
void loadIndexed(bool part, VksTile tile, uint indices[VKS_ITEMS], inout uvec2 elements[VKS_ITEMS]) {
    VKS_FOR_ITEMS(i) elements[i] = uvec2(0);
    VKS_FOR_HELD(i, tile) elements[i] = loadElement(part, indices[i], 0);
}

// Stores the first target.size slots of a tile. Whole bands need no conditions.
void storeStriped(bool part, VksTile tile, Span target, uvec2 elements[VKS_ITEMS]) {
    int room = min(tile.held, int(target.size - tile.own_slot));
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
