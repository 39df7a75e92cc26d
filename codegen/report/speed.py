"""The report's section on speed, which alone needs the toolchain."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from matplotlib.figure import Figure

from codegen.bench.contract import Job
from codegen.bench.measure import measure
from codegen.bench.measurement import Measurement, Results
from codegen.bench.published import Published
from codegen.errors import MissingToolError
from codegen.report.drawing import BLUE, GREY, WIDE, Picture

SEEDS = 10
_NAMED_FUNCTIONS = 7


@dataclass(frozen=True)
class Bar:
    name: str
    cycles: int
    is_ours: bool = True


@dataclass(frozen=True)
class Comparison:
    """Holds the published figures for one device, and ours on it, by call."""

    job: Job
    entries: list[Published]
    bars: dict[str, list[Bar]]
    misfits: list[str]


@dataclass(frozen=True)
class Section:
    missing: str | None = None  # why nothing was measured
    measurement: Measurement | None = None
    functions: dict[str, list[Bar]] = field(default_factory=dict)  # by call
    comparisons: list[Comparison] = field(default_factory=list)
    is_same_set: bool = True  # or the papers' figures are only for the same n

    seeds = SEEDS

    def pictures(self) -> Iterator[tuple[str, Picture]]:
        """Yields pictures of the bars. They are only for files, since the page draws its own."""
        if self.functions:
            yield "functions", _bars("The cycles inside each function", self.functions)
        for comparison in self.comparisons:
            mcu, cycles_are = comparison.job.mcu, comparison.job.cycles_are
            title = f"Our {cycles_are} cycles on the {mcu}, and published ones"
            if comparison.bars:
                yield f"published-{mcu}", _bars(title, comparison.bars)


def section(job: Job, for_scale: Sequence[Published]) -> Section:
    job, results = replace(job, by_function=True, seeds=SEEDS), Results()
    same_set = job.published
    entries = same_set or for_scale
    try:
        ours = _measured(job, results)
        comparisons = [
            _comparison(job, [entry for entry in entries if entry.rival.mcu == mcu], results)
            for mcu in dict.fromkeys(entry.rival.mcu for entry in entries)
        ]
    except MissingToolError as error:
        return Section(missing=str(error))
    calls = (call for call in job.benchmark.main_calls if call in ours.costs)
    functions = {call: _ranked(ours.costs[call].functions) for call in calls}
    return Section(None, ours, functions, comparisons, bool(same_set))


def _measured(job: Job, results: Results) -> Measurement:
    if job not in results:
        results[job] = measure(job, range(SEEDS))
    return results[job]


def _ranked(functions: dict[str, int]) -> list[Bar]:
    bars = [Bar(name, cycles) for name, cycles in functions.items()]
    named, rest = bars[:_NAMED_FUNCTIONS], bars[_NAMED_FUNCTIONS:]
    if len(rest) > 1:
        rest = [Bar(f"{len(rest)} others", sum(bar.cycles for bar in rest))]
    return named + rest


def _comparison(job: Job, entries: list[Published], results: Results) -> Comparison:
    """Compares the entries with the job's profile, and with each that follows their methods."""
    benchmark, mcu = job.benchmark.beside(entries[0]), entries[0].rival.mcu
    profiles = dict.fromkeys([job.profile, *(entry.rival.profile for entry in entries)])
    ours = [_measured(Job(benchmark, profile, mcu), results) for profile in profiles]
    bars = {}
    for call in ours[0].costs:
        theirs = [Bar(e.name, e.figures[call], False) for e in entries if call in e.figures]
        own = [Bar(f"ours, {m.job.profile}", m.figures[call]) for m in ours if call in m.figures]
        if theirs:
            bars[call] = sorted(theirs + own, key=lambda bar: bar.cycles)
    misfits = [f"{m.job.profile}: {why}" for m in ours for why in m.misfits.values()]
    return Comparison(ours[0].job, entries, bars, misfits)


def _bars(description: str, by_call: Mapping[str, Sequence[Bar]]) -> Picture:
    counts = [len(bars) for bars in by_call.values()]

    def draw(figure: Figure) -> None:
        panels = figure.subplots(len(counts), height_ratios=counts, squeeze=False)[:, 0]
        for axes, (call, bars) in zip(panels, by_call.items(), strict=True):
            colours = [BLUE if bar.is_ours else GREY for bar in bars]
            drawn = axes.barh([b.name for b in bars], [b.cycles for b in bars], color=colours)
            axes.bar_label(drawn, [f"{bar.cycles:,}" for bar in bars], padding=3)
            axes.set_title(f"{call}, cycles", loc="left", size=10)
            axes.set_xticks([])
            axes.margins(x=0.12)
            axes.invert_yaxis()

    return Picture(description, (WIDE, 0.5 * len(counts) + 0.25 * sum(counts)), draw)
