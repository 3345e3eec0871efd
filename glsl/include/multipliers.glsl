// The comparing units limit the network, so where multipliers are idle they find every other larger word.
// Include it before the network.

uint largerOf(uint a, uint b, uint smaller, uint pair) {
    // A factor that the compiler cannot remove.
    uint one = min(push.range.grid_side, 1);
    return MULTIPLIES != 0 && (pair + 1) % 4 < 2 ? smaller * (0 - one) + (a * one + b) : max(a, b);
}

#define LARGER_OF largerOf
