"""An integer is held as a linear form in atoms, with an interval in which it is known to lie."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import count

_numbers = count()


@dataclass(eq=False, slots=True)
class Atom:
    """Stands for an unknown integer from `low` to `high`. One of just this class is an input."""

    low: int
    high: int
    number: int = field(default_factory=_numbers.__next__, kw_only=True)  # in the order of making


@dataclass(eq=False, slots=True)
class Quotient(Atom):
    """Stands for a form divided by a constant, and rounded down."""

    dividend: "Form" = field(repr=False)
    divisor: int
    address: int | None  # of the instruction that made it


@dataclass(eq=False, slots=True)
class Product(Atom):
    left: "Form" = field(repr=False)
    right: "Form" = field(repr=False)


Monomial = tuple[Atom, ...]  # in the order of their numbers, and none of them a product
Polynomial = Mapping[Monomial, int]


@dataclass(frozen=True, eq=False, slots=True)
class Form:
    """Stands for `constant` plus each atom times its weight, with the operators of integers.

    The interval may be narrower than the atoms' own would suggest, since they are not independent.
    """

    weights: Mapping[Atom, int]  # none is zero
    constant: int
    low: int
    high: int

    @staticmethod
    def of(value: "Form | Atom | int") -> "Form":
        if isinstance(value, Form):
            return value
        if isinstance(value, int):
            return Form({}, value, value, value)
        if value.low == value.high:
            return Form.of(value.low)
        return Form({value: 1}, 0, value.low, value.high)

    def __add__(self, other: "Form | int") -> "Form":
        other = Form.of(other)
        shorter, longer = sorted((self.weights, other.weights), key=len)
        weights = dict(longer)
        for atom, weight in shorter.items():
            if total := weights.get(atom, 0) + weight:
                weights[atom] = total
            else:
                del weights[atom]
        constant = self.constant + other.constant
        return Form(weights, constant, self.low + other.low, self.high + other.high)

    def __sub__(self, other: "Form | int") -> "Form":
        return self + other * -1

    def __mul__(self, other: "Form | int") -> "Form":
        """Two forms that are not constant give a new atom."""
        other = Form.of(other)
        corners = [a * b for a in (self.low, self.high) for b in (other.low, other.high)]
        if self.weights and other.weights:
            return Form.of(Product(min(corners), max(corners), self, other))
        form, factor = (self, other.constant) if self.weights else (other, self.constant)
        if factor == 1:
            return form
        weights = {atom: weight * factor for atom, weight in form.weights.items() if factor}
        return Form(weights, form.constant * factor, min(corners), max(corners))

    def __lshift__(self, bits: int) -> "Form":
        return self * (1 << bits)

    def within(self, low: int, high: int) -> "Form":
        """Gives the same integer, of which the caller knows that it lies in this interval too."""
        return Form(self.weights, self.constant, max(self.low, low), min(self.high, high))

    def tightened(self) -> "Form":
        """Takes the atoms' intervals into account, which helps after some have cancelled."""
        low = high = self.constant
        for atom, weight in self.weights.items():
            low += weight * (atom.low if weight > 0 else atom.high)
            high += weight * (atom.high if weight > 0 else atom.low)
        return self.within(low, high)

    def divided(self, divisor: int, address: int | None = None) -> tuple["Form", "Form"]:
        """Gives the quotient and the remainder. The quotient is a new atom only if it has to be."""
        low, high = self.low // divisor, self.high // divisor
        if low == high:
            quotient = Form.of(low)
        elif all(weight % divisor == 0 for weight in self.weights.values()):
            weights = {atom: weight // divisor for atom, weight in self.weights.items()}
            quotient = Form(weights, self.constant // divisor, low, high)
        else:
            quotient = Form.of(Quotient(low, high, self, divisor, address))
        return quotient, (self - quotient * divisor).within(0, divisor - 1)

    def expanded(self) -> Polynomial:
        """Multiplies out every product, so that equal polynomials look the same."""
        total: defaultdict[Monomial, int] = defaultdict(int, {(): self.constant})
        for atom, weight in self.weights.items():
            if not isinstance(atom, Product):
                total[atom,] += weight
                continue
            right = atom.right.expanded()
            for first, a in atom.left.expanded().items():
                for second, b in right.items():
                    total[tuple(sorted(first + second, key=number_of))] += weight * a * b
        return {monomial: weight for monomial, weight in total.items() if weight}


def number_of(atom: Atom) -> int:
    return atom.number
