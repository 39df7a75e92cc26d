"""Builds one job and runs it in the simulator."""

import tempfile
from collections import Counter
from functools import lru_cache
from pathlib import Path

from codegen.bench.calls import Call
from codegen.bench.contract import Job
from codegen.bench.measurement import Cost, Measurement
from codegen.emit.generator import write_folder
from codegen.interface import buffer_bytes
from codegen.sim import Conditions, DoesNotFitError, Library, build_library


def measure(job: Job, seeds: range) -> Measurement:
    """Measures some of the job's seeds. Sizes need measuring only once, and come with seed 0."""
    built = _built(job)
    if isinstance(built, DoesNotFitError):
        return Measurement(job, misfits={"all": built.summary})
    result, library = Measurement(job), built.under(Conditions(profile=job.by_function))
    calls = job.benchmark.calls()
    for name, call in calls.items():
        if call.needs_avr and not job.device.runs_avr_code:
            continue
        is_timed = job.timed is None or name in job.timed
        most = (call.most_seeds or seeds.stop) if is_timed else 1
        try:
            for index in range(seeds.start, min(most, seeds.stop)):
                result.costs.setdefault(name, Cost()).add(_cost(library, call, index))
        except DoesNotFitError as error:
            result.misfits[name] = error.summary
            result.costs.pop(name, None)
    if 0 in seeds:
        for name, cost in result.costs.items():
            _add_sizes(job, cost, calls[name], library)
        result.flash = _bundles(job, library)
    return result


@lru_cache(maxsize=1)
def _built(job: Job) -> Library | DoesNotFitError:
    """Builds the job's library. An error is returned and not raised, so that it is cached too."""
    with tempfile.TemporaryDirectory(prefix="rlwe-avr-") as scratch:
        design = job.scheme.design(job.profile, job.techniques)
        folder = job.folder or write_folder(design, Path(scratch), job.scheme.default_prefix)
        try:
            library = build_library(folder, job.mcu, compiler=job.compiler)
        except DoesNotFitError as error:
            return error
        library.target.objects.compile_callers()
        return library


def _cost(library: Library, call: Call, index: int) -> Cost:
    run = call.run(library, index)
    functions: Counter[str] = Counter()
    for symbol, cycles in run.profile.items():
        functions[symbol.removeprefix(library.symbol(""))] += cycles
    attempts = call.attempts(index) if call.attempts else 0
    return Cost([run.cycles], run.stack_bytes, function_cycles=functions, attempts=attempts)


def _add_sizes(job: Job, cost: Cost, call: Call, library: Library) -> None:
    if function := call.function:
        key_bytes = buffer_bytes(function, in_flash=True)
        cost.buffer_bytes = buffer_bytes(function, types=library.array_bytes)
        cost.flash_bytes = library.flash_bytes(function.name) + key_bytes
    elif job.sizes_kernels:
        cost.flash_bytes = library.flash_bytes(call.entry)


def _bundles(job: Job, library: Library) -> dict[str, int]:
    return {
        name: library.flash_bytes(*functions, *base) - (library.flash_bytes(*base) if base else 0)
        for name, (functions, base) in job.benchmark.bundles.items()
    }
