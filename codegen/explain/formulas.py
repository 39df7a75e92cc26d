"""How the lessons spell a product out."""

from collections.abc import Iterable

from rlwe_ref import NttPoly
from rlwe_ref.ntt import transform_of


def products(pairs: Iterable[tuple[int, int]]) -> str:
    return " + ".join(f"{_factor(a)} * {_factor(b)}" for a, b in pairs)


def first_coefficient(left: NttPoly, right: NttPoly) -> str:
    """Returns the formula for entry 0 of the polynomials' product."""
    transform = transform_of(left.params)
    straight, wrapped = products([(left[0], right[0])]), wrapped_pairs(left, right)
    return f"({straight} + {transform.roots[0]} * ({products(wrapped)}))" if wrapped else straight


def wrapped_pairs(left: NttPoly, right: NttPoly) -> list[tuple[int, int]]:
    """Lists the factors whose products pass the first block's end, and come back at entry 0."""
    size = transform_of(left.params).block_size
    return [(left[i], right[size - i]) for i in range(1, size)]


def _factor(value: int) -> str:
    return f"({value})" if value < 0 else str(value)
