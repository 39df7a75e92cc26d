"""A whole product over helper primes, put together by the Chinese remainder theorem."""

import math
from dataclasses import dataclass
from functools import cached_property

from codegen.chips.abi import RETURN_ADDRESS
from codegen.kernels.contract import Range, Ring
from codegen.kernels.parts import Part, Source
from codegen.kernels.remainders import Remainder, Wraps, of_number
from codegen.kernels.ring.primes import helper_primes
from codegen.kernels.ring.transforms import Convolver, helper
from codegen.profiles import Profile
from rlwe_ref.ntt import transform_over

LEAST_N = 8  # the assembly's transforms start here


@dataclass(frozen=True)
class Cover:
    """Primes that tell apart all that a polynomial in [0, q) times one within `most` can be."""

    ring: Ring
    most: int
    primes: tuple[int, ...]

    @classmethod
    def of(cls, ring: Ring, most: int, among: tuple[int, ...] = ()) -> "Cover":
        bound = cls(ring, most, ()).bound
        return cls(ring, most, helper_primes(ring.n, ring.q, bound, among))

    @property
    def bound(self) -> int:
        """No coefficient of the product over the integers is larger in size."""
        return self.ring.n * (self.ring.q - 1) * self.most

    @property
    def whole(self) -> int:
        return math.prod(self.primes)

    @property
    def units(self) -> tuple[int, ...]:
        """Each is 1 modulo its own prime, and 0 modulo the others."""
        others = ((self.whole // prime, prime) for prime in self.primes)
        return tuple(rest * pow(rest, -1, prime) for rest, prime in others)


@dataclass(frozen=True)
class CrtPlan:
    name: str  # of the function that recombines
    cover: Cover
    profile: Profile
    small: int = 0  # bounds the signed bytes that may enter its transforms

    @cached_property
    def helpers(self) -> tuple[Convolver, ...]:
        ring, small = self.cover.ring, self.small
        ranges = {p: Range(-small, max(small, min(p, ring.q) - 1)) for p in self.cover.primes}
        return tuple(helper(transform_over(ring.n, p), self.profile, ranges[p]) for p in ranges)

    @property
    def parts(self) -> tuple[Part, ...]:
        copies = Part((Source("_copies.S", "kernels/ring/copies.S.j2", self),), RETURN_ADDRESS)
        return (*(each.part for each in self.helpers), *[copies] * self.profile.has_assembly)

    @cached_property
    def recombine(self) -> Remainder:
        """Making it proves that it is exact, for whatever the inverse transforms may leave."""
        cover = self.cover
        return Remainder(
            self.name,
            "a coefficient, from its residues",
            cover.ring.q,
            tuple(each.outputs for each in self.helpers),
            cover.units,
            stride=cover.ring.n,
            wraps=Wraps(cover.whole, cover.bound),
        )

    @cached_property
    def entries(self) -> dict[int, Remainder]:
        """By prime, for those that a coefficient may reach."""
        values = Range(0, self.cover.ring.q - 1)
        return {
            prime: of_number(f"mod{prime}_enter", f"a coefficient modulo {prime}", prime, values)
            for prime in self.cover.primes
            if prime <= values.high
        }

    @property
    def remainders(self) -> tuple[Remainder, ...]:
        return (*self.entries.values(), self.recombine)
