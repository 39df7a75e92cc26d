"""The scheme's part in `report`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch

from codegen.bench.papers import BUCHMANN
from codegen.bench.published import Published
from codegen.kernels.binary import takes_primes
from codegen.kernels.contract import Ring
from codegen.profiles import Profile
from codegen.report import drawing, sampler
from codegen.report.bits import stream_bits
from codegen.report.drawing import BLUE, ORANGE, Picture
from codegen.schemes.binary import BinaryLwe
from codegen.schemes.lpr.example import factors
from codegen.schemes.lpr.report import (
    first_stream,
    of_same_degree,
    risk_sections,
    sampled_distribution,
)
from rlwe_ref import Params
from rlwe_ref.distribution import noise_distribution

_CORNER = 64


@dataclass(frozen=True)
class Noise:
    bits: Picture
    histogram: Picture
    variances: tuple[float, float]  # sampled and ideal


@dataclass(frozen=True)
class Product:
    matrix: Picture
    takes_primes: bool


@dataclass(frozen=True)
class BinaryLweReport:
    scheme: BinaryLwe

    template = "report/binary/page.html.j2"

    def sections(self) -> Mapping[str, object]:
        params = self.scheme.params
        sampled, exact = sampled_distribution(params), noise_distribution(params.noise)
        bits = stream_bits(first_stream(params), params.message_bytes)
        histogram = sampler.histogram(sampled, exact)
        return {
            "noise": Noise(bits, histogram, (sampled.variance, exact.variance)),
            "product": Product(
                _product_matrix(params), takes_primes(Ring(params.n, params.q), Profile.FAST)
            ),
            **risk_sections(params),
        }

    @property
    def for_scale(self) -> Sequence[Published]:
        return of_same_degree(BUCHMANN, self.scheme.params)


def _product_matrix(params: Params) -> Picture:
    """Draws entry (k, i): what the public factor's coefficient i counts for in coefficient k."""
    secret = np.array(list(factors(params)[1]))
    k, i = np.indices((min(params.n, _CORNER),) * 2)
    signs = np.where(k >= i, 1, -1) * secret[k - i]

    def draw(axes: Axes) -> None:
        axes.imshow(signs, cmap=ListedColormap([ORANGE, "white", BLUE]), vmin=-1, vmax=1)
        axes.set(xlabel="coefficient of the public factor", ylabel="coefficient of the product")
        axes.locator_params(integer=True)
        keys = [Patch(color=BLUE, label="added"), Patch(color=ORANGE, label="subtracted")]
        axes.legend(handles=keys, loc="lower left", bbox_to_anchor=(0, 1), ncols=2, borderaxespad=0)

    size = (drawing.HALF, drawing.HALF)
    return drawing.chart("The product with a binary secret, as a matrix of signs", size, draw)
