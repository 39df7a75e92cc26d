"""Cheap rules for what is plainly not a key. The generated code applies the same ones.

A rule is applied only where the chance that it meets a real key is below 2^−64, which it is not in
a toy ring. That chance is worked out for coefficients that are uniform modulo q, as a real key's
are but for the rare secret that is a constant polynomial.
"""

import hmac
import math
from functools import cache

from rlwe_ref.noise import Binomial, Gaussian
from rlwe_ref.ntt import transform_of
from rlwe_ref.params import Params
from rlwe_ref.ring import NttPoly

CERTAINTY_BITS = 64
SHORTEST_TEXT = 4
MOST_WITNESSES = 128  # noise that needs more covers most of [0, q), and cannot decrypt


def is_blank(data: bytes) -> bool:
    """Says in a fixed time whether every byte is the same, as in cleared or erased memory."""
    return bool(data) and hmac.compare_digest(data[1:], data[:-1])


def is_text(data: bytes) -> bool:
    """Says whether these are four or more ASCII characters, perhaps padded with zeros as in C."""
    return bool(data) and data.isascii() and 0 not in data[:SHORTEST_TEXT]


def is_transformed_noise(key: NttPoly, bound: int) -> bool:
    """Says whether this is a secret key: the transform of a polynomial within ±bound.

    A transform whose blocks are all equal is left out. No real secret key is like that, while
    tests of a key's extreme values are.
    """
    values, d = list(key), transform_of(key.params).block_size
    return values[d:] != values[:-d] and max(map(abs, key.intt().centred())) <= bound


def witnesses(q: int, bound: int) -> int:
    """Counts how many coefficients within ±bound tell noise from a key, for 2·bound + 1 < q."""
    return math.ceil(CERTAINTY_BITS / math.log2(q / (2 * bound + 1)))


def witness_groups(count: int) -> int:
    """Witness k of a Ring-LWE key lies at k/groups of the way through its inverse transform."""
    return 1 << (count - 1).bit_length()


def is_secret_key(key: NttPoly) -> bool:
    """Does as `is_transformed_noise` for Ring-LWE, on just the witnesses a device can afford.

    Those are coefficient 0, and evenly spaced sums of a block's worth of coefficients. A key that
    repeats after eight values is left out.
    """
    params, values = key.scheme_params, list(key)
    if not tells_keys_apart(params) or values[8:] == values[:-8]:
        return False
    d, inverse = transform_of(params).block_size, list(key.intt())
    bound = d * params.noise.bound
    count = witnesses(params.q, bound)
    starts = range(0, params.n, params.n // witness_groups(count))[1:count]
    seen = [inverse[0], *(sum(inverse[start : start + d]) for start in starts)]
    return all((value + bound) % params.q <= 2 * bound for value in seen)


def tells_keys_apart(params: Params) -> bool:
    """Says whether `is_secret_key` applies to this set. Binary keys differ in size instead."""
    if params.is_binary:
        return False
    # The device looks at the sum of each block's worth of coefficients.
    bound = transform_of(params).block_size * params.noise.bound
    if 2 * bound + 1 >= params.q or _has_few_keys(params):
        return False
    return witnesses(params.q, bound) <= min(transform_of(params).blocks, MOST_WITNESSES)


@cache
def text_bytes(params: Params, *, secret: bool) -> int:
    """Counts the first bytes of a key that `is_text` applies to, or 0 if all are too few."""
    if _has_few_keys(params):
        return 0
    q, bits = (2, 1) if secret and params.is_binary else (params.q, params.bits)
    certainty = 0.0
    for index in range(params.n):
        top_bits = sum(1 << bit for bit in range(bits) if (index * bits + bit) % 8 == 7)
        certainty += math.log2(q / _count_without(top_bits, q))
        if certainty >= CERTAINTY_BITS:
            return math.ceil((index + 1) * bits / 8)
    return 0


def _count_without(mask: int, q: int) -> int:
    """Counts the values below q that have no bit of the mask, by where they first leave q."""
    places = (bit for bit in range(q.bit_length()) if q >> bit & 1 and not (q & mask) >> bit + 1)
    return sum(1 << (~mask & (1 << bit) - 1).bit_count() for bit in places)


def _has_few_keys(params: Params) -> bool:
    """Says whether a secret is constant too often for the keys to count as uniform."""
    noise = params.noise
    if isinstance(noise, Gaussian):
        zero = 1 / (float(noise.deviation) * math.sqrt(2 * math.pi))  # never too low
    elif isinstance(noise, Binomial):
        zero = math.comb(2 * noise.k, noise.k) / 4**noise.k
    else:
        zero = 1 / 2
    return -(params.n - 1) * math.log2(zero) < CERTAINTY_BITS
