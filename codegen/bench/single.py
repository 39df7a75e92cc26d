"""What `rlwe-avr bench SET` prints."""

import textwrap
from collections.abc import Iterable, Iterator

from codegen.bench.contract import Job
from codegen.bench.measurement import Measurement, Results
from codegen.bench.published import Published
from codegen.bench.table import Cell, Table, heading
from codegen.sim.compiler import USUAL

_UNEXPLAINED = "something that they should not, so run `rlwe-avr prove` on this build"
_WIDTH = 100
_COMPARED = (
    "ntt intt sample keypair encrypt decrypt encrypt_P decrypt_P encaps decaps permutation "
    "sign.attempt verify verify.stack encrypt_P.flash decrypt_P.flash stack ram flash"
)


def single_text(result: Measurement) -> str:
    parts = [_calls(result).text(), _memory(result), _variation(result)]
    if published := result.job.published:
        parts += [_comparison(result, published).text(), sources_text(published)]
    parts += [table.text() for table in function_tables(result)]
    return "\n\n".join(filter(None, parts))


def title_of(job: Job) -> str:
    """Says what was built, and where the figures come from."""
    build = f"{job.set_name}, {job.profile}, {job.mcu}"
    return (
        f"{f'{job.folder.path} ({build})' if job.folder else build}: {job.cycles_are} cycles over "
        f"{job.seeds} seed{'s' * (job.seeds > 1)}, each result checked against the model"
    )


def compiler_notes(results: Results) -> list[str]:
    """Names the compiler where it is the user's own, or need not be the system's."""
    job = next(iter(results.values())).job
    is_usual = job.compiler == USUAL and not job.device.core.needs_recent_libc
    return [] if is_usual else [f"Built with {job.toolchain}."]


def call_titles(job: Job) -> dict[str, str]:
    calls = job.benchmark.calls()
    return {name: call.title for name, call in calls.items()}


def sources_text(published: Iterable[Published]) -> str:
    sources = dict.fromkeys(entry.source for entry in published)
    return "\n  ".join(["Quoted, and not measured again here:", *sources])


def function_tables(result: Measurement) -> Iterator[Table]:
    job, titles = result.job, call_titles(result.job)
    for call, cost in result.costs.items():
        rows = [(name, n, f"{n / cost.mean:.1%}") for name, n in cost.functions.items()]
        if rows:
            title = f"Inside {titles[call]} ({job.set_name}, {job.profile}, {job.mcu})"
            yield Table(title, ("Function, callees apart", "Mean cycles", "Share"), rows)


def _calls(result: Measurement) -> Table:
    job, titles = result.job, call_titles(result.job)
    header = ["Function", "Mean", "Min", "Max", "Stack", "RAM", "Flash"]
    if any(len(cost.cycles) < job.seeds for cost in result.costs.values()):
        header.append("Seeds")
    rows: list[tuple[Cell, ...]] = []
    for call, cost in result.costs.items():
        cycles = cost.mean, min(cost.cycles), max(cost.cycles)
        sizes = cost.stack_bytes, cost.ram_bytes, cost.flash_bytes
        rows.append((titles[call], *cycles, *sizes, len(cost.cycles)))
    rows += [(titles[call], "does not fit", *[None] * 6) for call in result.misfits]
    return Table(title_of(job), header, [row[: len(header)] for row in rows])


def _variation(result: Measurement) -> str:
    """Says why Min and Max differ, since that looks like a leak."""
    job, titles, by_cause = result.job, call_titles(result.job), dict[str, list[str]]()
    for call, cost in result.costs.items():
        if min(cost.cycles) != max(cost.cycles):
            cause = job.benchmark.cause_of_variation(call, job) or _UNEXPLAINED
            by_cause.setdefault(cause, []).append(titles[call])
    lines = (f"Cycles vary with {cause}: {', '.join(calls)}" for cause, calls in by_cause.items())
    return "\n".join(textwrap.fill(line, _WIDTH, subsequent_indent="  ") for line in lines)


def _memory(result: Measurement) -> str | None:
    if result.misfits:
        return None
    main = ", ".join(result.job.benchmark.main_calls)
    others = (f"{heading(name)} {size:,}" for name, size in result.flash.items() if name != "flash")
    whole = (
        "Bytes: stack {stack:,} (the deepest call), RAM {ram:,} (with its buffers), flash {flash:,}"
    )
    return ", ".join([f"{whole.format(**result.figures)} ({main})", *others])


def _comparison(result: Measurement, published: list[Published]) -> Table:
    job = result.job
    columns = [name for name in _COMPARED.split() if any(name in p.figures for p in published)]
    rows = [(f"rlwe-avr, {job.profile}", job.mcu, *map(result.figures.get, columns))]
    rows += [(p.name, p.rival.mcu, *map(p.figures.get, columns)) for p in published]
    return Table("Beside published figures", ("", "Device", *map(heading, columns)), rows, 2)
