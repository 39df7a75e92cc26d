"""Noise polynomials from a stream of bytes."""

from collections.abc import Iterable, Iterator
from itertools import islice

from rlwe_ref.errors import RlweError, as_integer, check_length, quoted
from rlwe_ref.knuth_yao import algorithm_3, probability_matrix
from rlwe_ref.noise import Binomial, Gaussian, Noise
from rlwe_ref.params import Params, check_params
from rlwe_ref.ring import NttPoly, Poly
from rlwe_ref.streams import bits_of, key_stream


def sample(params: Params, seed: bytes, stream: int) -> Poly:
    """Returns the noise polynomial of one stream of a seed."""
    source = _checked_stream(params, seed, stream)
    return Poly(params, islice(draws(params.noise, source), params.n))


def sample_uniform(params: Params, seed: bytes, stream: int) -> NttPoly:
    """Returns the uniform polynomial of one stream of a public seed, taken as transformed."""
    source = _checked_stream(params, seed, stream)
    groups = zip(*[source] * params.word_bytes, strict=True)
    words = (int.from_bytes(group, "little") for group in groups)
    return NttPoly(params, islice(accepted(params, words), params.n))


def accepted(params: Params, words: Iterable[int]) -> Iterator[int]:
    """Samples by rejection: yields the low bits of each word, if they are below q."""
    candidates = (word % (1 << params.bits) for word in words)
    return (value for value in candidates if value < params.q)


def draws(noise: Noise, source: Iterator[int]) -> Iterator[int]:
    """Yields signed samples, for as long as they are asked for."""
    if isinstance(noise, Gaussian):
        return _gaussian(noise, source)
    if isinstance(noise, Binomial):
        return _binomial(noise.k, bits_of(source))
    return bits_of(source)


def _checked_stream(params: Params, seed: bytes, stream: int) -> Iterator[int]:
    check_params(params)
    check_length("seed", seed, params.seed_bytes, RlweError)
    stream = as_integer("the stream", stream)
    if not 0 <= stream <= 0xFF:
        raise RlweError(f"there is no stream {quoted(stream)}; use 0 to 255")
    return key_stream(seed, stream)


def _gaussian(noise: Gaussian, source: Iterator[int]) -> Iterator[int]:
    matrix = probability_matrix(noise)
    for signs in source:
        for j in range(8):
            magnitude = algorithm_3(matrix, source)
            yield -magnitude if signs >> j & 1 else magnitude


def _binomial(k: int, bits: Iterator[int]) -> Iterator[int]:
    while True:
        yield sum(islice(bits, k)) - sum(islice(bits, k))
