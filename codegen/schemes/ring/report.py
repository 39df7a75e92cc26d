"""The ring's part in `report`."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from matplotlib.axes import Axes

from codegen.bench.published import Published
from codegen.explain.exercise import Exercise
from codegen.kernels.fast.ranges import NoProofError
from codegen.kernels.ring.arithmetic import LEAST_N
from codegen.kernels.ring.crt import Cover
from codegen.kernels.ring.methods import HelperPrimes, Method
from codegen.kernels.ring.transforms import canonical_lazy
from codegen.profiles import Profile
from codegen.report import drawing, network
from codegen.report.drawing import BLUE, GREY, INK, LIGHT_BLUE, ORANGE, Picture
from codegen.schemes.ring import RingAlone
from codegen.schemes.ring.design import methods_of
from codegen.schemes.ring.example import Example
from rlwe_ref import Poly, Ring
from rlwe_ref.ntt import transform_of
from rlwe_ref.params import LARGEST_NARROW

_CORNER = 64
_MOST_WRITTEN = 100  # a q above this gives entries too long for their cells


@dataclass(frozen=True)
class Product:
    methods: Mapping[str, Method]
    matrix: Picture
    covers: Picture | None  # where a product takes helper primes


@dataclass(frozen=True)
class RingAloneReport:
    scheme: RingAlone

    template = "report/ring/page.html.j2"

    def sections(self) -> Mapping[str, object]:
        params = self.scheme.params
        methods = methods_of(params, Profile.FAST)
        covers = {name: m.cover for name, m in methods.items() if isinstance(m, HelperPrimes)}
        product = Product(methods, _matrix(params.ring), _covers(covers) if covers else None)
        if not params.ring.has_transform:
            return {"product": product}
        return {"product": product, "network": _network(params.ring)}

    @property
    def for_scale(self) -> Sequence[Published]:
        return ()


def _network(ring: Ring) -> network.Section:
    transform = transform_of(ring)
    if ring.n < LEAST_N or ring.q > LARGEST_NARROW:
        return network.exact_section(transform)
    try:
        plan = canonical_lazy(transform)
    except NoProofError:
        return network.exact_section(transform)
    return network.lazy_section(transform, plan.ntt, plan.intt)


def _matrix(ring: Ring) -> Picture:
    """Entry (k, i) is what coefficient i of one factor counts for in coefficient k."""
    other = np.array(Poly(ring, Example.of(ring, Exercise(b"report")).b).centred())
    k, i = np.indices((min(ring.n, _CORNER),) * 2)
    entries = np.where(k >= i, 1, -1) * other[k - i]
    is_small = ring.n <= 8 and ring.q <= _MOST_WRITTEN

    def draw(axes: Axes) -> None:
        image = axes.imshow(entries, cmap="RdBu", vmin=-ring.q / 2, vmax=ring.q / 2)
        axes.set(xlabel="coefficient of the first factor", ylabel="coefficient of the product")
        axes.locator_params(integer=True)
        for (row, column), entry in np.ndenumerate(entries) if is_small else ():
            ink = "white" if abs(entry) > ring.q / 4 else INK
            axes.text(column, row, f"{entry}".replace("-", "−"), c=ink, ha="center", va="center")
        axes.figure.colorbar(image, shrink=0.7)

    size = (drawing.HALF, drawing.HALF)
    return drawing.chart("The product with a fixed factor, as a matrix", size, draw)


def _covers(covers: Mapping[str, Cover]) -> Picture:
    def draw(axes: Axes) -> None:
        for row, cover in enumerate(covers.values()):
            widths = [math.log2(prime) for prime in cover.primes]
            starts = [0.0, *accumulate(widths[:-1])]
            colours = [(BLUE, LIGHT_BLUE)[i % 2] for i in range(len(widths))]
            axes.barh(row, widths, 0.5, starts, color=colours)
            for start, width, prime in zip(starts, widths, cover.primes, strict=True):
                axes.text(start + width / 2, row - 0.3, str(prime), ha="center", c=GREY)
            axes.vlines(math.log2(2 * cover.bound), row - 0.28, row + 0.32, ORANGE, lw=2.5)
        axes.set_yticks(range(len(covers)), list(covers))
        axes.set(xlabel="bits", ylim=(len(covers) - 0.5, -0.6))

    size = (drawing.WIDE, 0.9 + 0.8 * len(covers))
    return drawing.chart("The bits of the helper primes, and those that a result needs", size, draw)
