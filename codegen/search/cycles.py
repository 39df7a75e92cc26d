"""Estimates of encryption's cycles in `fast` on an ATmega, for sets that are too many to build.

The costs are rounded from `rlwe-avr bench`, and a test holds the sums to the simulator's counts.
"""

import math

from codegen.kernels.binary import COMB_MODULI, takes_primes
from codegen.kernels.contract import Ring
from codegen.kernels.walk_budget import blocks_for
from codegen.kernels.walk_tables import pages_of
from codegen.profiles import Profile
from rlwe_ref import Gaussian, Params
from rlwe_ref.streams import BLOCK_BYTES

_PER_CALL = 8_000  # key schedules, checks and wiping, which count in a small ring
_NOISE_POLYNOMIALS = 3  # each is sampled and transformed
_PER_RANDOM_BIT = {128: 14.7, 256: 19.3}  # by the length of the AES key
_PER_SAMPLE = 25
_PER_WALKED_BYTE = {"pages": 20, "levels": 165}  # by the form of Knuth-Yao's tables
_LARGEST_LAZY_MODULUS = 19_000  # about; above it, every butterfly reduces
_PER_BUTTERFLY = {"special": 45, "lazy": 53, "exact": 76}  # special: lazy, and q ≡ 1 (mod 256)
_FUSED_PRODUCTS = {1: 80, 2: 165}  # for each coefficient, with packing, by the size of a block
_OTHER_PRODUCTS = {1: 420, 2: 550, 4: 620}
_PER_PAIR = {"comb": 2, "portable": 36}  # of coefficients, in both of the binary products
_PER_BINARY_COEFFICIENT = 150
_PER_HELPER_LAYER = 360  # for each coefficient, in both products and with two helper primes


def with_binomial_noise(params: Params) -> int:
    return _with_transform(params, _PER_SAMPLE + 2 * params.noise.bound * _per_bit(params))


def with_gaussian_noise(params: Params) -> int:
    noise = params.noise
    assert isinstance(noise, Gaussian)
    per_byte = 8 * _per_bit(params) + _PER_WALKED_BYTE["pages" if pages_of(noise) else "levels"]
    return _with_transform(params, per_byte * BLOCK_BYTES * blocks_for(noise, params.n) / params.n)


def with_binary_noise(params: Params) -> int:
    if takes_primes(Ring(params.n, params.q), Profile.FAST):
        layers = params.n.bit_length() - 1
        return _PER_CALL + params.n * (_PER_HELPER_LAYER * layers + 2 * _PER_BINARY_COEFFICIENT)
    per_pair = _PER_PAIR["comb" if params.q in COMB_MODULI else "portable"]
    return _PER_CALL + params.n * (per_pair * params.n + _PER_BINARY_COEFFICIENT)


def _per_bit(params: Params) -> float:
    return _PER_RANDOM_BIT[params.aes_bits]


def _with_transform(params: Params, sample: float) -> int:
    n, q = params.n, params.q
    blocks = math.gcd(n, (q - 1) // 2)  # as in `transform_of`, which is too slow for so many
    kind = "exact" if q > _LARGEST_LAZY_MODULUS else "special" if q % 256 == 1 else "lazy"
    transform = _PER_BUTTERFLY[kind] * math.log2(blocks) / 2
    products = (_OTHER_PRODUCTS | (_FUSED_PRODUCTS if kind == "special" else {}))[n // blocks]
    return _PER_CALL + round(n * (_NOISE_POLYNOMIALS * (sample + transform) + products))
