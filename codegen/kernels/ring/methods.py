"""The ways to multiply two polynomials exactly, and the choice among them."""

from dataclasses import dataclass

from codegen.kernels.contract import Ring
from codegen.kernels.parts import Part
from codegen.kernels.remainders import Remainder
from codegen.kernels.ring.crt import LEAST_N, Cover, CrtPlan
from codegen.kernels.ring.karatsuba import KaratsubaPlan
from codegen.kernels.ring.transforms import Convolver
from codegen.profiles import Profile
from rlwe_ref.ntt import Transform

# Rough cycles of the assembly, which only have to rank the methods.
_BASE_PRODUCT = 1400  # of Karatsuba's, with its share of the sums
_LAYER = {True: 66, False: 130}  # a coefficient, in three transforms, by whether they merge layers
_RECOMBINING = 60  # a coefficient and a prime


class Method:
    """Its C is in templates/kernels/ring/by_NAME.j2."""

    name: str
    summary: str

    def buffer_bytes(self, poly_bytes: int, *, is_small: bool) -> int:
        return 0

    def parts(self, profile: Profile) -> tuple[Part, ...]:
        return ()

    def remainders(self, profile: Profile) -> tuple[Remainder, ...]:
        return ()


@dataclass(frozen=True)
class OwnTransform(Method):
    transform: Transform
    tuned: Convolver | None = None  # for the assembly, in place of the public kernels

    name = "transform"
    summary = "the ring's own transform"

    def buffer_bytes(self, poly_bytes: int, *, is_small: bool) -> int:
        return poly_bytes

    def parts(self, profile: Profile) -> tuple[Part, ...]:
        return (self.tuned.part,) if self.tuned and profile.has_assembly else ()


@dataclass(frozen=True)
class Schoolbook(Method):
    name = "schoolbook"
    summary = "every coefficient times every other"


@dataclass(frozen=True)
class Karatsuba(Method):
    plan: KaratsubaPlan

    name = "karatsuba"
    summary = "Karatsuba's method on 16-bit words, down to 8 coefficients"

    def buffer_bytes(self, poly_bytes: int, *, is_small: bool) -> int:
        return self.plan.buffer_bytes + poly_bytes * is_small

    def parts(self, profile: Profile) -> tuple[Part, ...]:
        return (self.plan.part(profile),)


@dataclass(frozen=True)
class HelperPrimes(Method):
    cover: Cover
    recombine: str  # the name of that function
    small: int  # bounds the signed bytes that may enter the folder's transforms

    name = "primes"

    @property
    def summary(self) -> str:  # type: ignore[override]
        *others, last = map(str, self.cover.primes)
        if not others:
            return f"a transform modulo {last}"
        primes = f"{', '.join(others)} and {last}"
        return f"transforms modulo {primes}, and the Chinese remainder theorem"

    @property
    def arrays(self) -> int:
        """One for each prime. The last one's second factor lies in a narrow result."""
        return len(self.cover.primes) + self.cover.ring.is_wide

    def plan(self, profile: Profile) -> CrtPlan:
        return CrtPlan(self.recombine, self.cover, profile, self.small)

    def buffer_bytes(self, poly_bytes: int, *, is_small: bool) -> int:
        return 2 * self.cover.ring.n * self.arrays

    def parts(self, profile: Profile) -> tuple[Part, ...]:
        return self.plan(profile).parts

    def remainders(self, profile: Profile) -> tuple[Remainder, ...]:
        return self.plan(profile).remainders


def without_transform(
    ring: Ring, profile: Profile, small: int | None = None, beside: Method | None = None
) -> Method:
    """Returns the method for any two factors, or `beside` that one, for a factor within `small`."""
    if ring.n < LEAST_N:
        return Schoolbook()
    most = small if small and beside else ring.q - 1
    shares = most < ring.q and not profile.spends_flash  # its primes, whose tables are large
    among = beside.cover.primes if shares and isinstance(beside, HelperPrimes) else ()
    cover = Cover.of(ring, most, among)
    if KaratsubaPlan.suits(ring):
        halving = KaratsubaPlan(ring)
        each = _LAYER[profile.spends_flash] * (ring.n.bit_length() - 1) + _RECOMBINING
        if _BASE_PRODUCT * 3**halving.levels <= len(cover.primes) * ring.n * each:
            return Karatsuba(halving)
    return HelperPrimes(cover, "recombine_small" if beside else "recombine", small or 0)
