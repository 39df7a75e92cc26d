"""What a lattice signature needs beside the transform: unpacking, rounding, and its challenge.

templates/kernels/signature/declarations.h.j2 has the C interface, which is the same in every
profile. Values are those of `kernels.wide`.
"""

from dataclasses import dataclass
from math import gcd
from typing import ClassVar, NamedTuple

from codegen.chips.abi import RETURN_ADDRESS
from codegen.kernels import keccak
from codegen.kernels.keccak.sponge import SpongePlan, sponge_plan
from codegen.kernels.parts import Part, Source
from codegen.profiles import Profile

_TEMPLATES = "kernels/signature"
_VALUE_BITS = 24
ENTRY_BIAS = 1 << 15  # a small coefficient is held with this added, so that none is negative


class Division(NamedTuple):
    """Describes a quotient as (x >> dropped_bits) * factor >> shift, within 32 bits."""

    dropped_bits: int
    factor: int
    shift: int


@dataclass(frozen=True)
class SignaturePlan:
    q: int
    gamma1: int  # a mask's coefficients are above −gamma1, and at most gamma1
    gamma2: int  # so are the low bits of a value, by gamma2
    tau: int  # the challenge's coefficients that are not zero
    largest_small: int  # in magnitude, of what the challenge multiplies
    is_unrolled: bool = False

    n: ClassVar[int] = 256  # so a place is a byte, and wraps round by itself
    block: ClassVar[int] = 4  # values of a product with the challenge that registers hold
    group: ClassVar[int] = 8  # and those that one call gives
    product_saves: ClassVar[tuple[int, ...]] = (*range(2, 2 + 3 * block), 28, 29)

    def __post_init__(self) -> None:
        if max(self.mask_offsets) % 8 + self.mask_bits > _VALUE_BITS:
            raise ValueError(f"a field of {self.mask_bits} bits may span more than three bytes")
        if self.largest_small >= ENTRY_BIAS or self.tau * self.largest_small >= self.q:
            raise ValueError("a product with the challenge needs more than one addition of q")
        if 2 * self.gamma2 % 256 or (self.q - 1) % (2 * self.gamma2):
            raise ValueError(f"2 gamma2 = {2 * self.gamma2} must divide q - 1, and 256 divide it")
        # Both the estimate and the quotient only rise, so each top byte's last value is its worst.
        for top in range((self.q + self.gamma2 >> 16) + 1):
            if ((top + 1 << 16) - 1) // (2 * self.gamma2) > (top * self.reciprocal >> 8) + 1:
                raise ValueError("the estimate of the high bits may be short by more than one")

    @property
    def mask_bits(self) -> int:
        return (2 * self.gamma1 - 1).bit_length()

    @property
    def mask_offsets(self) -> range:
        """The first bit of each of the fewest fields that end on a whole byte."""
        bits = self.mask_bits
        return range(0, 8 // gcd(bits, 8) * bits, bits)

    @property
    def high_values(self) -> int:
        return (self.q - 1) // (2 * self.gamma2)

    @property
    def reciprocal(self) -> int:
        """A value's top byte times this, over 256, is its quotient by 2 gamma2, or one less."""
        return (1 << _VALUE_BITS) // (2 * self.gamma2)

    @property
    def exact_division(self) -> Division:
        """Divides anything below q + gamma2 by 2 gamma2."""
        power = gcd(2 * self.gamma2, 1 << _VALUE_BITS)
        divisor, largest = 2 * self.gamma2 // power, (self.q + self.gamma2) // power
        # The factor is too large by less than one, which must not add up to 1 / divisor.
        shift = (largest * divisor).bit_length()
        factor = -(-(1 << shift) // divisor)
        if largest * factor >> 32:
            raise ValueError(f"a division by {2 * self.gamma2} needs a product of over 32 bits")
        return Division(power.bit_length() - 1, factor, shift)

    @property
    def table_length(self) -> int:
        """A block may start at the last coefficient, so the first few follow it again."""
        return self.n + self.block - 1


@dataclass(frozen=True)
class MatrixSampler:
    q: int
    sponge: SpongePlan


def part(plan: SignaturePlan, profile: Profile) -> Part:
    """Its stack includes the sponge's."""
    if not profile.has_assembly:
        return Part((Source("_portable_signature.c", f"{_TEMPLATES}/portable.c.j2", plan),))
    sampler = MatrixSampler(plan.q, sponge_plan(profile))
    sources = (
        Source("_fields.S", f"{_TEMPLATES}/fields.S.j2", plan),
        Source("_challenge.S", f"{_TEMPLATES}/challenge.S.j2", plan),
        Source("_matrix.S", f"{_TEMPLATES}/matrix.S.j2", sampler),
    )
    product = 2 * RETURN_ADDRESS + len(plan.product_saves)
    return Part(sources, max(product, keccak.part(profile).stack_bytes))
