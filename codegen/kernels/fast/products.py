"""Products of two polynomials, by 16-bit Montgomery reduction, and their packed operands."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from codegen.kernels.contract import Ring
from codegen.kernels.fast.ranges import NoProofError, Range
from codegen.kernels.portable import RADIX
from rlwe_ref.ntt import Transform
from rlwe_ref.packing import pack

_LONGEST_PERIOD = 8
_LEAST_WORD_FACTOR_N = 256  # the outputs of a smaller set have no room for a copy of the S-box
TIGHT_FLASH_N = 256  # above this, flash buys cycles: such a set needs a large chip anyway


@dataclass(frozen=True)
class Montgomery:
    """Takes any z below q·2^16 to z/2^16 modulo q, a byte at a time."""

    q: int
    q_inverse: int  # modulo 256
    radix_squared: int
    is_wide: bool  # whether a result or a block's sum needs a fifth byte for its sign


@dataclass(frozen=True)
class Narrowing:
    """Brings an unsigned word down to the width of a packed coefficient, not quite to [0, q).

    It subtracts q times (hi·reciprocal >> (8 + shift)). If it `overshoots`, it subtracts one q
    more, and gives that back to a negative result.
    """

    reciprocal: int
    shift: int
    overshoots: bool


@dataclass(frozen=True)
class ProductPlan:
    transform: Transform
    montgomery: Montgomery
    period: int  # coefficients to a turn of a loop, after which the packing is on a byte boundary
    roots: tuple[int, ...]  # of the blocks, times 2^16; empty for a complete transform
    global_a: tuple[int, ...]
    keypair_a: tuple[int, ...]  # the multiple of it that makes mul_add give a public key
    # Products that are fused with the packing have one of these two.
    narrowing: Narrowing | None = None
    word_factor: bool = False  # the factor stays in words, and the addends are in the output

    @property
    def is_fused(self) -> bool:
        return self.word_factor or self.narrowing is not None

    @property
    def spill_bytes(self) -> int:
        """What an output has no room for, of an addend that is kept in it."""
        return 2 * self.ring.n - self.ring.packed_bytes if self.word_factor else 0

    @property
    def total_bytes(self) -> int:
        """The width of the sum of the first coefficients of a key's blocks."""
        return 3 if self.transform.blocks * self.ring.q <= 1 << 24 else 4

    @property
    def packed_keypair_a(self) -> bytes:
        return pack(self.keypair_a, self.ring.bits)

    @property
    def ring(self) -> Ring:
        return Ring(self.transform.n, self.transform.q)


def montgomery_of(transform: Transform) -> Montgomery:
    q = transform.q
    is_wide = 2 * q > RADIX or transform.block_size * q > RADIX
    return Montgomery(q, pow(q, -1, 256), RADIX**2 % q, is_wide)


def can_fuse(transform: Transform) -> bool:
    """Says whether sums.S.j2 is right for every valid key, every packed factor and every addend."""
    ring, terms = Ring(transform.n, transform.q), transform.block_size
    key, factor = ring.q - 1, (1 << ring.bits) - 1
    lower_products = 255 * 255 + 256 * 255 * ((key >> 8) + (factor >> 8))
    fits_three_bytes = RADIX - 1 + terms * lower_products < 1 << 24
    takes_one_lift = RADIX - 1 + terms * key * factor < ring.q * RADIX
    has_registers = terms == 1 or (terms == 2 and transform.blocks * ring.q <= 1 << 24)
    return ring.q % 256 == 1 and has_registers and fits_three_bytes and takes_one_lift


def unmasked_range(q: int, terms: int = 1) -> Range:
    """Bounds (m·q − z)/2^16 for a signed word m, where z is a value plus `terms` products of two.

    Negating the result costs nothing and allows a signed m, which centres the range.
    """
    reach = RADIX // 2 * q
    return Range(-((reach + (q - 1) * (terms * (q - 1) + 1)) // RADIX), reach // RADIX)


def period_of(ring: Ring) -> int:
    return _LONGEST_PERIOD if ring.n > TIGHT_FLASH_N else 8 // math.gcd(ring.bits, 8)


def product_plan(transform: Transform, global_a: Sequence[int]) -> ProductPlan:
    """Plans the products of unpacked factors in [0, q)."""
    q, ring = transform.q, Ring(transform.n, transform.q)
    return ProductPlan(
        transform,
        montgomery_of(transform),
        period=period_of(ring),
        roots=tuple(RADIX * root % q for root in transform.roots if transform.block_size > 1),
        global_a=tuple(global_a),
        keypair_a=tuple(-value % q for value in global_a),
    )


def fused(plan: ProductPlan, noise: Range, *, byte_noise: bool) -> ProductPlan:
    """Adapts the plan to take transformed noise as it is, in the range `noise`."""
    ring = plan.ring
    if byte_noise and _has_room_for_words(plan):
        return replace(plan, word_factor=True)
    # A fused product divides by −2^16, and a packed secret key has no such factor to lose.
    keypair_a = tuple(RADIX * value % ring.q for value in plan.global_a)
    return replace(plan, keypair_a=keypair_a, narrowing=_narrowing(ring, noise))


def _has_room_for_words(plan: ProductPlan) -> bool:
    """Says whether word_factor.S.j2 pays, and never overwrites a word that it has yet to read."""
    ring, period = plan.ring, plan.period
    last_of_c2 = 2 * ring.packed_bytes - period * ring.bits // 8
    clears_e3 = last_of_c2 >= 3 * ring.n  # each earlier period is further from its addend
    is_even = period % 2 == 0 and ring.packed_bytes % (2 * period) == 0
    return (
        plan.transform.block_size == 1 and ring.n >= _LEAST_WORD_FACTOR_N and clears_e3 and is_even
    )


def _narrowing(ring: Ring, inputs: Range) -> Narrowing:
    """Finds the cheapest narrowing that works for every input."""
    q, x = ring.q, np.arange(inputs.low, inputs.high + 1, dtype=np.int64)
    for overshoots in (False, True):
        for shift in range(3):
            reciprocal = (RADIX << shift) // q
            quotient = ((x >> 8) * reciprocal >> (8 + shift)) + overshoots
            result = x - quotient * q
            in_range = result.min() >= -q * overshoots and result.max() < 1 << ring.bits
            if in_range and max(reciprocal, quotient.max()) < 256:
                return Narrowing(reciprocal, shift, overshoots)
    raise NoProofError
