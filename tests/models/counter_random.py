"""The library's random numbers, for references that must share its noise."""

import math


def draw(*path):
    """The uniform and the normal number that core/random.hpp gives at the end of a path."""
    bits, golden, mask = 0, 0x9E3779B97F4A7C15, 2**64 - 1
    for counter in path:
        bits = (bits + (counter + 1) * golden) & mask
        bits = ((bits ^ bits >> 30) * 0xBF58476D1CE4E5B9) & mask
        bits = ((bits ^ bits >> 27) * 0x94D049BB133111EB) & mask
        bits ^= bits >> 31
    u, v = (((part & 0x7FFFFF) + 0.5) / 2**23 for part in (bits >> 32, bits))
    return u, math.sqrt(-2 * math.log(u)) * math.cos(2 * math.pi * v)
