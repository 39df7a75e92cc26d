"""What a kernel takes and gives: its ring, and the range and the scale of each polynomial."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from rlwe_ref.params import LARGEST_NARROW


class Range(NamedTuple):
    low: int
    high: int

    @property
    def magnitude(self) -> int:
        return max(-self.low, self.high)

    @property
    def fits(self) -> bool:
        return WORD.holds(self)

    def holds(self, other: "Range") -> bool:
        return self.low <= other.low and other.high <= self.high

    def plus(self, other: "Range") -> "Range":
        return Range(self.low + other.low, self.high + other.high)

    def raised(self, amount: int) -> "Range":
        return Range(self.low + amount, self.high + amount)

    def minus(self, other: "Range") -> "Range":
        return Range(self.low - other.high, self.high - other.low)


WORD = Range(-(1 << 15), (1 << 15) - 1)
LEAST_PAIRED_N = 16  # each half of paired bytes is a whole number of groups of eight


class Layout(Enum):
    """Says where coefficient i of a polynomial is."""

    WORDS = auto()  # in the 16-bit word i
    TRIPLES = auto()  # in the three bytes from 3 i on, for a wide modulus
    PAIRED_BYTES = auto()  # signed, in word i mod n/2: its low byte if i < n/2, else its high byte
    ROWS = auto()  # in Liu et al.'s packed storage, through poly_get and poly_set


@dataclass(frozen=True)
class Form:
    """Each value held lies in `values`, and is its scale times the true one, modulo q.

    With several scales, the polynomial is cut into as many equal parts, which have one each.
    """

    values: Range
    scales: tuple[int, ...] = (1,)
    layout: Layout = Layout.WORDS

    def accepts(self, given: "Form") -> bool:
        is_alike = (self.scales, self.layout) == (given.scales, given.layout)
        return is_alike and self.values.holds(given.values)


@dataclass(frozen=True)
class Contract:
    """States what a function takes and gives. A side of only bytes, such as a key, is None."""

    takes: Form | None
    gives: Form | None


@dataclass(frozen=True)
class Ring:
    """Stands for the polynomials of n coefficients modulo q."""

    n: int
    q: int

    @property
    def bits(self) -> int:
        """The width of a packed coefficient."""
        return (self.q - 1).bit_length()

    @property
    def is_wide(self) -> bool:
        """Whether a value needs more than 16 bits."""
        return self.q > LARGEST_NARROW + 1

    @property
    def c_type(self) -> str:
        """The unsigned type that holds a value in C."""
        return "uint32_t" if self.is_wide else "uint16_t"

    @property
    def packed_bytes(self) -> int:
        return -(-self.n * self.bits // 8)

    @property
    def bit_bytes(self) -> int:
        """What a polynomial takes at one bit a coefficient."""
        return self.n // 8

    @property
    def canonical(self) -> Form:
        return Form(Range(0, self.q - 1), layout=Layout.TRIPLES if self.is_wide else Layout.WORDS)


def check_chain(contracts: Mapping[str, Contract], *names: str) -> None:
    """Raises ValueError unless each function accepts whatever the one before it gives."""
    for first, second in pairwise(names):
        given, taken = contracts[first].gives, contracts[second].takes
        if not (given and taken and taken.accepts(given)):
            raise ValueError(f"{first} gives {given}, but {second} takes {taken}")
