"""The scheme's part in `report`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, count

import numpy as np
from matplotlib.axes import Axes

from codegen.explain.exercise import STANDARD
from codegen.report import attack, decryption, failures, network, sampler
from codegen.report.drawing import (
    HALF,
    LIGHT_BLUE,
    WIDE,
    Picture,
    chart,
    stacked_counts,
)
from codegen.schemes.mlkem import MlKem
from codegen.schemes.mlkem.lessons.attack import KemAttack
from codegen.schemes.mlkem.lessons.exchange import Exchange
from codegen.schemes.mlkem.lessons.failures import study_of
from codegen.schemes.mlkem.lessons.keccak import permutations
from codegen.schemes.mlkem.lessons.plans import fast_transforms
from codegen.schemes.mlkem.rejection import blocks_distribution
from rlwe_ref import Binomial
from rlwe_ref.distribution import rounding_distribution
from rlwe_ref.mlkem import KemParams
from rlwe_ref.mlkem.auxiliary import prf
from rlwe_ref.mlkem.params import RING
from rlwe_ref.ntt import transform_of
from rlwe_ref.sampling import draws


@dataclass(frozen=True)
class Hashing:
    permutations: Picture
    blocks: dict[int, float]  # the probability that an entry of the matrix reads so many


@dataclass(frozen=True)
class Compression:
    u: Picture
    v: Picture


@dataclass(frozen=True)
class MlKemReport:
    scheme: MlKem

    template = "report/mlkem/page.html.j2"
    for_scale = ()

    def sections(self) -> Mapping[str, object]:
        params = self.scheme.params
        study = study_of(params)
        noise, transforms = Binomial(params.eta1), fast_transforms(params)
        sampled = sampler.tally(draws(noise, _noise_bytes(params)))
        return {
            "noise": sampler.counting(noise, _noise_bytes(params), params.n, sampled),
            "hashing": Hashing(_permutations(params), blocks_distribution(params)),
            "network": network.lazy_section(
                transform_of(RING), transforms.whole, transforms.inverse
            ),
            "compression": Compression(*(_errors(params.q, d) for d in (params.du, params.dv))),
            "decryption": decryption.section(study),
            "failures": failures.section(study),
            "attack": attack.section(KemAttack.of(params).progress),
        }


def _noise_bytes(params: KemParams) -> Iterator[int]:
    """Yields the bytes of the lessons' first secret polynomial, and then those of others."""
    sigma = Exchange.of(params, STANDARD).sigma
    seeds = chain([sigma], (index.to_bytes(len(sigma), "little") for index in count()))
    return chain.from_iterable(prf(params.eta1, seed, 0) for seed in seeds)


def _permutations(params: KemParams) -> Picture:
    uses, calls = permutations(params), ("keypair", "encaps", "decaps")

    def draw(axes: Axes) -> None:
        stacked_counts(axes, uses, calls, "permutations")

    return chart("The permutations of each call, by what they are for", (WIDE, 2.3), draw)


def _errors(q: int, bits: int) -> Picture:
    errors = rounding_distribution(q, bits)

    def draw(axes: Axes) -> None:
        edges = np.append(errors.values, errors.last + 1) - 0.5
        axes.stairs(errors.masses, edges, fill=True, color=LIGHT_BLUE)
        axes.set(xlabel=f"error of compression to {bits} bits", ylabel="probability")

    return chart(f"The error of compression to {bits} bits", (HALF, 2.8), draw)
