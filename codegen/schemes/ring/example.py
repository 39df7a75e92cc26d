"""One product of a ring, worked out by each method, for the lessons and the report."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from codegen.explain.exercise import Exercise
from codegen.kernels.ring.crt import Cover
from rlwe_ref import Poly, Ring
from rlwe_ref.ntt import Vector


@dataclass(frozen=True)
class Residues:
    """The product modulo one prime that has a transform."""

    prime: int
    a: list[int]  # transformed, like the next two
    b: list[int]
    pointwise: list[int]
    product: list[int]


@dataclass(frozen=True)
class Example:
    ring: Ring
    a: tuple[int, ...]
    b: tuple[int, ...]

    @classmethod
    def of(cls, ring: Ring, exercise: Exercise) -> "Example":
        """By default a counts down from q − 1 and b in thirds of q, so that sums grow large."""
        n, q = ring.n, ring.q
        default = [*(q - 1 - i for i in range(n)), *((i + 1) * (q // 3 + 1) for i in range(n))]
        values = exercise.values(default, q)
        return cls(ring, tuple(values[:n]), tuple(values[n:]))

    @cached_property
    def whole(self) -> list[int]:
        """It is the product over the integers, with x^n = −1."""
        return _negacyclic(np.array(self.a), np.array(self.b))

    @property
    def product(self) -> list[int]:
        return list(Poly(self.ring, self.a) * Poly(self.ring, self.b))

    def modulo(self, prime: int) -> Residues:
        a, b = (Poly(Ring(self.ring.n, prime), factor).ntt() for factor in (self.a, self.b))
        return Residues(prime, list(a), list(b), list(a * b), list((a * b).intt()))

    def lifted(self, cover: Cover) -> int:
        """Returns the sum of coefficient 0's residues, each times its prime's unit."""
        residues = (self.modulo(prime).product[0] for prime in cover.primes)
        return sum(residue * unit for residue, unit in zip(residues, cover.units, strict=True))

    def halves(self) -> dict[str, list[int]]:
        """Returns the three products of half the size that Karatsuba's method takes."""
        a, b = np.array(self.a), np.array(self.b)
        pairs = {
            "E": (a[::2], b[::2]),
            "O": (a[1::2], b[1::2]),
            "S": (a[::2] + a[1::2], b[::2] + b[1::2]),
        }
        return {name: [v % self.ring.q for v in _negacyclic(*pair)] for name, pair in pairs.items()}


def _negacyclic(a: Vector, b: Vector) -> list[int]:
    plain = np.append(np.convolve(a, b), 0)
    return [int(value) for value in plain[: len(a)] - plain[len(a) :]]
