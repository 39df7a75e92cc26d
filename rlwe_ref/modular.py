"""The modular product of Liu et al.: Move-and-Add (Section 3.3), then SAMS2 (Section 3.4)."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class PartialProduct:
    """Describes one `mul` of Move-and-Add, and the four result bytes as they stand after it."""

    bytes_of: str  # such as "aH·bL"
    value: int
    position: int  # the result byte where it starts
    moved: bool  # or else added
    total: int


def move_and_add(a: int, b: int) -> list[PartialProduct]:
    """Returns the steps of a 16 × 16-bit product. The last total is a·b.

    The outer two partial products do not overlap, so they are moved into place and only the
    inner two have carries to pass on.
    """
    (a_high, a_low), (b_high, b_low) = divmod(a, 256), divmod(b, 256)
    steps, total = [], 0
    for name, value, position in (
        ("aL·bL", a_low * b_low, 0),
        ("aH·bH", a_high * b_high, 2),
        ("aH·bL", a_high * b_low, 1),
        ("aL·bH", a_low * b_high, 1),
    ):
        moved, placed = position != 1, value << 8 * position
        total = total | placed if moved else total + placed
        steps.append(PartialProduct(name, value, position, moved, total))
    return steps


def reciprocal_bits(q: int, places: int) -> tuple[int, ...]:
    """Lists the first binary places s of 1/q that hold a one: 1/q is about the sum of 2^−s."""
    return tuple(s for s in range(1, places + 1) if (1 << s) // q & 1)


def sams2_quotient(z: int, shifts: Sequence[int]) -> int:
    """Shifts and adds, for an estimate of z/q that is never too large."""
    return sum(z >> s for s in shifts)


def sams2_remainder(z: int, q: int, shifts: Sequence[int]) -> int:
    """Multiplies and subtracts. The result is congruent to z and not negative, but may reach q."""
    return z - q * sams2_quotient(z, shifts)


def sams2(z: int, q: int, shifts: Sequence[int], below: int | None = None) -> tuple[int, int]:
    """Returns z reduced below `below` (by default q), and the number of final subtractions."""
    remainder, subtractions = sams2_remainder(z, q, shifts), 0
    while remainder >= (below or q):
        remainder, subtractions = remainder - q, subtractions + 1
    return remainder, subtractions
