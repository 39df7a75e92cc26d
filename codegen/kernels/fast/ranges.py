"""Lazy arithmetic on signed 16-bit values, with an exact bound on what each operation returns.

Sums and differences are left unreduced. They may wrap on the way, but every value that is
multiplied, reduced or stored must be known to fit its two registers.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import groupby
from typing import ClassVar, NamedTuple

import numpy as np

from codegen.chips.instructions import cycles_of
from codegen.kernels.contract import WORD as WORD
from codegen.kernels.contract import Range as Range

# The instructions of lazy_macros.S.j2. Where q ≡ 1 (mod 256), a multiple of it takes one product.
_LIFT = "sbrc subi sbrc sbci"
_TAKE_OFF_MULTIPLE = {True: "mul sub sbc", False: "mul sub mul sub sbc"}


class NoProofError(Exception):
    """No placement of reductions keeps every value within 16 bits."""


def hull(ranges: Iterable[Range]) -> Range:
    lows, highs = zip(*ranges, strict=True)
    return Range(min(lows), max(highs))


def centred(value: int, modulus: int) -> int:
    return (value + modulus // 2) % modulus - modulus // 2


class Twiddle(NamedTuple):
    """Holds a constant w such that x·w ≡ (lo·w0 + hi·w1)/256, for the bytes lo and hi of x."""

    w0: int  # 256·w, in [0, q)
    w1: int  # 65536·w, centred

    @staticmethod
    def of(w: int, q: int) -> "Twiddle":
        return Twiddle(256 * w % q, centred(65536 * w, q))

    @property
    def words(self) -> tuple[int, int]:
        """The two words as the table holds them: both bytes of w1 are read as signed."""
        return self.w0, self.w1 % 256 + 256 * ((self.w1 + 128 >> 8) % 256)


@dataclass(frozen=True, eq=False)
class Factors:
    """Holds the twiddles that one multiplication meets, over all the blocks of its loop."""

    q: int
    twiddles: tuple[Twiddle, ...]

    def product(self, x: Range) -> Range:
        return _product(self, x.low >> 8, x.high >> 8)

    @cached_property
    def columns(self) -> "np.typing.NDArray[np.int64]":
        return np.array(self.twiddles, dtype=np.int64).T


@cache
def _product(factors: Factors, least_hi: int, greatest_hi: int) -> Range:
    """Bounds (lo·w0 + hi·w1 − m·q)/256, where lo and Montgomery's m are any bytes."""
    w0, w1 = factors.columns
    least = int(np.minimum(least_hi * w1, greatest_hi * w1).min()) - 255 * factors.q
    greatest = int((255 * w0 + np.maximum(least_hi * w1, greatest_hi * w1)).max())
    return Range(-(-least // 256), greatest // 256)


@dataclass(frozen=True)
class Lift:
    """Adds `amount` to a negative value."""

    amount: int
    cycles: ClassVar[int] = cycles_of(_LIFT)

    def apply(self, x: Range) -> Range:
        return _by_sign(x, self.amount, 0)


@dataclass(frozen=True)
class Fold:
    """Moves a value towards zero by `amount`, which about halves a range."""

    amount: int
    cycles: ClassVar[int] = cycles_of(f"{_LIFT} subi sbci")

    def apply(self, x: Range) -> Range:
        return _by_sign(x, self.amount, -self.amount)


def _by_sign(x: Range, if_negative: int, otherwise: int) -> Range:
    negative = [Range(x.low + if_negative, min(x.high, -1) + if_negative)] if x.low < 0 else []
    others = [Range(max(x.low, 0) + otherwise, x.high + otherwise)] if x.high >= 0 else []
    return hull(negative + others)


@dataclass(frozen=True)
class Barrett:
    """Subtracts about the nearest multiple of `modulus`, judging by the high byte."""

    modulus: int
    reciprocal: int  # 2^17/modulus, a signed byte

    @cached_property
    def is_special(self) -> bool:
        """Whether one `mul` by the negated high byte gives the multiple, and its sign as carry."""
        negated = 256 - (self.modulus >> 8)
        carries = ((k % 256 * negated >= 1 << 15) == (k < 0) for k in self._quotients.values())
        return self.modulus % 256 == 1 and all(carries)

    @cached_property
    def cycles(self) -> int:
        if self.is_special:
            return cycles_of("muls inc asr sub sbc mul adc")
        return cycles_of(f"muls mov inc asr ldi {_TAKE_OFF_MULTIPLE[False]} sbrc add")

    @cached_property
    def _quotients(self) -> dict[int, int]:
        return {hi: ((hi * self.reciprocal >> 8) + 1) >> 1 for hi in range(-128, 128)}

    @cached_property
    def _remainders(self) -> list[int]:
        """What becomes of the least value with each high byte, from −128 up."""
        return [256 * hi - quotient * self.modulus for hi, quotient in self._quotients.items()]

    def apply(self, x: Range) -> Range:
        met = self._remainders[(x.low >> 8) + 128 : (x.high >> 8) + 129]
        return Range(min(met), max(met) + 255)


@dataclass(frozen=True)
class UnsignedBarrett:
    """Reduces to [0, q). Its quotient may be one too large, so a negative result gets q back."""

    q: int
    reciprocal: int  # a little over 2^16/q

    @cached_property
    def cycles(self) -> int:
        return cycles_of(f"mul mov {_TAKE_OFF_MULTIPLE[self.q % 256 == 1]} {_LIFT}")

    @cached_property
    def domain(self) -> Range:
        """The longest run of unsigned words that it reduces correctly."""

        def holds(hi: int) -> bool:
            least = 256 * hi - (hi * self.reciprocal >> 8) * self.q
            return -self.q <= least and least + 255 < self.q

        runs = [list(run) for good, run in groupby(range(256), holds) if good]
        longest = max(runs, key=len, default=[])
        return Range(256 * longest[0], 256 * longest[-1] + 255) if longest else Range(0, -1)

    def apply(self, x: Range) -> Range:
        if x.low < self.domain.low or x.high > self.domain.high:
            raise NoProofError
        return Range(0, self.q - 1)


Reduction = Lift | Fold | Barrett | UnsignedBarrett


@cache
def barrett_of(q: int) -> Barrett:
    modulus = q * -(-(1 << 17) // (126 * q))  # a small q would make the reciprocal too large
    below = (1 << 17) // modulus
    candidates = (Barrett(modulus, below), Barrett(modulus, below + 1))
    return min(candidates, key=lambda barrett: barrett.apply(WORD).magnitude)


def fold_of(x: Range, q: int) -> Fold:
    below = max(1, x.magnitude // (2 * q)) * q
    return min(Fold(below), Fold(below + q), key=lambda fold: fold.apply(x).magnitude)


@cache
def unsigned_barretts(q: int) -> list[UnsignedBarrett]:
    least = (1 << 16) // q + 1
    candidates = (UnsignedBarrett(q, c) for c in (least, least + 1) if c < 256)
    return [candidate for candidate in candidates if candidate.domain.low < candidate.domain.high]
