"""The sets that are tried: every degree and modulus inside the limits, with each kind of noise."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache

from codegen.search import cycles
from codegen.search.screening import least_modulus, secure_moduli
from rlwe_ref import Binary, Binomial, Gaussian, Params
from rlwe_ref.noise import BINOMIAL_LIMITS, SIGMA_LIMITS, Noise
from rlwe_ref.params import BINARY_LIMITS, DEGREES, supported_primes


@dataclass(frozen=True)
class Family:
    name: str
    noises: tuple[Noise, ...]
    moduli: Callable[[int], Sequence[int]]  # for a degree, rising
    cycles: Callable[[Params], int]
    caveat: str | None = None  # a set with one never displaces a set without

    def candidates(self, bits: int, failure: float) -> Iterator[Params]:
        """Yields the sets that pass the screening, which are a few more than meet the bounds."""
        for n in DEGREES:
            for noise in self.noises:
                if secure := secure_moduli(n, noise, self.moduli(n), bits):
                    least, aes_bits = least_modulus(n, noise, failure), _aes_bits(bits)
                    moduli = (q for q in secure if q >= least)
                    yield from (Params(n, q, noise, aes_bits=aes_bits) for q in moduli)


def _aes_bits(bits: int) -> int | None:
    """Picks AES's key size: a seed must not be easier to guess than the lattice is to reduce."""
    return 256 if bits > 128 else None


def _widths() -> Iterator[Decimal]:
    """Yields Gaussian widths, each about a tenth more than the one before."""
    sigma, last = (Decimal(limit.numerator) / limit.denominator for limit in SIGMA_LIMITS)
    while sigma < last:
        yield sigma
        sigma = round(sigma * Decimal("1.1"), 2 if sigma < 1 else 1)
    yield last


_primes = cache(supported_primes)
FAMILIES = (
    Family(
        "binomial",
        tuple(map(Binomial, range(BINOMIAL_LIMITS[0], BINOMIAL_LIMITS[1] + 1))),
        _primes,
        cycles.with_binomial_noise,
    ),
    Family(
        "Gaussian",
        tuple(Gaussian(sigma=sigma) for sigma in _widths()),
        _primes,
        cycles.with_gaussian_noise,
        "in hs and me, the Gaussian sampler's time depends on the secret noise",
    ),
    Family(
        "binary",
        (Binary(),),
        lambda _: range(BINARY_LIMITS[0], BINARY_LIMITS[1] + 1),
        cycles.with_binary_noise,
        "the estimate leaves out hybrid attacks, which are strongest on binary noise",
    ),
)
