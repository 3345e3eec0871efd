// Turns a stored key into its sort key: the unsigned number whose ascending order is the order asked for.
// Floats are handled as integers, so that no bit changes.
#ifndef IO_KEY_ORDER_GLSL
#define IO_KEY_ORDER_GLSL
#include "half_keys.glsl"

const bool WIDE_KEYS = SORT_WORDS == 2;
// Equal sort keys are equal elements, so that stability cannot show, and they fit a word.
const bool BARE_KEYS = STABLE == 0 && KEY_WORDS == 1;
// The bits of a key's high word, or only one, that it fills.
const uint KEY_BITS = HALF_KEYS != 0 ? KEY_HALF : VKS_ALL_ONES;

bool keyLess(uvec2 a, uvec2 b) { return vksLess(a, b, WIDE_KEYS); }
bool keyEqual(uvec2 a, uvec2 b) { return WIDE_KEYS ? a == b : a.x == b.x; }
uint keyBitsFrom(uvec2 key, uint shift) { return vksBitsFrom(key, shift, WIDE_KEYS); }

uint signFill(uint word) { return uint(int(word) >> 31); }

// These three are for a key of one word, or the high word of a wider one.
bool encodesWords() { return (push.key.negative_flip | push.key.flip_high) != 0; }

uint encodeWord(uint stored) { return stored ^ (signFill(stored) & push.key.negative_flip ^ push.key.flip_high); }

uint decodeWord(uint encoded) {
    uint word = encoded ^ push.key.flip_high;
    return word ^ (signFill(word) & push.key.negative_flip);
}

// Drops a record's value.
uvec2 keyPart(uvec2 stored) {
    if (KEY_WORDS == SORT_WORDS) return stored;
    return uvec2((push.key.flags & KEY_IN_SECOND_WORD) != 0 ? stored.y : stored.x, 0);
}

uvec2 totalOrderKey(uvec2 stored) {
    uvec2 key = keyPart(stored);
    if (!WIDE_KEYS) return uvec2(encodeWord(key.x) & push.key.mask_high, 0);
    uint low = key.x ^ signFill(key.y & (push.key.negative_flip << 1)) ^ signFill(push.key.flags & KEY_DESCENDING);
    return uvec2(low & push.key.mask_low, encodeWord(key.y) & push.key.mask_high);
}

// All NaNs get one sort key, which no number has, and so do both zeros. This serves PyTorch's order too.
uvec2 numpyOrderKey(uvec2 stored) {
    uint nan_bits = (push.key.flags & KEY_NAN_FIRST) != 0 ? 0 : KEY_BITS;
    uvec2 nan_key = uvec2(nan_bits, WIDE_KEYS ? nan_bits : 0);
    uvec2 magnitude = keyPart(stored) & (WIDE_KEYS ? uvec2(VKS_ALL_ONES, 0x7FFFFFFFu) : uvec2(0x7FFFFFFFu, 0));
    uvec2 infinity = WIDE_KEYS ? uvec2(0, 0x7FF00000u) : uvec2(0x7F800000u, 0);
    if (HALF_KEYS != 0 && (push.key.flags & KEY_IS_F16) != 0) infinity.x = 0x7C000000u;
    uvec2 number = totalOrderKey(mix(stored, uvec2(0), bvec2(magnitude == uvec2(0))));
    return mix(number, nan_key, bvec2(keyLess(infinity, magnitude)));
}

bool usesNumpyOrder() { return TOTAL_ORDER == 0 && (push.key.flags & KEY_NUMPY_ORDER) != 0; }

uvec2 sortKey(uvec2 stored) { return usesNumpyOrder() ? numpyOrderKey(stored) : totalOrderKey(stored); }

// The same for a register array, with one branch for all.
void toSortKeys(inout uvec2 keys[VKS_ITEMS]) {
    if (usesNumpyOrder()) {
        VKS_FOR_ITEMS(i) keys[i] = numpyOrderKey(keys[i]);
    } else {
        VKS_FOR_ITEMS(i) keys[i] = totalOrderKey(keys[i]);
    }
}

// Whether decodeWord gives back the compared bits of a stored key from its sort key.
bool sortKeysDecode() { return KEY_WORDS == 1 && !usesNumpyOrder(); }
bool comparesAllBits() { return push.key.mask_high == KEY_BITS && (!WIDE_KEYS || push.key.mask_low == VKS_ALL_ONES); }

// Whether a stored key has a bit set outside the bit range.
bool hasStrayBits(uvec2 key) {
    return (WIDE_KEYS ? key.x & ~push.key.mask_low | key.y & ~push.key.mask_high : key.x & ~push.key.mask_high) != 0;
}

// The stored key, if it has no bit set outside the bit range.
uint decodeBitRange(uint sort_key) {
    return decodeWord(sort_key | push.key.flip_high & ~push.key.mask_high) & push.key.mask_high;
}

// Whether all sort keys from `least` to `greatest` differ from their stored keys in the same bits. Floats need one sign.
bool areFlippedAlike(uint least, uint greatest) { return (signFill(least ^ greatest) & push.key.negative_flip) == 0; }

// Where the bit range starts, or 0 if it is empty.
uint lowestKeyBit() {
    if (push.key.mask_low != 0) return findLSB(push.key.mask_low);
    return push.key.mask_high == 0 ? 0 : 32 * (SORT_WORDS - 1) + findLSB(push.key.mask_high);
}
#endif
