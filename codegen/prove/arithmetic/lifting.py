"""Turns a sum over several variables into a new variable, with its range and its meaning.

Each variable's share of the sum is a table. It is *lifted*: read as integers, modulo the word's
size, so that it is an affine function of the variable modulo q. That is checked for every entry,
and it is where a wrong product, a wrong reduction or an earlier overflow shows.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from codegen.prove.arithmetic.polynomials import ONE, ZERO, Polynomial, combined, product
from codegen.prove.arithmetic.sums import UNIT, Expression, Product
from codegen.prove.arithmetic.tables import Table
from codegen.prove.arithmetic.variables import (
    MOST_VALUES,
    Column,
    Interval,
    Values,
    Variable,
    interval,
)
from codegen.prove.findings import NotProven

Integers = NDArray[np.signedinteger]
_Share = tuple[tuple[Column, bool, int], ...]  # each column, whether it is signed, and its weight


class Affine(NamedTuple):
    """It stands for integers from `low` to `high` that are slope * variable + offset, modulo q."""

    low: int
    high: int
    slope: int
    offset: int


class Wrong(NotProven):
    """A table is no affine function of its variable. Most are caught, so the reason is put off."""

    def __init__(
        self, variable: Variable, readings: Iterable[Integers], q: int, made_at: int | None
    ) -> None:
        super().__init__("this depends on what the caller left behind", made_at)
        self._variable, self._readings, self._q = variable, readings, q

    def explained(self) -> NotProven:
        variable, values = self._variable, self._variable.values.integers
        if variable.meaning is None:
            return self
        right = max((values[_affine_run(entries, self._q)] for entries in self._readings), key=len)
        whole = f"[{values.min()}, {values.max()}]"
        if variable.made_at is None or len(right) < len(values) // 8:
            what = f"this is not a multiple modulo {self._q} of the value in {whole} that it takes"
            return NotProven(what, self.address)
        return NotProven(
            f"overflow: this sum may be anywhere in {whole}, and what follows is right only in "
            f"[{right.min()}, {right.max()}]",
            variable.made_at,
        )


def lifted_sum(terms: Expression, length: int, q: int, at: int) -> tuple[Interval, Polynomial]:
    """Finds the range and meaning of an integer that a word of `length` bytes equals, modulo its
    size. Raises NotProven.
    """
    common = UNIT
    for weight in terms.values():
        common |= weight
    common &= -common  # the largest power of two that divides every weight
    scale = UNIT // common
    if (size := scale << 8 * length) >= 1 << 56:
        raise NotProven("this sum has more bytes than can be followed", at)
    constant, singles, pairs = 0, dict[Variable, list[Table]](), _Pairs()
    for term, weight in terms.items():
        if term is None:
            constant = weight // common
        elif type(term) is Table:
            singles.setdefault(term.variable, []).append(term)
        else:
            assert type(term) is Product
            pairs.add(term, weight // common)
    low = high = constant
    unscale, parts = pow(scale, -1, q), []
    for variable, tables in singles.items():
        share = tuple([(table.column, False, terms[table] // common) for table in tables])
        if (lifted := _lifted(variable, share, size, q)) is None:
            made_at = max(table.made_at or 0 for table in tables) or at
            raise Wrong(variable, _readings(share, size), q, made_at)
        low, high, constant = low + lifted.low, high + lifted.high, constant + lifted.offset
        parts.append((unscale * lifted.slope, variable.meaning or ZERO))
    factors = list(pairs.factors(q, at))
    for (_, a), (_, b) in factors:
        corners = a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high
        low, high = low + min(corners), high + max(corners)
    low, high = -(-low // scale), high // scale
    if high - low >= MOST_VALUES:
        raise NotProven(f"overflow: this sum may be anywhere in [{low}, {high}]", at)
    for left, right in factors:
        parts.append((unscale, product(meaning_of(*left, q), meaning_of(*right, q), q)))
    return interval(low, high), combined([(unscale * constant, ONE), *parts], q)


def meaning_of(variable: Variable, lifted: Affine, q: int) -> Polynomial:
    return combined([(lifted.slope, variable.meaning or ZERO), (lifted.offset, ONE)], q)


def has_meaning(variable: Variable, lifted: Affine) -> bool:
    """What the caller left has no meaning, so only a constant may come of it."""
    return not lifted.slope or variable.meaning is not None


def _lifted(variable: Variable, share: _Share, size: int | None, q: int) -> Affine | None:
    found = _narrowest_lift(variable.values, share, size, q)
    return found if found and has_meaning(variable, found) else None


@lru_cache(maxsize=512)
def _narrowest_lift(values: Values, share: _Share, size: int | None, q: int) -> Affine | None:
    if all(weight < 0 for *_, weight in share):  # a butterfly subtracts what it has just added
        negated = tuple([(column, is_signed, -weight) for column, is_signed, weight in share])
        found = _narrowest_lift(values, negated, size, q)
        return found and Affine(-found.high, -found.low, -found.slope % q, -found.offset % q)
    attempts = (affine(values, entries, q) for entries in _readings(share, size))
    return next(filter(None, attempts), None)


def _entries(share: _Share, size: int) -> Integers:
    """Adds up the share's columns, in a type that leaves room to move them by `size`."""
    reach = size + 255 * sum(abs(weight) for *_, weight in share)
    if reach >= 1 << 61:
        raise NotProven("this sum has more bytes than can be followed")
    kind = type_for(reach)
    parts = [np.multiply(c.read(is_signed), weight, dtype=kind) for c, is_signed, weight in share]
    total: Integers = parts[0]
    for part in parts[1:]:
        total += part
    return total


def type_for(reach: int) -> type[np.signedinteger]:
    """Picks the fastest type with room for differences of integers up to that size, and for q."""
    return np.int32 if reach < 1 << 29 else np.int64


def _readings(share: _Share, size: int | None) -> Iterator[Integers]:
    """Gives the entries as they are, or moved by multiples of `size` into a window that long."""
    entries = _entries(share, size or 0)
    if size is None or (high := entries.max()) - (low := entries.min()) < size // 2:
        yield entries
        return
    half = size // 2 - int(high <= 0)
    signed = entries + half
    signed &= size - 1
    signed -= half
    yield from (signed, entries) if np.ptp(signed) < high - low else (entries, signed)
    taken = np.sort(entries & size - 1)  # else the window starts after the widest gap
    start = int(taken[np.diff(taken, prepend=taken[-1] - size).argmax()])
    yield (entries - start & size - 1) + start


def affine(values: Values, entries: Integers, q: int) -> Affine | None:
    """Checks that every entry is the same affine function of its value, modulo q."""
    if isinstance(values, Interval):
        first, rest = values.low, entries[1:] - entries[:-1]
        slope = rest.item(0) % q if len(rest) else 0
        rest -= slope
    else:
        first, runs = values.integers.item(0), (values.integers - values.integers[0]) % q
        other = int(np.argmax(runs != 0))
        rise = entries.item(other) - entries.item(0)
        slope = rise * pow(runs.item(other), -1, q) % q if other else 0
        rest = entries - slope * runs - entries.item(0)
    multiples = rest // q  # numpy divides faster than it takes remainders
    multiples *= q
    if (multiples != rest).any():
        return None
    offset = (entries.item(0) - slope * first) % q
    return Affine(int(entries.min()), int(entries.max()), slope, offset)


def _affine_run(entries: Integers, q: int) -> slice:
    """Finds the longest stretch with even steps."""
    steps = np.diff(entries) % q
    breaks = np.flatnonzero(steps != np.bincount(steps).argmax())
    edges = np.concatenate([[-1], breaks, [len(steps)]])
    longest = int(np.diff(edges).argmax())
    return slice(int(edges[longest]) + 1, int(edges[longest + 1]) + 1)


class _Pairs:
    """It sorts the products of bytes by their two variables."""

    def __init__(self) -> None:
        self._weights: dict[tuple[Variable, Variable], dict[_Byte, dict[_Byte, int]]] = {}

    def add(self, term: Product, weight: int) -> None:
        sides = [(term.left, term.left_is_signed), (term.right, term.right_is_signed)]
        if (term.right.variable, term.left.variable) in self._weights:
            sides.reverse()
        (x, x_is_signed), (y, y_is_signed) = sides
        rows = self._weights.setdefault((x.variable, y.variable), {})
        row = rows.setdefault((x.column, x_is_signed), {})
        row[y.column, y_is_signed] = row.get((y.column, y_is_signed), 0) + weight

    def factors(self, q: int, at: int) -> Iterator[tuple["_Factor", "_Factor"]]:
        """Lifts both sides of each pair's share, which must be one product of two words."""
        for (x, y), rows in self._weights.items():
            first = next(iter(rows.values()))
            byte = min(first, key=lambda b: abs(first[b]))
            unit = first[byte]
            if not unit or any(weight % unit for weight in first.values()):
                raise NotProven("this is not the product of two words", at)
            right = {b: weight // unit for b, weight in first.items()}
            left = {b: row.get(byte, 0) for b, row in rows.items()}
            if any(row != {c: left[b] * w for c, w in right.items()} for b, row in rows.items()):
                raise NotProven("this is not the product of two words", at)
            yield _factor(x, left, q, at), _factor(y, right, q, at)


_Byte = tuple[Column, bool]  # and whether it is signed
_Factor = tuple[Variable, Affine]


def _factor(variable: Variable, weights: dict[_Byte, int], q: int, at: int) -> _Factor:
    share = tuple([(*byte, weight) for byte, weight in weights.items()])
    if (lifted := _lifted(variable, share, None, q)) is None:
        raise Wrong(variable, _readings(share, None), q, at)
    return variable, lifted
