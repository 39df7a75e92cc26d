"""The portable C on Cortex-M0 and on this computer: its tables, and its ceilings.

    python -m tools.benchmarks.portable SET ... [--on TARGET] [--functions]

prints the figures of some of the sets, and with --functions where each call spends its time.
"""

import argparse
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from codegen.bench.measurement import Cost, Measurement
from codegen.bench.papers import DILITHIUM_RING
from codegen.bench.published import figures
from codegen.bench.table import Table, heading
from codegen.chips.devices import CORTEX_M0
from codegen.console import warn
from codegen.emit.generator import write_folder
from codegen.emit.scheme import ParameterSet
from codegen.sim import Conditions, Library, build_library
from codegen.sim.compiler import Compiler
from codegen.survey.jobs import job_of
from codegen.workers import cores, worker_pool
from rlwe_ref import PRESETS, mldsa, mlkem
from tools.benchmarks.rings import RINGS
from tools.host.counting import Counting

HOST = "x86-64"
TARGETS = (CORTEX_M0, HOST)
_NO_CACHE = "rlwe256-no-cache"
_KEM = "keypair encaps decaps"
_ENCRYPTION = "keypair encrypt decrypt"


class Family(NamedTuple):
    """Describes a table. `flash` names the bundle of its calls."""

    title: str
    sets: Mapping[str, ParameterSet]
    columns: str
    flash: str = "flash"


def _presets(names: str) -> dict[str, ParameterSet]:
    return {name: PRESETS[name] for name in names.split()}


FAMILIES = (
    Family("ML-KEM", mlkem.LEVELS, _KEM),
    Family(
        "Messages",
        {"HPKE": mlkem.LEVELS["mlkem768"]},
        "sender_start seal.32 open.32 seal.1024 open.1024",
        "hpke_flash",
    ),
    Family("ML-DSA", mldsa.LEVELS, "keypair sign.attempt verify"),
    Family(
        "Gaussian and binomial noise",
        _presets("rlwe256 rlwe512 cbd512 cbd1024")
        | {"wide": DILITHIUM_RING, _NO_CACHE: PRESETS["rlwe256"]},
        f"ntt intt pointwise sample {_ENCRYPTION}",
    ),
    Family("Binary noise", _presets("binlwe1 binlwe2 binlwe3"), _ENCRYPTION),
    Family("Rings", RINGS, "ntt intt pointwise poly_mul poly_mul_small"),
)
_FAMILY_OF = {name: family for family in FAMILIES for name in family.sets}


class Build(NamedTuple):
    name: str  # of the set, in its family
    target: str


BUILDS = tuple(Build(name, target) for name in _FAMILY_OF for target in TARGETS)
# "all" is the sum of the calls.
CEILINGS = {
    Build("mlkem768", CORTEX_M0): figures(
        f"{_KEM} stack flash", 1_950_000, 2_300_000, 2_800_000, 3_200, 13_000
    ),
    Build("mlkem768", HOST): {"all": 2_300_000},
    Build("HPKE", CORTEX_M0): figures("seal.32 seal.1024", 18_000, 170_000),
    Build("cbd512", CORTEX_M0): figures("ntt intt sample flash", 71_000, 64_000, 525_000, 8_400),
    Build("rlwe256", HOST): figures("sample encrypt", 315_000, 1_070_000),
    Build("wide", CORTEX_M0): figures("ntt intt pointwise", 53_000, 57_000, 23_000),
    Build("Saber", CORTEX_M0): {"poly_mul": 295_000},
}

Measured = Mapping[Build, Measurement]


def measure(build: Build) -> Measurement:
    """Makes only the calls of the set's table, on one seed, since the ARM emulator is slow."""
    family = _FAMILY_OF[build.name]
    flags = ("-DRLWE_NO_CACHE",) * (build.name == _NO_CACHE)
    job = job_of(family.sets[build.name], "portable", CORTEX_M0, compiler=Compiler(flags=flags))
    result, calls = Measurement(job), job.benchmark.calls()
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="rlwe-avr-")))
        folder = write_folder(job.scheme.design(job.profile), home, job.scheme.default_prefix)
        if build.target == HOST:
            library = Library(stack.enter_context(Counting(folder, *flags)))
        else:
            built = build_library(folder, CORTEX_M0, compiler=job.compiler)
            library = built.under(Conditions(profile=True))
            functions, base = job.benchmark.bundles[family.flash]
            added = library.flash_bytes(*functions, *base) - library.flash_bytes(*base)
            result.flash["flash"] = added
        for name in family.columns.replace(".attempt", "").split():
            if call := calls.get(name):
                run = call.run(library, 0)
                result.costs[name] = cost = Cost([run.cycles], run.stack_bytes)
                cost.function_cycles = Counter(run.profile)
                cost.attempts = call.attempts(0) if call.attempts else 0
    return result


def measure_all(builds: Iterable[Build] = BUILDS) -> Measured:
    builds = list(builds)
    with worker_pool(cores()) as pool:
        return dict(zip(builds, pool.map(measure, builds), strict=True))


def tables(measured: Measured) -> Iterator[Table]:
    for family in FAMILIES:
        columns = [*family.columns.split(), "stack", "flash"]
        rows = [
            (*build, *map(result.figures.get, columns))
            for build, result in measured.items()
            if build.name in family.sets
        ]
        if rows:
            header = ("Set", "Target", *map(heading, columns))
            yield Table(f"{family.title} in portable C", header, rows, 2)


def exceeded(measured: Measured) -> Iterator[str]:
    """Yields a line for each ceiling that one of these results is above."""
    for build, result in measured.items():
        found = result.figures | {"all": sum(cost.mean for cost in result.costs.values())}
        for name, ceiling in CEILINGS.get(build, {}).items():
            if found[name] > ceiling:
                where = ", ".join(build)
                yield f"{where}: {name} is {found[name]:,}, above its ceiling of {ceiling:,}"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.benchmarks.portable")
    parser.add_argument("sets", nargs="+", choices=list(_FAMILY_OF))
    parser.add_argument("--on", choices=TARGETS, help="both by default")
    parser.add_argument("--functions", action="store_true", help="show the time in each function")
    args = parser.parse_args()
    measured = measure_all(b for b in BUILDS if b.name in args.sets and args.on in (None, b.target))
    for table in tables(measured):
        print(table.text(), end="\n\n")
    for build, result in measured.items() if args.functions else ():
        for name, cost in result.costs.items():
            spent = ", ".join(f"{function} {count:,}" for function, count in cost.functions.items())
            print(f"{', '.join((*build, name))}: {spent}")
    warn(*exceeded(measured))


if __name__ == "__main__":
    main()
