"""Bytes of sums and products across variables stay exact expressions until they are needed.

An `add` leaves a byte r and the carry (a + b - r) / 256. When the bytes of a word are put together,
the r's and the carries cancel, and what remains is the sum of the operands.
"""

from dataclasses import dataclass, field
from itertools import count

from codegen.prove.arithmetic.tables import Table
from codegen.prove.findings import NotProven
from codegen.prove.symbolic.semantics import Op

# A weight is a fraction, held as a multiple of 1 / UNIT. Each carry in a row takes eight bits.
_FRACTION_BITS = 128
UNIT = 1 << _FRACTION_BITS


@dataclass(eq=False, slots=True)
class Product:
    """It multiplies two bytes over different variables."""

    left: Table
    right: Table
    left_is_signed: bool
    right_is_signed: bool


@dataclass(eq=False, slots=True)
class Digit:
    """It is an expression modulo 256. As a term of another expression, it stands for that byte."""

    expression: "Expression"
    made_at: int
    below: "Digit | None" = None  # the digit whose carry it took
    above: "Digit | None" = None  # the one that took its carry
    table: Table | int | None = None  # once its word has become a variable
    is_exact: bool = False  # the expression is known to stay inside a byte
    serial: int = field(default_factory=count().__next__)  # later digits have higher ones

    def __post_init__(self) -> None:
        if self.below:
            self.below.above = self

    @property
    def word(self) -> list["Digit"]:
        """These are the digits that carries link it with, as far as they have no table yet."""
        digits = [self]
        while (lower := digits[0].below) and lower.table is None:
            digits.insert(0, lower)
        while (higher := digits[-1].above) and higher.table is None:
            digits.append(higher)
        return digits

    def settle(self, table: Table | int) -> None:
        """Fixes its table and lets its past go, or memory would hold every step of a transform."""
        if self.table is None:
            self.table, self.expression, self.is_exact = table, {}, False
            self.below = self.above = None


@dataclass(eq=False, slots=True)
class Carry:
    """It is 0 or 1."""

    expression: "Expression"
    out_of: Digit
    is_borrow: bool


Term = Table | Product | Digit | None  # None stands for 1
Expression = dict[Term, int]  # the weight of each term, which is never 0
Addend = Table | Digit | Carry | int
_SIGNS = {Op.MUL: (False, False), Op.MULSU: (True, False), Op.MULS: (True, True)}
EXACT_PRODUCTS = tuple(_SIGNS)


def _add_to(total: Expression, factor: int, expression: Expression) -> None:
    for term, weight in expression.items():
        if weight := total.get(term, 0) + factor * weight:
            total[term] = weight
        else:
            del total[term]


def _shifted_down(expression: Expression, bits: int, at: int) -> Expression:
    """Divides by a power of two, and refuses to round."""
    lost = (1 << bits) - 1
    quotient = {term: weight >> bits for term, weight in expression.items() if not weight & lost}
    if len(quotient) < len(expression):
        raise NotProven("this sum has more bytes than can be followed", at)
    return quotient


def exactly(value: Addend) -> Expression:
    if type(value) is int:
        return {None: value * UNIT} if value else {}
    if type(value) is Carry or (type(value) is Digit and value.is_exact):
        return value.expression
    assert isinstance(value, (Table, Digit))
    return {value: UNIT}


def _congruent(value: Addend) -> Expression:
    """It equals the value modulo 256. So a top byte stays whole, though its carries are dropped."""
    if type(value) is not Digit:
        return exactly(value)
    return value.expression if value.table is None else exactly(value.table)


def substituted(expression: Expression, digit: Digit, value: Expression) -> Expression:
    """Puts `value` in the place of `digit`."""
    total = dict(expression)
    weight = total.pop(digit)
    scaled = {term: weight * inner for term, inner in value.items()}
    _add_to(total, 1, _shifted_down(scaled, _FRACTION_BITS, digit.made_at))
    return total


def added(op: Op, a: Addend, b: Addend, c: Addend, at: int) -> tuple[Digit, Carry]:
    sign = 1 if op is Op.ADD else -1
    congruent, excess = dict(_congruent(a)), dict[Term, int]()
    _add_to(excess, sign, exactly(a))
    for value in (b, c):
        if value:
            _add_to(congruent, sign, _congruent(value))
            _add_to(excess, 1, exactly(value))
    digit = Digit(congruent, at, c.out_of if type(c) is Carry else None)
    excess[digit] = -sign * UNIT
    return digit, Carry(_shifted_down(excess, 8, at), digit, sign < 0)


def multiplied(op: Op, a: Table, b: Table, at: int) -> tuple[Digit, Digit, Carry | None]:
    """Gives the two bytes, and the sign of a signed product."""
    product = Product(a, b, *_SIGNS[op])
    low = Digit({product: UNIT}, at)
    high = Digit({product: UNIT >> 8, low: -UNIT >> 8}, at, low)
    if op is Op.MUL:
        high.is_exact = True
        return low, high, None
    return low, high, Carry({high: UNIT >> 8, product: -UNIT >> 16, low: UNIT >> 16}, high, True)


def value_of(word: list[Digit]) -> Expression:
    """Gives what the word equals, modulo 256 to the power of its length."""
    total: Expression = {}
    for index, digit in enumerate(word):
        _add_to(total, 1 << 8 * index, _congruent(digit) if digit is word[-1] else exactly(digit))
    return total


def is_whole(digit: Digit) -> bool:
    """Says whether its expression stays inside a byte, so that its carries were all zero."""
    low = high = 0
    for term, weight in digit.expression.items():
        least, most = _bounds(term)
        low += weight * (least if weight > 0 else most)
        high += weight * (most if weight > 0 else least)
    return low > -UNIT and high < 256 * UNIT


def _bounds(term: Term) -> tuple[int, int]:
    if isinstance(term, Product):
        left = term.left.column.bounds(term.left_is_signed)
        corners = [x * y for x in left for y in term.right.column.bounds(term.right_is_signed)]
        return min(corners), max(corners)
    return term.column.bounds() if isinstance(term, Table) else (0, 255) if term else (1, 1)


def is_wide(word: list[Digit]) -> bool:
    """Says whether it has more than two bytes, or holds a product of two variables."""
    return len(word) > 2 or Product in map(type, value_of(word))
