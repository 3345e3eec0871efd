// The key and value bindings. Elements of one word are in x.
// With IN_PLACE the output bindings serve as input too, which keeps a kernel within four bindings.
// An index comes in two parts, so that accesses at constant offsets share the rest of their address.

#ifndef ELEMENT_ACCESS
#define ELEMENT_ACCESS
#endif

// Declares a binding with views of one and two words, and its load function.
#define ELEMENT_BINDING(access, name, number, element_words)                                        \
    layout(binding = number) access buffer name##Narrow { uint name##_narrow[]; };                  \
    layout(binding = number) access buffer name##Wide { uvec2 name##_wide[]; };                     \
    uvec2 load_##name(uint index, uint offset) {                                                    \
        if (element_words == 2) return name##_wide[(push.first_word[number] / 2 + index) + offset]; \
        return uvec2(name##_narrow[(push.first_word[number] + index) + offset], 0);                 \
    }

#define STORE_ELEMENT(name, number, element_words, index, offset, element)                          \
    if (element_words == 2) name##_wide[(push.first_word[number] / 2 + index) + offset] = element;  \
    else name##_narrow[(push.first_word[number] + index) + offset] = element.x

ELEMENT_BINDING(ELEMENT_ACCESS, keys_out, BINDING_KEYS_OUT, KEY_WORDS)
ELEMENT_BINDING(ELEMENT_ACCESS, values_out, BINDING_VALUES_OUT, VALUE_WORDS)

void storeKey(uint index, uint offset, uvec2 key) {
    STORE_ELEMENT(keys_out, BINDING_KEYS_OUT, KEY_WORDS, index, offset, key);
}

void storeValue(uint index, uint offset, uvec2 value) {
    STORE_ELEMENT(values_out, BINDING_VALUES_OUT, VALUE_WORDS, index, offset, value);
}

#ifdef IN_PLACE
#define BINDING_LOADED_KEYS BINDING_KEYS_OUT
#define BINDING_LOADED_VALUES BINDING_VALUES_OUT
#else
#define BINDING_LOADED_KEYS BINDING_KEYS_IN
#define BINDING_LOADED_VALUES BINDING_VALUES_IN
#endif

// An in-place kernel passes all that it loads through a barrier before it stores.
ELEMENT_BINDING(readonly, keys_in, BINDING_LOADED_KEYS, KEY_WORDS)
ELEMENT_BINDING(readonly, values_in, BINDING_LOADED_VALUES, VALUE_WORDS)

uvec2 loadKey(uint index, uint offset) { return load_keys_in(index, offset); }
uvec2 loadValue(uint index, uint offset) { return load_values_in(index, offset); }
uvec2 loadKey(uint index) { return loadKey(index, 0); }
uvec2 loadValue(uint index) { return loadValue(index, 0); }
void storeKey(uint index, uvec2 key) { storeKey(index, 0, key); }
void storeValue(uint index, uvec2 value) { storeValue(index, 0, value); }

// For code that treats keys and values alike.
const bool KEYS = true;
const bool VALUES = false;

uvec2 loadElement(bool part, uint index, uint offset) {
    return part == KEYS ? loadKey(index, offset) : loadValue(index, offset);
}

void storeElement(bool part, uint index, uint offset, uvec2 element) {
    if (part == KEYS) storeKey(index, offset, element); else storeValue(index, offset, element);
}
