"""What `rlwe-avr bench SET` prints."""

from collections.abc import Iterable, Iterator

from codegen.bench.calls import c_name
from codegen.bench.measurement import Measurement
from codegen.bench.published import Published, published_for
from codegen.bench.table import Cell, Table, heading

_COMPARED = (
    "ntt intt sample keypair encrypt decrypt encrypt_P decrypt_P "
    "encrypt_P.flash decrypt_P.flash stack ram flash"
)
_MEMORY = (
    "Bytes: stack {stack:,} (the deepest call), RAM {ram:,} (with its buffers), "
    "flash {flash:,} (keypair, encrypt, decrypt)"
)


def single_text(result: Measurement) -> str:
    parts = [_calls(result).text()]
    if not result.misfits:
        parts.append(_MEMORY.format(**result.figures))
    if published := published_for(result.job):
        parts += [_comparison(result, published).text(), sources_text(published)]
    return "\n\n".join([*parts, *(table.text() for table in function_tables(result))])


def sources_text(published: Iterable[Published]) -> str:
    sources = dict.fromkeys(entry.source for entry in published)
    return "\n  ".join(["Quoted, and not measured again here:", *sources])


def function_tables(result: Measurement) -> Iterator[Table]:
    job = result.job
    for call, cost in result.costs.items():
        rows = [(name, n, f"{n / cost.mean:.1%}") for name, n in cost.functions.items()]
        if rows:
            title = f"Inside {c_name(call)} ({job.set_name}, {job.profile}, {job.mcu})"
            yield Table(title, ("Function, callees apart", "Mean cycles", "Share"), rows)


def _calls(result: Measurement) -> Table:
    job = result.job
    title = (
        f"{job.set_name}, {job.profile}, {job.mcu}: {job.cycles_are} cycles over {job.seeds} "
        "seeds, each result checked against the model"
    )
    rows: list[tuple[Cell, ...]] = []
    for call, cost in result.costs.items():
        sizes = cost.stack_bytes, cost.ram_bytes, cost.flash_bytes
        rows.append((c_name(call), cost.mean, min(cost.cycles), max(cost.cycles), *sizes))
    rows += [(c_name(call), "does not fit", *[None] * 5) for call in result.misfits]
    return Table(title, ("Function", "Mean", "Min", "Max", "Stack", "RAM", "Flash"), rows)


def _comparison(result: Measurement, published: list[Published]) -> Table:
    job = result.job
    columns = [name for name in _COMPARED.split() if any(name in p.figures for p in published)]
    rows = [(f"rlwe-avr, {job.profile}", job.mcu, *map(result.figures.get, columns))]
    rows += [(p.name, p.rival.mcu, *map(p.figures.get, columns)) for p in published]
    return Table("Beside published figures", ("", "Device", *map(heading, columns)), rows, 2)
