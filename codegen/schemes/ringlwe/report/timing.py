"""The report's section on the sampler's time, which needs the toolchain."""

from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from codegen.errors import MissingToolError
from codegen.report.drawing import BLUE, ORANGE, WIDE, Picture, legend_above
from codegen.schemes.ringlwe.lessons.timing import Timings
from rlwe_ref import Params


@dataclass(frozen=True)
class Section:
    cycles: Picture
    timings: Timings


def section(params: Params) -> Section | None:
    """Without the toolchain there is none, and the section on speed says why."""
    try:
        timings = Timings.of(params)
    except MissingToolError:
        return None

    def draw(figure: Figure) -> None:
        panels, sizes = figure.subplots(1, 2, sharex=True, sharey=True), np.unique(timings.largest)
        for axes, (profile, cycles) in zip(panels, timings.cycles.items(), strict=True):
            median = int(np.median(cycles))
            extra = cycles - median
            points, counts = np.unique([timings.largest, extra], axis=1, return_counts=True)
            area = 7 * np.sqrt(counts)
            axes.scatter(*points, area, BLUE, alpha=0.45, lw=0, label="seeds")
            means = [extra[timings.largest == size].mean() for size in sizes]
            axes.plot(sizes, means, c=ORANGE, lw=1.4, label="mean")
            axes.set_title(f"{profile}: a median of {median:,} cycles", loc="right", size=10)
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
            axes.set_xlabel("largest magnitude in the secret")
        panels[0].set_ylabel("cycles above the median")
        legend_above(panels[0])

    about = "The cycles of drawing a secret against its largest magnitude, in two profiles"
    return Section(Picture(about, (WIDE, 3.4), draw), timings)
