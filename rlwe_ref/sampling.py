"""Noise polynomials from a stream of bytes."""

from collections.abc import Iterator
from itertools import islice

from rlwe_ref.knuth_yao import algorithm_3, probability_matrix
from rlwe_ref.noise import Binomial, Gaussian, Noise
from rlwe_ref.params import Params
from rlwe_ref.ring import Poly
from rlwe_ref.streams import bits_of, key_stream


def sample(params: Params, seed: bytes, stream: int) -> Poly:
    """The noise polynomial of one stream of a seed."""
    return Poly(params, islice(draws(params.noise, key_stream(seed, stream)), params.n))


def draws(noise: Noise, source: Iterator[int]) -> Iterator[int]:
    """Signed samples, for as long as they are asked for."""
    if isinstance(noise, Gaussian):
        return _gaussian(noise, source)
    if isinstance(noise, Binomial):
        return _binomial(noise.k, bits_of(source))
    return bits_of(source)


def _gaussian(noise: Gaussian, source: Iterator[int]) -> Iterator[int]:
    matrix = probability_matrix(noise)
    for signs in source:
        for j in range(8):
            magnitude = algorithm_3(matrix, source)
            yield -magnitude if signs >> j & 1 else magnitude


def _binomial(k: int, bits: Iterator[int]) -> Iterator[int]:
    while True:
        yield sum(islice(bits, k)) - sum(islice(bits, k))
