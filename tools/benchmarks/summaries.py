"""The tables that only the benchmarks page has."""

from codegen.bench.contract import PUBLISHED, Job
from codegen.bench.measurement import Results
from codegen.bench.table import Cell, Table, heading
from codegen.survey.jobs import job_of
from rlwe_ref.mlkem import LEVELS
from tools.benchmarks.ceilings import PRIME_JOBS, RLWE256, prime_ratios

MLKEM768 = job_of(LEVELS["mlkem768"])
# Our builds, each with the published row that follows it.
_HEADLINE = {
    MLKEM768: None,
    job_of(LEVELS["mlkem768"], "me"): "Kyber-on-AVR, 768",
    RLWE256: "Liu et al., HS-256",
}
_HEADER = ("", "Key pair", "Encaps or encrypt", "Decaps or decrypt", "Stack", "Flash")
_LEAST_SHARE = 0.02  # of a call's cycles, for a function to get a row of its own


def headline_table(results: Results) -> Table:
    published = {entry.name: entry.figures for entry in PUBLISHED}
    rows: list[tuple[Cell, ...]] = []
    for job, rival in _HEADLINE.items():
        names = (*job.benchmark.main_calls, "stack", "flash")
        name = f"**`{job.set_name}`, `{job.profile}`**"
        rows.append((name, *map(results[job].figures.get, names)))
        if rival:
            rows.append((rival, *map(published[rival].get, names)))
    return Table("Headline", _HEADER, rows)


def functions_table(results: Results, job: Job) -> Table:
    calls = job.benchmark.main_calls
    costs = [results[job].costs[call] for call in calls]
    shares = [{name: n / cost.mean for name, n in cost.functions.items()} for cost in costs]
    large = {name for share in shares for name in share if share[name] >= _LEAST_SHARE}
    names = sorted(large, key=lambda name: (-sum(share.get(name, 0) for share in shares), name))
    rows: list[tuple[Cell, ...]] = [
        (f"`{name}`", *(cost.functions.get(name) for cost in costs)) for name in names
    ]
    rest = [cost.mean - sum(cost.functions.get(name, 0) for name in names) for cost in costs]
    header = ("Function", *map(heading, calls))
    return Table("Where the cycles go", header, [*rows, ("The rest", *rest)])


def primes_table(results: Results) -> Table:
    """Returns a table in which primes whose transforms take the same cycles share a row."""
    ratios, primes_by_cycles = prime_ratios(results), dict[int, list[int]]()
    for job in PRIME_JOBS:
        primes_by_cycles.setdefault(results[job].figures["ntt"], []).append(job.params.q)
    rows = [
        (", ".join(map(str, primes)), cycles, f"{ratios[primes[0]]:.2f}")
        for cycles, primes in sorted(primes_by_cycles.items())
    ]
    return Table("Other primes", ("q", "NTT", "Against 7681"), rows)
