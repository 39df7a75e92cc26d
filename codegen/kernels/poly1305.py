"""Poly1305 (RFC 8439, section 2.5) over whole blocks, as the AEAD of section 2.8 uses it.

Both implementations leave what a product has above its last limb unreduced, and fold it in while
they add the next block. The checks below prove that nothing overflows on the way.
"""

from dataclasses import dataclass
from itertools import accumulate
from typing import ClassVar

from codegen.chips.abi import CALL_SAVED, RETURN_ADDRESS
from codegen.kernels.parts import Part, Source
from codegen.profiles import Profile

BLOCK_BYTES = 16
PRIME_BITS, PRIME_GAP = 130, 5
PRIME = 2**PRIME_BITS - PRIME_GAP
CLAMP = 0x0FFFFFFC_0FFFFFFC_0FFFFFFC_0FFFFFFF  # the bits that r may have
_WORD = 2**32


@dataclass(frozen=True)
class WordLimbs:
    """The assembly holds a number in four words of 32 bits, and a few bits above them."""

    fields: ClassVar[dict[str, int]] = {"PRODUCT": 20, "SUM": 17, "FACTORS": 32}
    saves: ClassVar[tuple[int, ...]] = CALL_SAVED
    # Two bits of the product, two carries from adding the fold and the block, and the block's 1.
    most_high: ClassVar[int] = 3 + 2 + 1

    def __post_init__(self) -> None:
        # A column of the product needs no ninth byte, and the fold no fifth, even with a 5 added.
        assert self.most_column < _WORD**2
        assert PRIME_GAP * (self.most_top // 4) + PRIME_GAP < _WORD

    @property
    def offsets(self) -> dict[str, int]:
        return dict(zip(self.fields, accumulate(self.fields.values(), initial=0), strict=False))

    @property
    def most_factor(self) -> int:
        return CLAMP % _WORD * PRIME_GAP // 4

    @property
    def most_column(self) -> int:
        """The bound on four products of words, the high bits' product and the incoming carry."""
        return (4 * (_WORD - 1) + self.most_high) * self.most_factor + _WORD

    @property
    def most_top(self) -> int:
        """The product's fifth word."""
        return self.most_column // _WORD + self.most_high * (CLAMP % _WORD)


@dataclass(frozen=True)
class ShortLimbs:
    """The C's limbs are so short that no product needs 64 bits, whose multiplication may branch."""

    bits: ClassVar[int] = 13
    count: ClassVar[int] = PRIME_BITS // bits
    clamp: ClassVar[bytes] = CLAMP.to_bytes(BLOCK_BYTES, "little")

    def __post_init__(self) -> None:
        limb = 2**self.bits - 1
        last_limb = limb + (2 ** (8 * BLOCK_BYTES + 1) >> self.bits * (self.count - 1)) + 2
        carry = _WORD >> self.bits
        assert PRIME_GAP * limb < 2**16
        assert ((self.count - 1) * limb + last_limb) * PRIME_GAP * limb + carry < _WORD
        # Machines of 64 bits join two limbs. The last column has no multiples of 5 in it, and
        # what overflows it must still fit a word once it has been folded and added to.
        digit = 2 ** (2 * self.bits)
        overflow = (self.count // 2 + 1) * digit + _WORD // digit
        assert PRIME_GAP * overflow + 2 * digit < _WORD


@dataclass(frozen=True)
class StateLayout:
    """Lays out the C type `poly1305`."""

    assembly_bytes: int = sum(WordLimbs.fields.values())
    portable_limbs: int = ShortLimbs.count

    def size(self, profile: Profile) -> int:
        return self.assembly_bytes if profile.has_assembly else 4 + 2 * 2 * self.portable_limbs


def part(profile: Profile) -> Part:
    if not profile.has_assembly:
        source = Source("_portable_poly1305.c", "kernels/poly1305/portable.c.j2", ShortLimbs())
        return Part((source,))
    source = Source("_poly1305.S", "kernels/poly1305/mac.S.j2", WordLimbs())
    return Part((source,), 3 * RETURN_ADDRESS + len(WordLimbs.saves))
