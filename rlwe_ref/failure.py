"""How often decryption goes wrong, over random keys and seeds.

Decryption sees the encoded message plus e1·r1 + e2·r2 + e3. One coefficient of that is a sum of
2n independent products and one more sample, so convolution gives its distribution exactly.
Different coefficients are not independent, so for a whole message there is only the union bound.
In a module of rank k the products are those of vectors, and there are k times as many.
"""

import random
from functools import lru_cache
from itertools import accumulate, repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rlwe_ref.distribution import Distribution, Masses, noise_distribution, rounding_distribution
from rlwe_ref.long_sums import symmetric_sum
from rlwe_ref.mistaken_keys import is_blank
from rlwe_ref.mlkem.params import KemParams
from rlwe_ref.noise import Binomial
from rlwe_ref.params import Params
from rlwe_ref.scheme import decoded_bits, decrypt, encrypt_derand, keypair_derand, noise_centre

RESOLUTION = 2.0**-400  # a smaller probability that is not zero is reported as this
_FFT_RESOLUTION = 2.0**-16  # an FFT's error, about 2^−40 in all, leaves seven digits of this
_LARGEST_CONVOLVED = 250  # a standard deviation. Only a narrow q keeps larger noise to few values


def decryption_noise(params: Params, k: int = 0) -> Distribution:
    """Returns coefficient k's noise modulo q, less the centre that the decoder takes off."""
    if not params.is_binary:
        return _symmetric_noise(params, 1)
    # The products of k + 1 pairs in each of e1·r1 and e2·r2 are added. The rest pass x^n.
    sums, q = _binary_sums(params), params.q
    products = sums[k + 1].plus(sums[params.n - 1 - k].negated(), q)
    return products.plus(noise_distribution(params.noise).shifted(-noise_centre(params, k)), q)


def bit_failures(params: Params, rank: int = 1) -> Masses:
    """Entry [k, b] is the probability that bit k decrypts wrongly when it is b."""
    if params.is_binary:
        return np.array([_failures(decryption_noise(params, k), params.q) for k in range(params.n)])
    if params.is_wide:
        return np.tile(_failures(_symmetric_noise(params, rank), params.q), (params.n, 1))
    # Large noise is slow to convolve, but then failures are so common that an FFT resolves them.
    failures = _failures(_rough_noise(params, rank), params.q)
    if min(failures) < _FFT_RESOLUTION:
        failures = _failures(_symmetric_noise(params, rank), params.q)
    return np.tile(failures, (params.n, 1))


@lru_cache(maxsize=3)
def kem_noise(params: KemParams) -> Distribution:
    """Returns a coefficient of ML-KEM's noise, e·y − s·(e1 + Δu) + e2 + Δv.

    Δu and Δv are what compression adds. As in the scheme's own analysis, they are taken to be
    those of uniform values, and independent of the rest.
    """
    q, terms = params.q, params.k * params.n
    secret, error = (noise_distribution(Binomial(eta)) for eta in (params.eta1, params.eta2))
    in_u, in_v = (error.plus(rounding_distribution(q, d), q) for d in (params.du, params.dv))
    pair = secret.times(secret).plus(secret.times(in_u), q)
    return pair.repeated(terms, q).plus(in_v, q)


def kem_bit_failures(params: KemParams) -> Masses:
    """Does as `bit_failures` for ML-KEM, which sends a one as q/2 rounded up."""
    failures = _failures(kem_noise(params), params.q, one=(params.q + 1) // 2)
    return np.tile(failures, (params.n, 1))


def can_fail(params: Params, rank: int = 1) -> bool:
    """Says whether even the most extreme noise can flip a bit."""
    n, largest = params.n, noise_distribution(params.noise).last
    if params.is_binary:
        low = min(-2 * (n - 1 - k) - noise_centre(params, k) for k in range(n))
        high = max(2 * (k + 1) + 1 - noise_centre(params, k) for k in range(n))
    else:
        high = 2 * rank * n * largest**2 + largest
        low = -high
    beyond = params.q // 4 + 2  # noise of this size flips a bit, so larger noise need not be tried
    reach = np.array([max(low, -beyond), min(high, beyond)])
    return any(_flips(reach + params.q // 2 * bit, bit, params.q).any() for bit in (0, 1))


class Trials(NamedTuple):
    """Holds the outcome of a Monte Carlo run."""

    messages: int
    wrong_messages: int
    wrong_bits: int

    @classmethod
    def of(cls, errors: list[int]) -> "Trials":
        """Sums up the number of wrong bits in each message."""
        return cls(len(errors), sum(count > 0 for count in errors), sum(errors))


def wrong_bits(sent: bytes, received: bytes) -> int:
    return sum((a ^ b).bit_count() for a, b in zip(sent, received, strict=True))


def run_trials(params: Params, messages: int, seed: int = 0) -> Trials:
    """Sends random messages through the whole scheme, each under a key of its own."""
    generator = random.Random(seed)
    errors: list[int] = []
    while len(errors) < messages:
        public_key, secret_key = keypair_derand(params, generator.randbytes(params.seed_bytes))
        if is_blank(public_key):
            continue
        sent = generator.randbytes(params.message_bytes)
        coins = generator.randbytes(params.seed_bytes)
        received = decrypt(params, encrypt_derand(params, sent, public_key, coins), secret_key)
        errors.append(wrong_bits(sent, received))
    return Trials.of(errors)


def _failures(noise: Distribution, q: int, one: int | None = None) -> list[float]:
    sent = enumerate((0, one or q // 2))
    return [float(noise.masses[_flips(noise.values + value, bit, q)].sum()) for bit, value in sent]


def _flips(noisy: NDArray[np.int64], bit: int, q: int) -> NDArray[np.bool_]:
    flips: NDArray[np.bool_] = decoded_bits(q, noisy % q) != bit
    return flips


def _rough_noise(params: Params, rank: int) -> Distribution:
    sample, q = noise_distribution(params.noise), params.q
    product, single = (
        np.fft.rfft(np.bincount(term.values % q, term.masses, minlength=q))
        for term in (sample.times(sample), sample)
    )
    return Distribution(0, np.fft.irfft(product ** (2 * rank * params.n) * single, q))


@lru_cache(maxsize=8)
def _symmetric_noise(params: Params, rank: int) -> Distribution:
    """Returns any coefficient's noise. Signs do not matter, so all coefficients are alike."""
    sample = noise_distribution(params.noise)
    product, count = sample.times(sample), 2 * rank * params.n
    if params.is_wide and count * product.variance > _LARGEST_CONVOLVED**2:
        return symmetric_sum(product, count).plus(sample, params.q)
    return product.repeated(count, params.q).plus(sample, params.q)


@lru_cache(maxsize=2)
def _binary_sums(params: Params) -> tuple[Distribution, ...]:
    """Entry j is the sum of 2j products."""
    sample = noise_distribution(params.noise)
    pair = sample.times(sample).plus(sample.times(sample), params.q)
    zero = Distribution(0, np.ones(1))
    sums = accumulate(repeat(pair, params.n), lambda a, b: a.plus(b, params.q), initial=zero)
    return tuple(sums)
