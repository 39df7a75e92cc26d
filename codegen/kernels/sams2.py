"""SAMS2 (Liu et al., Section 3.4) for any modulus: which shifts, and how large a remainder."""

from dataclasses import dataclass

from codegen.kernels.reduction import Reduction, schedule
from rlwe_ref import ParameterError
from rlwe_ref.errors import plain, quoted
from rlwe_ref.modular import reciprocal_bits, sams2_remainder

MODULUS_LIMITS = (3, 65535)
_REMAINDER_LIMIT = 1 << 23  # three bytes, with a sign bit to spare


@dataclass(frozen=True)
class Sams2Plan:
    """Says how to reduce any z from 0 to `largest` modulo `q`.

    Attributes:
        shifts: the quotient is estimated as t = sum(z >> s for s in shifts).
        max_remainder: z − t·q is never negative and never more than this.
        worst_input: a z whose remainder is exactly `max_remainder`.
        subtractions: how many q's the remainder may still hold.
        corrections: multiples of q that take those off in constant time. Each in turn is
            subtracted unless the result would be negative.
        cycles: of the whole reduction on AVR, the same for every z.
    """

    q: int
    largest: int
    shifts: tuple[int, ...]
    max_remainder: int
    worst_input: int
    subtractions: int
    corrections: tuple[int, ...]
    cycles: int


def sams2_plan(q: int, *, largest: int | None = None) -> Sams2Plan:
    """Returns the SAMS2 reduction that takes the fewest AVR cycles, for any q from 3 to 65535.

    `largest` bounds the input. It is (q − 1)² unless the factors are incompletely reduced.

    >>> plan = sams2_plan(7681)
    >>> plan.shifts, plan.max_remainder, plan.subtractions
    ((13, 17, 21), 29734, 3)
    """
    q, largest = plain(q), plain(largest)
    best = cheapest_reduction(q, largest)
    return Sams2Plan(
        q,
        best.largest,
        best.shifts,
        best.max_remainder,
        worst_input(q, best.largest, best.shifts),
        subtractions=best.max_remainder // q,
        corrections=tuple(step.amount for step in best.corrections),
        cycles=best.cycles,
    )


def cheapest_reduction(q: int, largest: int | None = None) -> Reduction:
    return min(candidates(q, largest), key=lambda reduction: reduction.cycles)


def candidates(q: int, largest: int | None = None) -> list[Reduction]:
    """Cuts the expansion of 1/q after each of its ones. More shifts leave less to subtract."""
    largest = _checked_largest(q, largest)
    ones = reciprocal_bits(q, largest.bit_length() - 1)
    found = []
    for shifts in (ones[: count + 1] for count in range(len(ones))):
        max_remainder = sams2_remainder(worst_input(q, largest, shifts), q, shifts)
        if max_remainder < _REMAINDER_LIMIT:
            found.append(schedule(q, largest, shifts, max_remainder))
    return found


def worst_input(q: int, largest: int, shifts: tuple[int, ...]) -> int:
    """Returns the z up to `largest` with the greatest remainder. This is the proof of the range.

    A shift treats each bit of z by itself, so the remainder of z is the sum of the remainders of
    its bits. None of those is negative, since the 2^−s add up to at most 1/q. So no remainder is
    negative, and setting a bit never lowers one. Any z < `largest` agrees with `largest` down to
    some bit that it lacks, and can only gain from having all the bits below that one.
    """
    ones = (bit for bit in range(largest.bit_length()) if largest >> bit & 1)
    contenders = [largest, *((largest >> bit << bit) - 1 for bit in ones)]
    return max(contenders, key=lambda z: sams2_remainder(z, q, shifts))


def _checked_largest(q: int, largest: int | None) -> int:
    low, high = MODULUS_LIMITS
    if type(q) is not int or not low <= q <= high:
        raise ParameterError(f"SAMS2 cannot take {_shown(q)} as q; use an integer, {low} to {high}")
    # Factors no wider than q − 1, and a quotient that fits two registers.
    low, high = (q - 1) ** 2, min(4 ** (q - 1).bit_length(), q << 16) - 1
    if largest is None:
        return low
    if type(largest) is not int or not low <= largest <= high:
        raise ParameterError(
            f"SAMS2 modulo {q} cannot take {_shown(largest)} as its largest input; "
            f"use an integer, {low} to {high}"
        )
    return largest


def _shown(value: object) -> str:
    return "so long a number" if type(value) is int and abs(value) >> 64 else quoted(value)
