"""The scheme's part in `report`."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from codegen.bench.papers import LIU
from codegen.bench.published import Published
from codegen.kernels.fast.lazy import LazyPlan
from codegen.report import network, sampler
from codegen.report.drawing import Picture
from codegen.schemes.lpr.report import (
    first_stream,
    of_same_degree,
    risk_sections,
    sampled_distribution,
)
from codegen.schemes.ringlwe import RingLwe
from codegen.schemes.ringlwe.design import fast_plan
from codegen.schemes.ringlwe.report import timing, tree
from rlwe_ref import Binomial, Gaussian, Params
from rlwe_ref.distribution import noise_distribution
from rlwe_ref.knuth_yao import probability_matrix, statistical_distance
from rlwe_ref.ntt import transform_of


@dataclass(frozen=True)
class KnuthYao:
    tree: Picture
    matrix: Picture
    histogram: Picture
    tails: Picture
    variances: tuple[float, float]  # sampled and ideal
    distance_bits: float  # log2 of the statistical distance from a true Gaussian

    template = "report/ringlwe/gaussian.html.j2"


@dataclass(frozen=True)
class RingLweReport:
    scheme: RingLwe

    template = "report/ringlwe/page.html.j2"

    def sections(self) -> Mapping[str, object]:
        params = self.scheme.params
        has_papers_sampler = isinstance(params.noise, Gaussian) and not params.is_wide
        timed = timing.section(params) if has_papers_sampler else None
        return {
            "noise": _noise(params),
            "network": network_of(params),
            **risk_sections(params),
            **({"timing": timed} if timed else {}),
        }

    @property
    def for_scale(self) -> Sequence[Published]:
        return of_same_degree(LIU, self.scheme.params)


def network_of(params: Params) -> network.Section:
    transform, plan = transform_of(params), None if params.is_wide else fast_plan(params).transforms
    if isinstance(plan, LazyPlan):
        return network.lazy_section(transform, plan.ntt, plan.intt)
    return network.exact_section(transform)


def _noise(params: Params) -> KnuthYao | sampler.Counting:
    noise, sampled = params.noise, sampled_distribution(params)
    if isinstance(noise, Binomial):
        return sampler.counting(noise, first_stream(params), params.n, sampled)
    assert isinstance(noise, Gaussian)
    matrix, ideal = probability_matrix(noise), sampler.gaussian(float(noise.deviation), noise.bound)
    return KnuthYao(
        tree.ddg_tree(matrix),
        tree.matrix_bits(matrix),
        sampler.histogram(sampled, ideal),
        sampler.tails(noise_distribution(noise), ideal, "ideal"),
        (sampled.variance, ideal.variance),
        math.log2(statistical_distance(noise)),
    )
