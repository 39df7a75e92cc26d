"""What each of Liu et al.'s techniques buys: their HS-256, built again without it."""

from dataclasses import astuple, replace

from codegen.bench.contract import SEEDS, SOFTWARE_AES
from codegen.bench.measurement import Results
from codegen.bench.table import Table, against, heading
from codegen.chips.devices import XMEGA
from codegen.kernels.parts import Techniques
from codegen.kernels.sams2 import sams2_plan
from codegen.schemes.lpr.benchmark import case_of
from codegen.sim.compiler import Compiler
from codegen.survey.jobs import job_of
from rlwe_ref import preset
from rlwe_ref.incomplete import counted_ntt

_CALLS = ("ntt", "sample", "encrypt")
_SET = preset("rlwe256")
_PAPER = job_of(_SET, "hs", XMEGA, timed=_CALLS)
_WITHOUT = {
    "Complete reduction": Techniques(incomplete_reduction=False),
    "Scanning by bit": Techniques(byte_scanning=False),
    "No zero skipping": Techniques(zero_skipping=False),
    "First table only": Techniques(lookup_tables=1),
    "No tables": Techniques(lookup_tables=0),
    "No tables, scanning by bit": Techniques(lookup_tables=0, byte_scanning=False),
    "No tables, no zero skipping": Techniques(lookup_tables=0, zero_skipping=False),
}
VARIANTS = {
    "Every technique": _PAPER,
    **{name: replace(_PAPER, techniques=techniques) for name, techniques in _WITHOUT.items()},
    "AES in software": replace(_PAPER, compiler=Compiler(flags=(SOFTWARE_AES,))),
}


def techniques_table(results: Results) -> Table:
    columns, base = (*_CALLS, "flash"), results[_PAPER].figures
    rows = [
        (name, *(against(results[job].figures[column], base[column]) for column in columns))
        for name, job in VARIANTS.items()
    ]
    title = f"What each technique buys (rlwe256, hs, {XMEGA}, modelled cycles)"
    return Table(title, ("Build", *map(heading, columns)), rows)


def reductions_table() -> Table:
    complete, incomplete = _mean_reductions(incomplete=False), _mean_reductions(incomplete=True)
    changes = [
        f"{new / old - 1:+.1%}" if old else None
        for old, new in zip(complete, incomplete, strict=True)
    ]
    rows = [
        ("Complete", *(f"{mean:,.1f}" for mean in complete)),
        ("Incomplete", *(f"{mean:,.1f}" for mean in incomplete)),
        ("Change (the paper: -6%)", *changes),
    ]
    header = ("Reduction", "In products", "In sums", "In differences", "Final", "Total")
    return Table(
        "Additions and subtractions of q in one NTT of rlwe256, in the model", header, rows
    )


def _mean_reductions(*, incomplete: bool) -> list[float]:
    """Returns the mean number of reductions by cause, and then their total."""
    shifts = sams2_plan(_SET.q).shifts
    polys = (case_of(_SET, index).poly for index in range(SEEDS))
    counts = [astuple(counted_ntt(poly, shifts, incomplete=incomplete)[1]) for poly in polys]
    means = [sum(column) / SEEDS for column in zip(*counts, strict=True)]
    return [*means, sum(means)]
