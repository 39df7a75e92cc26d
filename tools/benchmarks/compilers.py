"""The same calls under the newer compiler and on a newer chip, beside the usual build."""

from codegen.bench.contract import Job
from codegen.bench.runner import run_jobs
from codegen.bench.table import Cell, Table, against
from codegen.chips.devices import DEFAULT_MCU
from codegen.schemes import LISTED_PRESETS
from codegen.sim.compiler import Compiler, unpacked_avr_gcc
from codegen.survey.jobs import job_of

_NEWER_CHIP = "avr128da48"
_CALLS = {
    ("mlkem768", "fast"): "decaps",
    ("mlkem768", "me"): "decaps",
    ("mlkem768", "portable"): "decaps",
    ("mldsa44", "fast"): "verify",
    ("rlwe256", "fast"): "encrypt",
    ("rlwe256", "portable"): "encrypt",
}
_HEADER = ("Set", "Profile", "Call", "Cycles", "With avr-gcc 14", "On the AVR128DA48")


def _jobs(name: str, profile: str) -> list[Job]:
    params, newer = LISTED_PRESETS[name], Compiler(str(unpacked_avr_gcc()))
    return [
        job_of(params, profile, seeds=1),
        *(
            job_of(params, profile, mcu, compiler=newer, seeds=1)
            for mcu in (DEFAULT_MCU, _NEWER_CHIP)
        ),
    ]


def table() -> Table:
    results = run_jobs(job for build in _CALLS for job in _jobs(*build))
    rows: list[tuple[Cell, ...]] = []
    for build, call in _CALLS.items():
        usual, *others = (results[job].figures[call] for job in _jobs(*build))
        names = (f"`{name}`" for name in (*build, call))
        rows.append((*names, usual, *(against(cycles, usual) for cycles in others)))
    return Table("Compilers", _HEADER, rows, 3)
