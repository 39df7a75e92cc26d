"""The tables that set many builds beside each other, and beside published figures."""

from collections.abc import Iterable, Iterator, Sequence

from codegen.bench import papers, peers
from codegen.bench.contract import PUBLISHED, Job, Overview
from codegen.bench.measurement import Results
from codegen.bench.published import Comparison, Published
from codegen.bench.table import Cell, Table, heading
from codegen.survey.jobs import job_of

COMPARISONS = (*peers.COMPARISONS, *papers.COMPARISONS)


def overview_tables(results: Results, jobs: Sequence[Job]) -> Iterator[Table]:
    """Yields the overviews of jobs that are all on one device."""
    sharing: dict[Overview, list[Job]] = {}
    for job in jobs:
        for overview in job.benchmark.overviews:
            sharing.setdefault(overview, []).append(job)
    for overview, builds in sharing.items():
        title = f"{overview.title} ({jobs[0].mcu}, {jobs[0].cycles_are} cycles)"
        yield builds_table(results, builds, title, overview.columns)


def builds_table(results: Results, jobs: Sequence[Job], title: str, names: str) -> Table:
    columns, rows = names.split(), []
    for result in map(results.__getitem__, jobs):
        costs = [result.costs[name] for name in columns if name in result.costs]
        seeds = max((len(cost.cycles) for cost in costs), default=None)
        build = f"`{result.job.set_name}`", f"`{result.job.profile}`"
        rows.append((*build, seeds, *map(result.figures.get, columns)))
    return Table(title, ("Set", "Profile", "Seeds", *map(heading, columns)), rows, 2)


def published_tables(
    results: Results, comparisons: Iterable[Comparison] = COMPARISONS
) -> Iterator[Table]:
    """Yields tables in which each published row follows our nearest build, if that was measured."""
    for title, entries, names in comparisons:
        columns = names.split()
        if rows := list(_paired_rows(results, entries, columns)):
            yield Table(title, ("Implementation", "Device", *map(heading, columns)), rows, 2)


def unbeaten_table(results: Results) -> Table:
    rows = [
        (entry.name, job.mcu, _our_name(job), heading(name), theirs, ours)
        for entry in PUBLISHED
        for job in [job_of(*entry.rival)]
        if job in results
        for name, theirs in entry.figures.items()
        if (ours := results[job].figures.get(name, 0)) >= theirs
    ]
    header = ("Implementation", "Device", "Our build", "Figure", "Theirs", "Ours")
    return Table("Published figures that are not beaten", header, rows, 4)


def _paired_rows(
    results: Results, entries: Iterable[Published], columns: Sequence[str]
) -> Iterator[tuple[Cell, ...]]:
    previous = None
    for entry in entries:
        job = job_of(*entry.rival)
        if job not in results:
            continue
        if job != previous:
            yield _our_name(job), job.mcu, *map(results[job].figures.get, columns)
        yield entry.name, job.mcu, *map(entry.figures.get, columns)
        previous = job


def _our_name(job: Job) -> str:
    return f"`{job.set_name}`, `{job.profile}`"
