"""The scheme's part in `report`."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from codegen.explain.exercise import STANDARD
from codegen.report import network
from codegen.report.drawing import (
    BLUE,
    GREEN,
    GREY,
    HALF,
    LIGHT_BLUE,
    ORANGE,
    PALE,
    RED,
    WIDE,
    Picture,
    chart,
    legend_above,
    powers_of_two,
    stacked_counts,
)
from codegen.schemes.mldsa import MlDsa
from codegen.schemes.mldsa.lessons.hashing import permutations
from codegen.schemes.mldsa.lessons.signing import Signing
from rlwe_ref.mldsa import DsaParams
from rlwe_ref.mldsa.internal import attempts
from rlwe_ref.mldsa.params import RING
from rlwe_ref.mldsa.rounding import norm
from rlwe_ref.ntt import transform_of

ATTEMPTS = 200
_RAREST_BITS = 20  # of the longest wait that is drawn
_FATES = {None: ("accepted", GREEN), "z": ("z", BLUE), "r0": ("r0", ORANGE)}
_OTHER_FATE = ("hints or c·t0", RED)


class Outcome(NamedTuple):
    """Holds how far an attempt stayed below γ1 and γ2, its hints, and why it was rejected."""

    z_room: int
    r0_room: int
    hints: int
    rejection: str | None


@dataclass(frozen=True)
class Rejection:
    edge: Picture
    room: Picture
    waits: Picture
    hints: Picture
    counts: Counter[str | None]  # by `Attempt.rejection`

    attempts = ATTEMPTS


@dataclass(frozen=True)
class Hashing:
    permutations: Picture


@dataclass(frozen=True)
class MlDsaReport:
    scheme: MlDsa

    template = "report/mldsa/page.html.j2"
    for_scale = ()

    def sections(self) -> Mapping[str, object]:
        params = self.scheme.params
        outcomes = outcomes_of(params)
        pictures = _edge(params), _room(params, outcomes), _waits(params), _hints(params, outcomes)
        about = "The permutations of each call, by what they are for"
        uses = permutations(params), ("an attempt", "verify"), "permutations"
        return {
            "rejection": Rejection(*pictures, Counter(each.rejection for each in outcomes)),
            "hashing": Hashing(chart(about, (WIDE, 1.9), lambda a: stacked_counts(a, *uses))),
            "network": network.exact_section(transform_of(RING)),
        }


def outcomes_of(params: DsaParams) -> list[Outcome]:
    """Goes on with the attempts of the lessons' signature, past those that are accepted."""
    run = Signing.of(params, STANDARD)
    return [
        Outcome(
            params.gamma1 - norm(each.signature.z),
            params.gamma2 - norm(each.r0),
            sum(map(len, each.signature.h)),
            each.rejection,
        )
        for each in islice(attempts(params, run.sk, run.mu, run.rnd), ATTEMPTS)
    ]


def _edge(params: DsaParams) -> Picture:
    beta = params.beta

    def draw(axes: Axes) -> None:
        axes.axvspan(-beta, 2 * beta, color=PALE, label="rejected")
        for shift, colour, width in ((beta // 2, BLUE, 3.5), (-beta // 2, ORANGE, 1.5)):
            edges = [-3 * beta, shift, 2 * beta]
            label = f"c·s₁ = {shift}".replace("-", "−")
            axes.stairs([1, 0], edges, baseline=None, color=colour, linewidth=width, label=label)
        axes.set_xticks([-beta, 0, beta], ["γ₁ − β", "γ₁", "γ₁ + β"])
        axes.set_yticks([0, 1], ["0", "1/(2γ₁)"])
        axes.set(xlabel="a coefficient of z", ylabel="probability", ylim=(-0.05, 1.25))
        axes.set_xlim(-3 * beta, 2 * beta)
        legend_above(axes)

    return chart("The upper edge of z's distribution, for two secrets", (HALF, 3.2), draw)


def _room(params: DsaParams, outcomes: list[Outcome]) -> Picture:
    def draw(axes: Axes) -> None:
        for label, colour in (*_FATES.values(), _OTHER_FATE):
            alike = [o for o in outcomes if _FATES.get(o.rejection, _OTHER_FATE)[0] == label]
            if alike:
                rooms = [o.z_room for o in alike], [o.r0_room for o in alike]
                axes.scatter(*rooms, s=11, color=colour, label=label)
        axes.axvline(params.beta, color=GREY, linewidth=0.8)
        axes.axhline(params.beta, color=GREY, linewidth=0.8)
        axes.set(xlabel="γ₁ less the largest |z|", ylabel="γ₂ less the largest |r0|")
        legend_above(axes)

    return chart(f"The room that {ATTEMPTS} attempts leave, and their fates", (HALF, 3.2), draw)


def _waits(params: DsaParams) -> Picture:
    bits_each = np.log2(1 - 1 / params.mean_attempts)

    def draw(axes: Axes) -> None:
        made = np.arange(np.ceil(-_RAREST_BITS / bits_each) + 1)
        axes.step(made, made * bits_each, where="post", color=BLUE)
        axes.set_xlabel("attempts")
        powers_of_two(axes, "probability of needing more")

    return chart("The probability that a signature needs more attempts", (HALF, 2.8), draw)


def _hints(params: DsaParams, outcomes: list[Outcome]) -> Picture:
    counts = Counter(outcome.hints for outcome in outcomes)

    def draw(axes: Axes) -> None:
        axes.bar(list(counts), list(counts.values()), 1, color=LIGHT_BLUE)
        axes.axvline(params.omega + 0.5, color=RED, label=f"room for ω = {params.omega}")
        axes.set(xlabel="hints", ylabel="attempts")
        axes.locator_params(integer=True)
        legend_above(axes)

    return chart("The number of hints that each attempt needs", (HALF, 2.8), draw)
