"""A word is a value of three bytes, with a proven range and a meaning modulo q.

To *settle* three bytes is to find both for the number that they spell. Forms hold each carry as a
quotient. Settling writes each quotient as (dividend - remainder) / divisor, newest first. The
bytes in between then cancel, and what stays is the inputs and the few bytes that were cut off.
After a Montgomery step those have q as their weight, so they count for the range and not for the
meaning.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import product as choices
from math import prod
from typing import NamedTuple

from codegen.kernels.contract import Range
from codegen.kernels.wide import RADIX, WORD_BYTES
from codegen.prove.arithmetic.polynomials import ONE, Polynomial, combined, product
from codegen.prove.findings import NotProven
from codegen.prove.wide.forms import Atom, Form, Monomial, Quotient, number_of

_WEIGHTS = tuple(256**place for place in range(WORD_BYTES))
_SCALE = 1 << 96  # holds the fractions of twelve divisions by 256 as integers


@dataclass(eq=False, slots=True)
class Whole(Atom):
    """Stands for a word. Forms hold only its bytes."""

    meaning: Polynomial = field(repr=False)
    bytes: tuple["Byte", ...] = field(default=(), repr=False)


@dataclass(eq=False, slots=True)
class Byte(Atom):
    whole: Whole = field(repr=False)


def new_word(values: Range, meaning: Polynomial) -> list[Form]:
    """Returns the bytes of any number in this range, which is not negative."""
    whole = Whole(*values, meaning)
    low, high = (end >> 16 for end in values)
    # An atom must have two values, and the top one's sign stays as it is.
    top = (low, high) if low < high else (low & ~1, high | 1)
    whole.bytes = (Byte(0, 0xFF, whole), Byte(0, 0xFF, whole), Byte(*top, whole))
    return [Form.of(byte) for byte in whole.bytes]


class Settled(NamedTuple):
    """The bytes spell an integer in `values`, plus 2^24 times `wraps`."""

    values: Range
    meaning: Polynomial
    wraps: Form


def settled(number: Form, allowed: Range, q: int) -> Settled:
    """Raises NotProven unless, modulo 2^24, the number is one within `allowed` with a meaning."""
    dropped: dict[Atom, int] = {
        atom: weight // RADIX
        for atom, weight in number.weights.items()
        if weight % RADIX == 0 and isinstance(atom, Quotient)
    }
    kept = {atom: weight for atom, weight in number.weights.items() if atom not in dropped}
    terms = _in_remainders(kept, number.constant)
    values = _range_of(terms)
    turns = (values.low - allowed.low + RADIX // 4) // RADIX if not allowed.holds(values) else 0
    values = values.raised(-turns * RADIX)
    if not allowed.holds(values):
        raise NotProven(
            f"overflow: this value may be anywhere in {list(values)}, and what follows is right "
            f"only in {list(allowed)}"
        )
    terms[()] = terms.get((), 0) - turns * RADIX * _SCALE
    return Settled(values, _meaning_of(terms, q), Form(dropped, turns, 0, 1))


def range_of(form: Form) -> Range:
    """Bounds a form, with what is known of the words that its bytes belong to."""
    return _range_of(_in_remainders(dict(form.weights), form.constant))


def _in_remainders(weights: dict[Atom, int], constant: int) -> dict[Monomial, int]:
    """Returns the form times _SCALE, without quotients, and with its products multiplied out."""
    scaled = {atom: weight * _SCALE for atom, weight in weights.items()}
    constant *= _SCALE
    while quotients := [atom for atom in scaled if type(atom) is Quotient]:
        newest = max(quotients, key=number_of)
        share, rest = divmod(scaled.pop(newest), newest.divisor)
        if rest:
            raise NotProven("what is carried or cut off here does not cancel", newest.address)
        scaled[Atom(0, newest.divisor - 1)] = -share
        constant += share * newest.dividend.constant
        for atom, weight in newest.dividend.weights.items():
            if total := scaled.get(atom, 0) + share * weight:
                scaled[atom] = total
            else:
                del scaled[atom]
    return dict(Form(scaled, constant, 0, 0).expanded())


def _range_of(terms: dict[Monomial, int]) -> Range:
    """Bytes with the weights of a word, or of a product of words, count as that, which is less."""
    terms = dict(terms)
    for lowest, unit in list(terms.items()):
        wholes = [a.whole for a in lowest if type(a) is Byte and a is a.whole.bytes[0]]
        if not wholes or len({*wholes}) < len(lowest):
            continue
        spelt: dict[Monomial, int] = {
            tuple(byte for byte, _ in parts): unit * prod(weight for _, weight in parts)
            for parts in choices(*(zip(whole.bytes, _WEIGHTS, strict=True) for whole in wholes))
        }
        if all(terms.get(monomial) == weight for monomial, weight in spelt.items()):
            for monomial in spelt:
                del terms[monomial]
            terms[tuple(wholes)] = unit
    low = high = 0
    for monomial, weight in terms.items():
        corners = [weight * prod(ends) for ends in choices(*((a.low, a.high) for a in monomial))]
        low, high = low + min(corners), high + max(corners)
    return Range(-(-low // _SCALE), high // _SCALE)


def _meaning_of(terms: dict[Monomial, int], q: int) -> Polynomial:
    """Writes each lowest byte as its word less the other two. All bytes must then cancel."""
    in_words: defaultdict[Monomial, int] = defaultdict(int)
    for monomial, weight in terms.items():
        for parts in choices(*map(_spelt_by_word, monomial)):
            atoms = tuple(sorted((atom for atom, _ in parts), key=number_of))
            in_words[atoms] += weight * prod(factor for _, factor in parts)
    by_bytes: defaultdict[Monomial, list[tuple[int, Polynomial]]] = defaultdict(list)
    for monomial, weight in in_words.items():
        if factor := _modulo(weight, q):
            meanings = [atom.meaning for atom in monomial if type(atom) is Whole] or [ONE]
            meaning = meanings[0]
            for other in meanings[1:]:
                meaning = product(meaning, other, q)
            by_bytes[tuple(a for a in monomial if type(a) is not Whole)].append((factor, meaning))
    sums = {atoms: combined(parts, q) for atoms, parts in by_bytes.items()}
    if any(atoms and next(total.items(), None) for atoms, total in sums.items()):
        raise NotProven("this value is no sum of products of earlier ones, modulo q")
    return sums.get((), Polynomial({}))


def _spelt_by_word(atom: Atom) -> list[tuple[Atom, int]]:
    if type(atom) is not Byte or atom is not atom.whole.bytes[0]:
        return [(atom, 1)]
    _, middle, top = atom.whole.bytes
    return [(atom.whole, 1), (middle, -_WEIGHTS[1]), (top, -_WEIGHTS[2])]


def _modulo(weight: int, q: int) -> int:
    """Takes _SCALE out again. A true fraction has a meaning only if q is odd."""
    whole, rest = divmod(weight, _SCALE)
    if rest and q % 2 == 0:
        raise NotProven("this value is a quotient, which has no meaning modulo an even q")
    return (weight * pow(_SCALE, -1, q) if rest else whole) % q
