"""How each kind of noise is steered to chosen samples, and what it should look like."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import Protocol

import mpmath

from codegen.kernels.sampler import PAPER_PROFILES
from codegen.kernels.walk_budget import spare_bytes
from codegen.schemes.lpr.verification import walks
from codegen.sim import Library
from rlwe_ref import Binomial, Gaussian, Params
from rlwe_ref.noise import Noise
from rlwe_ref.packing import pack


class Steering(Protocol):
    @property
    def extremes(self) -> tuple[int, int]:
        """The least and the greatest sample that the sampler can give."""

    def stream_giving(self, samples: Sequence[int]) -> bytes:
        """Where the sampler would run out of blocks, samples are as large as one byte gives."""

    def weights(self) -> Mapping[int, mpmath.mpf]:
        """Returns each sample's weight, from the definition and not from any table."""

    def revealed(self, source: Iterator[int], count: int) -> bytes | None:
        """Returns a stream that shares only what the sampler's time may show, if it shows any."""


def further_bytes(library: Library) -> float:
    """Returns what the walks of a polynomial may take besides their first bytes, in this build."""
    params = library.scheme.params
    assert isinstance(params, Params)
    if not isinstance(params.noise, Gaussian) or has_papers_sampler(library):
        return math.inf
    return spare_bytes(params.noise, params.n)


def has_papers_sampler(library: Library) -> bool:
    """The C of the paper's profiles takes fixed time, as all C does."""
    target = library.target
    is_papers = target.manifest.profile in PAPER_PROFILES and target.is_steerable
    return is_papers and library.symbol("ky_matrix") in target.image.symbols


def steering_of(noise: Noise, further_bytes: float = math.inf) -> Steering:
    """A finite number of further bytes stands for the Gaussian sampler of fixed time."""
    if isinstance(noise, Gaussian):
        return _KnuthYao(noise, further_bytes)
    return _Binomial(noise.k) if isinstance(noise, Binomial) else _Binary()


@dataclass(frozen=True)
class _KnuthYao:
    noise: Gaussian
    further_bytes: float

    @property
    def extremes(self) -> tuple[int, int]:
        largest = max(walks.shallowest(self.noise))
        return -largest, largest

    def stream_giving(self, samples: Sequence[int]) -> bytes:
        shallowest, left, ends = walks.shallowest(self.noise), self.further_bytes, []
        at_once = shallowest[max(size for size, end in shallowest.items() if not end.further_bytes)]
        for end in (shallowest[abs(sample)] for sample in samples):
            ends.append(end if end.further_bytes <= left else at_once)
            left -= ends[-1].further_bytes
        return walks.stream_through(self.noise, ends, pack((sample < 0 for sample in samples), 1))

    def weights(self) -> Mapping[int, mpmath.mpf]:
        deviation, bound = self.noise.deviation, self.noise.bound
        variance = (mpmath.mpf(deviation.numerator) / deviation.denominator) ** 2
        reach = range(-2 * bound - 2, 2 * bound + 3)  # beyond it, below 2^−400
        return {k: mpmath.exp(-(k**2) / (2 * variance)) for k in reach}

    def revealed(self, source: Iterator[int], count: int) -> bytes | None:
        """The paper's sampler shows the stage at which each walk ends, and in the scan the leaf.

        The signs, and the magnitudes that come from a table, are hidden.
        """
        if math.isfinite(self.further_bytes):
            return None
        ends = [
            end if end.stage is walks.Stage.SCAN else walks.first_end(self.noise, end.stage)
            for end in walks.ends_of(self.noise, source, count)
        ]
        return walks.stream_through(self.noise, ends, repeat(0))


@dataclass(frozen=True)
class _Binomial:
    k: int

    @property
    def extremes(self) -> tuple[int, int]:
        return -self.k, self.k

    def stream_giving(self, samples: Sequence[int]) -> bytes:
        return pack(((1 << abs(s)) - 1 << self.k * (s < 0) for s in samples), 2 * self.k)

    def weights(self) -> Mapping[int, mpmath.mpf]:
        return {ones - self.k: math.comb(2 * self.k, ones) for ones in range(2 * self.k + 1)}

    def revealed(self, source: Iterator[int], count: int) -> None:
        return None


class _Binary:
    extremes = (0, 1)

    def stream_giving(self, samples: Sequence[int]) -> bytes:
        return pack(samples, 1)

    def weights(self) -> Mapping[int, mpmath.mpf]:
        return {0: 1, 1: 1}

    def revealed(self, source: Iterator[int], count: int) -> None:
        return None
