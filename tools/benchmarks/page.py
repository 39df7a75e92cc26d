"""Writes the benchmarks page: python -m tools.benchmarks.page docs/benchmarks.md

The headline table also goes between two markers in the README.md one folder further up.
"""

import argparse
import sys
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from codegen.bench import papers, peers
from codegen.bench.contract import FEW_SEEDS, PUBLISHED, SEEDS, Job
from codegen.bench.measurement import Results
from codegen.bench.runner import run_jobs
from codegen.bench.table import Table
from codegen.chips.devices import CORTEX_M0
from codegen.console import say, warn
from codegen.errors import GeneratorError
from codegen.survey import comparisons, techniques
from codegen.survey.command import avr_jobs
from codegen.survey.jobs import preset_jobs, trimmed
from rlwe_ref import RlweError, mldsa
from rlwe_ref.mlkem import LEVELS
from tools.benchmarks import (
    ceilings,
    compilers,
    link,
    portable,
    released,
    rings,
    signatures,
    summaries,
)
from tools.benchmarks.rendering import check_replaceable, rendered, write_text
from tools.benchmarks.toolchain import NEWER_AVR, toolchain_versions
from tools.sketches import sensor_room

BEGIN, END = "<!-- benchmarks:begin -->", "<!-- benchmarks:end -->"


def _encrypting(jobs: list[Job]) -> list[Job]:
    """Leaves out ML-DSA, which is too slow to time in every profile and on every core."""
    return [job for job in jobs if job.set_name not in mldsa.LEVELS]


_PRESETS = _encrypting(preset_jobs())
_KEMS = [job for job in _PRESETS if job.params in LEVELS.values()]
_PAPERS = [job for job in _PRESETS if job not in _KEMS]
_ON_UNO = _encrypting([job for job in ceilings.CEILINGS if job.mcu == ceilings.UNO])
_ON_NEWER_AVR = [
    replace(job, seeds=FEW_SEEDS) for job in _encrypting(preset_jobs(NEWER_AVR, "fast"))
]
_ON_ARM = trimmed(job for job in ceilings.CEILINGS if job.mcu == CORTEX_M0)
_PROFILED = (summaries.MLKEM768, ceilings.RLWE256)


def page_jobs() -> list[Job]:
    """Lists the page's jobs, the slowest first, so that the workers finish together."""
    jobs = [*signatures.WHOLE, *reversed(_KEMS), *signatures.SMALL]
    jobs += [*_ON_ARM, *_encrypting(avr_jobs()), *_ON_UNO, *_ON_NEWER_AVR]
    jobs += ceilings.WIDE
    jobs += rings.RING_JOBS.values()
    return [replace(job, by_function=job in _PROFILED) for job in (*jobs, *ceilings.PRIME_JOBS)]


@dataclass(frozen=True)
class Figures:
    """Holds all that the page shows."""

    toolchain: str
    room: Mapping[str, int]  # that the Sensor sketch leaves free
    results: Results
    off_avr: portable.Measured
    compilers: Table
    link_costs: list[link.Cost]

    @property
    def complaints(self) -> list[str]:
        on_arm = {m.job: m for build, m in self.off_avr.items() if build.target == CORTEX_M0}
        return [
            *ceilings.exceeded(self.results),
            *released.regressions(on_arm | self.results),
            *portable.exceeded(self.off_avr),
            *ceilings.too_little_room(self.room),
            *link.exceeded(self.link_costs),
        ]


def measure(most_seeds: int = SEEDS) -> Figures:
    jobs = (replace(job, seeds=min(job.seeds, most_seeds)) for job in page_jobs())
    return Figures(
        toolchain=toolchain_versions(),
        room=sensor_room(),
        results=run_jobs(jobs),
        off_avr=portable.measure_all(),
        compilers=compilers.table(),
        link_costs=link.costs(),
    )


def page_text(figures: Figures) -> str:
    results = figures.results
    ratios = ceilings.prime_ratios(results)
    whole, _, _ = comparisons.overview_tables(results, _KEMS)
    *_, messages = comparisons.overview_tables(
        results, [job for job in _KEMS if job.params == summaries.MLKEM768.params]
    )
    columns = f"{ceilings.STREAMED} {ceilings.STREAMED_STACKS}"
    newer_kems = [job for job in _ON_NEWER_AVR if job.set_name in LEVELS]
    newer_papers = [job for job in _ON_NEWER_AVR if job not in newer_kems]
    return rendered(
        "benchmarks.md.j2",
        toolchain=figures.toolchain,
        seeds=SEEDS,
        few_seeds=FEW_SEEDS,
        whole=whole,
        streamed=comparisons.builds_table(results, _ON_UNO, "Streamed", columns),
        unprepared=comparisons.builds_table(
            results, _ON_UNO, "Unprepared", f"{ceilings.UNPREPARED} {ceilings.UNPREPARED_STACKS}"
        ),
        messages=messages,
        link=link.table(figures.link_costs),
        room=figures.room,
        peers=comparisons.published_tables(results, peers.OF_KEMS),
        signatures=signatures.whole_table(results),
        signature_peers=comparisons.published_tables(results, [peers.OF_SIGNATURES]),
        verifiers=comparisons.builds_table(
            results, list(signatures.SMALL), "Verifiers", signatures.SMALL_COLUMNS
        ),
        mean_attempts=[level.mean_attempts for level in mldsa.LEVELS.values()],
        avr=comparisons.overview_tables(results, _PAPERS),
        portable=portable.tables(figures.off_avr),
        compilers=figures.compilers,
        newer=[
            next(comparisons.overview_tables(results, newer_kems)),
            *comparisons.overview_tables(results, newer_papers),
        ],
        papers=comparisons.published_tables(results, papers.COMPARISONS),
        unbeaten=comparisons.unbeaten_table(results),
        sources=dict.fromkeys(entry.source for entry in PUBLISHED),
        techniques=techniques.techniques_table(results),
        reductions=techniques.reductions_table(),
        functions={job.set_name: summaries.functions_table(results, job) for job in _PROFILED},
        primes=summaries.primes_table(results),
        wide=comparisons.builds_table(results, ceilings.WIDE, "Wide", ceilings.WIDE_COLUMNS),
        rings=rings.rings_table(results),
        prime_count=len(ratios),
    )


def headline_text(results: Results) -> str:
    return rendered("headline.md.j2", table=summaries.headline_table(results)).strip()


def with_headline(readme: str, headline: str) -> str:
    before, begin, rest = readme.partition(BEGIN)
    _, end, after = rest.partition(END)
    if not (begin and end):
        raise GeneratorError(f"the README has no place for the table; add {BEGIN} and {END}")
    return f"{before}{BEGIN}\n{headline}\n{END}{after}"


def write_page(page: Path, most_seeds: int = SEEDS) -> None:
    readme = page.resolve().parent.parent / "README.md"
    # Whatever can be refused is refused before the long run.
    check_replaceable(page)
    has_block = readme.is_file() and BEGIN.encode() in readme.read_bytes()
    if has_block:
        with_headline(readme.read_text("utf-8"), "")
    else:
        warn(f"{readme} has no {BEGIN}, so only the page is written")

    figures = measure(most_seeds)
    texts = {page: page_text(figures)}
    if has_block:
        texts[readme] = with_headline(readme.read_text("utf-8"), headline_text(figures.results))
    for path, text in texts.items():
        write_text(path, text)
    warn(*figures.complaints)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.benchmarks.page", description=__doc__)
    parser.add_argument("page", type=Path)
    parser.add_argument("--seeds", type=int, default=SEEDS, help="fewer, for a trial of the page")
    arguments = parser.parse_args()
    try:
        write_page(arguments.page, max(1, arguments.seeds))
    except (RlweError, OSError) as error:
        say("error", str(error))
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
