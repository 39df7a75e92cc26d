"""The remainder of a weighted sum of words by any modulus, even or odd, in constant time.

Each byte of a word is multiplied twice. By its weight modulo m it gives a sum that is congruent
to the answer. By that weight's share of m, in 65536ths, it gives an estimate of the sum's quotient,
which is at most one too small. So one conditional subtraction is left (Shoup's method, by bytes).
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from codegen.chips.abi import RETURN_ADDRESS
from codegen.kernels.contract import WORD, Range

UNIT = 1 << 16  # of an estimate
ANY_WORD = Range(0, UNIT - 1)
STACK_BYTES = RETURN_ADDRESS + 1  # of the assembly, which puts one byte aside
_SIGN = 0x80


class Digit(NamedTuple):
    """Names one byte of a word. With its sign bit flipped, a signed word counts from its least."""

    word: int
    byte: int
    most: int
    flip: int = 0


@dataclass(frozen=True)
class Sum:
    """Stands for `start` plus each digit times its weight, all of them reduced by the modulus."""

    modulus: int
    digits: tuple[Digit, ...]
    weights: tuple[int, ...]
    start: int

    @classmethod
    def of(cls, modulus: int, terms: Sequence[tuple[Digit, int]], start: int) -> "Sum":
        digits, weights = zip(*terms, strict=True)
        return cls(modulus, digits, tuple(w % modulus for w in weights), start % modulus)

    @property
    def terms(self) -> list[tuple[Digit, int]]:
        return list(zip(self.digits, self.weights, strict=True))

    def share(self, weight: int) -> int:
        return weight * UNIT // self.modulus

    @property
    def most_estimate(self) -> int:
        return self.share(self.start) + sum(d.most * self.share(w) for d, w in self.terms)

    @property
    def most_shortfall(self) -> int:
        """The sum times UNIT exceeds the estimate times the modulus by at most this."""
        lost = (digit.most * (weight * UNIT % self.modulus) for digit, weight in self.terms)
        return self.start * UNIT % self.modulus + sum(lost)


@dataclass(frozen=True)
class Wraps:
    """Says that the words stand for one integer of at most `bound` in size, modulo `whole`."""

    whole: int
    bound: int


@dataclass(frozen=True)
class Remainder:
    """The function `name` takes a pointer to the first word, and returns the remainder."""

    name: str
    about: str
    modulus: int
    words: tuple[Range, ...]
    weights: tuple[int, ...]
    stride: int = 1  # in words
    wraps: Wraps | None = None

    def __post_init__(self) -> None:
        if self.most_rest >= 2 * self.modulus or self.most_rest >> 24:
            raise ValueError(f"{self.name} may need more than one subtraction")
        if self.wraps and self.lifted:
            room = (self.wraps.whole - 2 * self.wraps.bound) * UNIT // 2
            if self.lifted.most_shortfall >= room or self.most_wraps >= UNIT:
                raise ValueError(f"{self.name} may miscount the multiples of {self.wraps.whole}")

    @cached_property
    def lifted(self) -> Sum | None:
        """It is the integer plus some multiple of the whole: its estimate, to the nearest."""
        return self._sum(self.wraps.whole) if self.wraps else None

    @property
    def most_wraps(self) -> int:
        return (self.lifted.most_estimate + UNIT // 2) // UNIT if self.lifted else 0

    @cached_property
    def total(self) -> Sum:
        """The count of wraps, if there is one, is the word after the last."""
        if not self.lifted:
            return self._sum(self.modulus)
        count = _terms(len(self.words), Range(0, self.most_wraps), -self.lifted.modulus)
        return Sum.of(self.modulus, [*self.lifted.terms, *count], self.lifted.start)

    @property
    def is_masked(self) -> bool:
        """Whether the modulus is a power of two, which needs no estimate."""
        return self.modulus.bit_count() == 1

    @property
    def most_rest(self) -> int:
        """Bounds what is left once the estimated multiple has been taken off."""
        if self.is_masked:
            return self.modulus - 1
        return max(self.modulus, (self.total.most_shortfall + (UNIT - 1) * self.modulus) // UNIT)

    @property
    def rest_bytes(self) -> int:
        return bytes_for(self.most_rest)

    @property
    def estimate_bytes(self) -> int:
        return max(3, bytes_for(self.total.most_estimate))

    @property
    def c_type(self) -> str:
        return "uint32_t" if self.modulus > UNIT else "uint16_t"

    def _sum(self, modulus: int) -> Sum:
        given = list(zip(self.words, self.weights, strict=True))
        terms = [term for i, (word, w) in enumerate(given) for term in _terms(i, word, w)]
        return Sum.of(modulus, terms, sum(WORD.low * w for word, w in given if word.low < 0))


def _terms(index: int, word: Range, weight: int) -> Iterator[tuple[Digit, int]]:
    is_signed = word.low < 0
    most = word.high - WORD.low * is_signed
    yield Digit(index, 0, min(most, 0xFF)), weight
    if most > 0xFF:
        yield Digit(index, 1, most >> 8, _SIGN * is_signed), weight << 8


def bytes_for(value: int) -> int:
    return -(-value.bit_length() // 8)


def of_number(name: str, about: str, modulus: int, values: Range) -> Remainder:
    """Plans for one number in consecutive words, lowest first. Only the last word has a sign."""
    count = max(1, -(-(values.magnitude - (values.low < 0)).bit_length() // 16))
    shift = 16 * (count - 1)
    words = (*[ANY_WORD] * (count - 1), Range(values.low >> shift, values.high >> shift))
    return Remainder(name, about, modulus, words, tuple(UNIT**i for i in range(count)))
