"""Picks the helper primes, whose product covers every result of a product over the integers."""

import math
from collections.abc import Sequence
from functools import cache
from itertools import combinations

from rlwe_ref.params import LARGEST_NARROW
from rlwe_ref.rings import is_prime

_SPECIAL = 256  # a prime that is 1 modulo this saves two multiplications in each product
_ROOMY = 19_000  # about where 16 bits stop leaving room for unreduced sums
_COVER = 2.25  # times the bound: twice for the sign, and a margin for estimating the wraps
_CANDIDATES = 12


@cache
def helper_primes(n: int, q: int, bound: int, among: tuple[int, ...] = ()) -> tuple[int, ...]:
    """Returns the cheapest primes that tell all integers of at most `bound` in size apart."""
    ranked = sorted(among or with_transform(n), key=lambda prime: _cost(n, q, prime))
    return _cheapest(n, q, bound, sorted({*ranked[:_CANDIDATES], max(ranked)}))


def with_transform(n: int) -> list[int]:
    """Lists the primes that may be helpers at this degree."""
    step = max(_SPECIAL, n // 2)
    return [p for p in range(step + 1, LARGEST_NARROW + 1, step) if is_prime(p)]


def _cheapest(n: int, q: int, bound: int, primes: Sequence[int]) -> tuple[int, ...]:
    choices = (each for count in range(len(primes)) for each in combinations(primes, count + 1))
    enough = (choice for choice in choices if math.prod(choice) > _COVER * bound)
    return min(enough, key=lambda choice: sum(_cost(n, q, prime) for prime in choice))


def _cost(n: int, q: int, prime: int) -> float:
    """Estimates it in hundredths of what a small prime with a complete transform takes."""
    is_complete = prime % (2 * n) == 1
    reducing = 100 * (prime > _ROOMY) + prime / 1000
    return 100 + reducing + 20 * (not is_complete) + 25 * (prime < q)
