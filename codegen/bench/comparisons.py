"""The tables that set many builds beside each other, and beside published figures."""

from collections.abc import Iterable, Iterator, Sequence

from codegen.bench.measurement import Job, Results
from codegen.bench.published import BUCHMANN, LIU, OTHERS, PUBLISHED, Published
from codegen.bench.table import Cell, Table, heading

_ALL = "ntt intt pointwise sample keypair encrypt decrypt stack ram flash"
_ALL_BINARY = "keypair encrypt_P decrypt_P stack ram encrypt_P.flash decrypt_P.flash flash"
_TABLE_1 = "ntt sample keypair encrypt decrypt"
_TABLE_2 = "keypair.ram encrypt.ram decrypt.ram ram keypair.flash encrypt.flash decrypt.flash flash"
_BUCHMANN = "encrypt_P decrypt_P encrypt_P.flash decrypt_P.flash"
_OTHERS = "ntt intt keypair encrypt decrypt stack flash"


def overview_tables(results: Results, jobs: Sequence[Job]) -> Iterator[Table]:
    """For jobs on one device: the sets with a transform, and then the binary ones."""
    for kind, names, is_binary in (
        ("Gaussian and binomial", _ALL, False),
        ("Binary", _ALL_BINARY, True),
    ):
        columns = names.split()
        rows = [
            (
                f"`{job.set_name}`",
                f"`{job.profile}`",
                results[job].job.seeds,
                *map(results[job].figures.get, columns),
            )
            for job in jobs
            if job.params.is_binary == is_binary
        ]
        if rows:
            title = f"{kind} noise ({jobs[0].mcu}, {jobs[0].cycles_are} cycles)"
            yield Table(title, ("Set", "Profile", "Seeds", *map(heading, columns)), rows, 2)


def published_tables(results: Results) -> Iterator[Table]:
    """Each published row follows our nearest build, and is left out if that was not measured."""
    for title, entries, names in (
        ("Liu et al., Table 1: cycles", LIU, _TABLE_1),
        ("Liu et al., Table 2: bytes", LIU, _TABLE_2),
        ("Buchmann et al., Table 2", BUCHMANN, _BUCHMANN),
        ("Other implementations", OTHERS, _OTHERS),
    ):
        columns = names.split()
        if rows := list(_paired_rows(results, entries, columns)):
            yield Table(title, ("Implementation", "Device", *map(heading, columns)), rows, 2)


def unbeaten_table(results: Results) -> Table:
    rows = [
        (entry.name, entry.rival.mcu, _our_name(entry.rival), heading(name), theirs, ours)
        for entry in PUBLISHED
        if entry.rival in results
        for name, theirs in entry.figures.items()
        if (ours := results[entry.rival].figures.get(name, 0)) >= theirs
    ]
    header = ("Implementation", "Device", "Our build", "Figure", "Theirs", "Ours")
    return Table("Published figures that are not beaten", header, rows, 4)


def _paired_rows(
    results: Results, entries: Iterable[Published], columns: Sequence[str]
) -> Iterator[tuple[Cell, ...]]:
    previous = None
    for entry in entries:
        job = entry.rival
        if job not in results:
            continue
        if job != previous:
            yield _our_name(job), job.mcu, *map(results[job].figures.get, columns)
        yield entry.name, job.mcu, *map(entry.figures.get, columns)
        previous = job


def _our_name(job: Job) -> str:
    return f"`{job.set_name}`, `{job.profile}`"
