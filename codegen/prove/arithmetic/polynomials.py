"""A meaning is a polynomial modulo q in a kernel's inputs, which are numbered from 0."""

from collections.abc import Iterable, Iterator

import numpy as np

from rlwe_ref.ntt import Vector

Monomial = tuple[int, ...]  # the inputs that it multiplies, in rising order
CONSTANT: Monomial = ()
MOST_SPARSE = 16  # terms; beyond that a vector is faster than a dictionary


class Polynomial:
    """It is the sum of `terms`, in which no coefficient is 0, and of `linear`.

    A transform's values come to depend on all inputs. Their coefficients are then kept in the
    vector `linear`, by the input's number, and `terms` has only the other monomials.
    """

    __slots__ = ("linear", "terms")

    def __init__(self, terms: dict[Monomial, int], linear: Vector | None = None) -> None:
        self.terms, self.linear = terms, linear

    def items(self) -> Iterator[tuple[Monomial, int]]:
        """Gives each monomial whose coefficient is not 0."""
        yield from self.terms.items()
        if self.linear is not None:
            for number in np.flatnonzero(self.linear).tolist():
                yield (number,), int(self.linear[number])

    def coefficient(self, monomial: Monomial) -> int:
        if self.linear is not None and _is_input(monomial) and monomial[0] < len(self.linear):
            return int(self.linear[monomial[0]])
        return self.terms.get(monomial, 0)


ZERO, ONE = Polynomial({}), Polynomial({CONSTANT: 1})


def symbol(number: int) -> Polynomial:
    """Gives the input with that number. A negative number names a byte that was set apart."""
    return Polynomial({(number,): 1})


def combined(parts: Iterable[tuple[int, Polynomial]], q: int) -> Polynomial:
    """Adds up the polynomials, each times its factor."""
    total: dict[Monomial, int] = {}
    vectors = []
    for factor, polynomial in parts:
        if factor := factor % q:
            for monomial, coefficient in polynomial.terms.items():
                total[monomial] = total.get(monomial, 0) + factor * coefficient
            if polynomial.linear is not None:
                vectors.append(polynomial.linear * factor)
    terms = {monomial: rest for monomial, sum_ in total.items() if (rest := sum_ % q)}
    if not vectors and len(terms) <= MOST_SPARSE:
        return Polynomial(terms)
    inputs = [monomial[0] for monomial in terms if _is_input(monomial)]
    linear = np.zeros(max([max(inputs, default=0) + 1, *map(len, vectors)]), np.int64)
    if inputs:
        linear[inputs] = [terms.pop((number,)) for number in inputs]
    for vector in vectors:
        linear[: len(vector)] += vector
    return Polynomial(terms, linear - linear // q * q)  # numpy divides faster than it takes `%`


def product(left: Polynomial, right: Polynomial, q: int) -> Polynomial:
    rows = (
        (factor, Polynomial({tuple(sorted(first + second)): c for second, c in right.items()}))
        for first, factor in left.items()
    )
    return combined(rows, q)


def are_equal(left: Polynomial, right: Polynomial, q: int) -> bool:
    return next(combined([(1, left), (-1, right)], q).items(), None) is None


def relation(given: Polynomial, wanted: Polynomial, q: int) -> tuple[int, int] | None:
    """Finds the slope and offset with which wanted = slope * given + offset, if there are any."""
    slopes = (wanted.coefficient(m) * pow(c, -1, q) % q for m, c in given.items() if m != CONSTANT)
    slope = next(slopes, 0)
    rest = combined([(1, wanted), (-slope, given)], q)
    is_constant = all(monomial == CONSTANT for monomial, _ in rest.items())
    return (slope, rest.coefficient(CONSTANT)) if is_constant else None


def _is_input(monomial: Monomial) -> bool:
    return len(monomial) == 1 and monomial[0] >= 0
