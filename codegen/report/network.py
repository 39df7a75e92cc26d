"""The report's section on the transform: the butterflies and their ranges."""

import math
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from codegen.kernels.contract import Ring
from codegen.kernels.fast.lazy import Routine
from codegen.kernels.fast.ranges import WORD, Range
from codegen.kernels.ring.arithmetic import LEAST_N
from codegen.kernels.wide import WidePlan
from codegen.report import drawing
from codegen.report.drawing import BLUE, GREEN, GREY, INK, ORANGE, PALE, RED, Picture
from rlwe_ref.ntt import Transform

_STAGE_LAYERS = 4
_MOST_WIRES = 1 << _STAGE_LAYERS  # so many can still be followed
_POWERS = {1: "", 2: "²", 4: "⁴"}
_ZOOM_WIDTH = 0.7  # in layers
_PASS_COLOURS = (BLUE, GREEN, ORANGE)
_REDUCTIONS = ("barrett", "fold", "lift")


@dataclass(frozen=True)
class Layer:
    number: int
    pass_index: int  # which trip through memory it belongs to
    proven: Range  # of its outputs
    reductions: int  # of single values, just before it


@dataclass(frozen=True)
class Section:
    forward: Picture
    inverse: Picture | None  # only where it has ranges of its own
    transform: Transform

    @property
    def is_labelled(self) -> bool:
        return self.transform.n <= _MOST_WIRES

    @property
    def zooms(self) -> int:
        return len(_stages(self.transform.layers)) - 1


def lazy_section(transform: Transform, ntt: Routine, intt: Routine) -> Section:
    forward, inverse = layers_of(transform, ntt), layers_of(transform, intt, inverse=True)
    return Section(_butterflies(transform, forward), _ranges(transform.q, inverse), transform)


def exact_section(transform: Transform) -> Section:
    """Returns the section for code that reduces every value after every layer."""
    merges = Ring(transform.n, transform.q).is_wide and transform.n >= LEAST_N
    passes = WidePlan(transform, is_unrolled=True).passes if merges else range(transform.layers)
    layers = [Layer(i, index, Range(0, transform.q - 1), 0) for i, index in enumerate(passes)]
    return Section(_butterflies(transform, layers), None, transform)


def layers_of(transform: Transform, routine: Routine, *, inverse: bool = False) -> list[Layer]:
    """Lists the routine's layers in the order in which they run."""
    layers, numbers = [], range(transform.layers)
    for index, listing in enumerate(routine.passes):
        shape, steps = listing.shape, {part.title: part.steps for part in listing.paragraphs}
        own = sorted(numbers[shape.first_layer :][: shape.depth], reverse=inverse)
        for number, proven in zip(own, listing.layer_ranges, strict=True):
            in_column = sum(step.macro in _REDUCTIONS for step in steps[f"Layer {number}"])
            layers.append(Layer(number, index, proven, in_column * transform.n // shape.size))
    return layers


def _description_of(layers: list[Layer]) -> str:
    ranges = ", ".join(f"{layer.proven.low} to {layer.proven.high}" for layer in layers)
    return f"The proven range of all values after each layer: {ranges}"


def _butterflies(transform: Transform, layers: list[Layer]) -> Picture:
    stages, is_small = _stages(transform.layers), transform.n <= _MOST_WIRES
    margin = len(layers) / 7 if is_small else 0.15  # for the labels at both ends
    lefts = [number + i * _ZOOM_WIDTH for i, stage in enumerate(stages) for number in stage]

    def draw(figure: Figure) -> None:
        above, below = figure.subplots(2, sharex=True, height_ratios=(2 if is_small else 1.15, 1))
        for stage in stages:
            own = [layers[number] for number in stage]
            _draw_stage(above, transform, own, lefts[stage.start])
        for before, after in pairwise(stages):
            _draw_zoom(above, lefts[after.start], 0.5 / 2 ** len(before), 0.5 / 2 ** len(after))
        above.set(xlim=(-margin / (1 + 2 * is_small), lefts[-1] + 1 + margin), ylim=(1.02, -0.1))
        above.set_axis_off()
        _draw_ranges(below, transform.q, layers, [left + 0.5 for left in lefts])

    return Picture(
        _description_of(layers), (drawing.WIDE, 7.0 if transform.n == _MOST_WIRES else 5.6), draw
    )


def _ranges(q: int, layers: list[Layer]) -> Picture:
    def draw(axes: Axes) -> None:
        _draw_ranges(axes, q, layers, [index + 0.5 for index in range(len(layers))])
        axes.set_xlim(0, len(layers))

    return drawing.chart(_description_of(layers), (drawing.WIDE, 2.7), draw)


def _stages(layers: int) -> list[range]:
    """Splits the layers into runs that are drawn at one scale, as even as can be."""
    count = math.ceil(layers / _STAGE_LAYERS)
    depths = [(layers + i) // count for i in reversed(range(count))]
    return [range(end - depth, end) for depth, end in zip(depths, accumulate(depths), strict=True)]


def _colour(layer: Layer) -> str:
    return _PASS_COLOURS[layer.pass_index % len(_PASS_COLOURS)]


def _draw_stage(axes: Axes, transform: Transform, layers: list[Layer], left: float) -> None:
    n = transform.n
    wires, span = n if n <= _MOST_WIRES else 1 << len(layers), n >> layers[0].number
    heights = (np.arange(wires) + 0.5) / wires
    for level, layer in enumerate(layers):
        x, distance = left + level, wires >> (level + 1)
        crossing = [[(x, heights[i]), (x + 1, heights[i ^ distance])] for i in range(wires)]
        axes.hlines(heights, x, x + 1, PALE, lw=0.9, zorder=1)
        axes.add_collection(LineCollection(crossing, colors=_colour(layer), lw=0.9, zorder=2))
    columns = left + np.arange(len(layers) + 1)
    axes.scatter(np.repeat(columns, wires), np.tile(heights, len(columns)), 9, INK, lw=0, zorder=3)
    title = f"all {n} coefficients" if span == n else f"the first {span}"
    title += f", {span // wires} to a wire" if span > wires else ", one to a wire"
    axes.text(left + len(layers) / 2, -0.035, title, c=GREY, ha="center")
    if wires == n:
        _label_wires(axes, transform, heights.tolist())


def _label_wires(axes: Axes, transform: Transform, heights: list[float]) -> None:
    """Writes each wire's index, the twiddle that multiplies it, and the factor that it ends in."""
    d, size = transform.block_size, 8 if transform.n == _MOST_WIRES else 10

    def write(text: str, x: float, y: float, offset: tuple[int, int], **style: Any) -> None:
        axes.annotate(text, (x, y), offset, textcoords="offset points", size=size, **style)

    for i, y in enumerate(heights):
        write(str(i), 0, y, (-12 - 3 * len(str(transform.q)), 0), ha="right", va="center")
        factor = f"x{_POWERS[d]} − {transform.roots[i // d]}"
        write(str(i), transform.layers, y, (16, 0), ha="right", va="center")
        write(f"mod {factor}", transform.layers, y, (24, 0), va="center")
        for layer in range(transform.layers):
            distance = transform.n >> (layer + 1)
            if i & distance:
                twiddle = transform.twiddles[(1 << layer) + i // (2 * distance)]
                box = {"fc": "white", "ec": GREY, "lw": 0.5, "boxstyle": "round,pad=0.15"}
                write(f"×{twiddle}", layer, y, (0, 0), ha="center", va="center", bbox=box, zorder=4)


def _draw_zoom(axes: Axes, right: float, wire: float, margin: float) -> None:
    """Shades the way from the top wire of one stage to all those of the next."""
    corners = [right - _ZOOM_WIDTH, right - 0.06, right - 0.06], [wire, margin, 1 - margin]
    axes.fill(*corners, color=PALE, alpha=0.6, lw=0)


def _draw_ranges(axes: Axes, q: int, layers: list[Layer], places: list[float]) -> None:
    reach, limit = max(layer.proven.magnitude for layer in layers) / q, WORD.high / q
    is_signed = any(layer.proven.low < 0 for layer in layers)
    if is_signed and limit < 3 * reach:  # or it would dwarf the bars
        axes.axhline(limit, color=RED, lw=1, ls="--", label=f"16 bits hold ±{limit:.2f} q")
        axes.axhline(-limit, color=RED, lw=1, ls="--")
        axes.legend(loc="upper left", bbox_to_anchor=(0, 1.04), borderaxespad=0)
        reach = limit
    for x, layer in zip(places, layers, strict=True):
        low, high = layer.proven.low / q, layer.proven.high / q
        axes.bar(x, high - low, min(0.68, len(layers) / 13), low, color=_colour(layer))
        for end in (low, high) if is_signed else ():
            _label_end(axes, x, end, reach, inside=high - low > reach / 2)
    axes.axhline(0, color=GREY, lw=0.6, zorder=0)
    axes.set_ylim(-1.1 * reach * is_signed, 1.3 * reach)
    axes.set_ylabel("proven range, in q")
    notes = [f"\n{layer.reductions} reduced" * bool(layer.reductions) for layer in layers]
    names = [f"layer {layer.number}{note}" for layer, note in zip(layers, notes, strict=True)]
    axes.set_xticks(places, names, size=8.5)


def _label_end(axes: Axes, x: float, end: float, reach: float, *, inside: bool) -> None:
    y = end + math.copysign(reach / 8, end) * (-1 if inside else 1)
    text = f"{end:.2f}".replace("-", "−")
    axes.text(x, y, text, c="white" if inside else INK, size=8, ha="center", va="center")
