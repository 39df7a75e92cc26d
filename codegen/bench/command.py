"""Turns the flags of `rlwe-avr bench` into jobs, and prints their results."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

from codegen.bench.as_json import results_json
from codegen.bench.contract import SEEDS, Benchmark, Job
from codegen.bench.edits import edits_in, edits_text
from codegen.bench.measurement import Measurement, Results
from codegen.bench.runner import run_jobs
from codegen.bench.single import compiler_notes, single_text
from codegen.chips.devices import DEFAULT_MCU, Device, device_named
from codegen.console import warn
from codegen.description.fit import ram_needs
from codegen.emit.generated import Generated
from codegen.errors import GeneratorError
from codegen.interface import buffer_bytes
from codegen.profiles import DEFAULT_PROFILE
from codegen.sim.compiler import USUAL, Compiler


@dataclass(frozen=True)
class Request:
    profile: str | None
    mcu: str | None
    as_json: bool = False
    by_function: bool = False
    seeds: int | None = None
    compiler: Compiler = USUAL

    def __post_init__(self) -> None:
        if not self.device.runs_avr_code and self.profile not in (None, "portable"):
            raise GeneratorError(f"{self.mcu} runs no AVR assembly; use --profile portable")

    @property
    def device(self) -> Device:
        return device_named(DEFAULT_MCU if self.mcu is None else self.mcu)

    @property
    def only_profile(self) -> str | None:
        return self.profile if self.device.runs_avr_code else "portable"

    def job(self, benchmark: Benchmark, profile: str | None = None) -> Job:
        """Returns the job that was asked for. For a folder, `profile` is the folder's own."""
        profile = profile or (DEFAULT_PROFILE if self.only_profile is None else self.only_profile)
        benchmark.scheme.design(profile)
        seeds, mcu = self.seeds or SEEDS, self.device.name
        return Job(benchmark, profile, mcu, seeds=seeds, by_function=self.by_function)


def bench_set(benchmark: Benchmark, request: Request) -> None:
    _bench_build(request.job(benchmark), request)


def bench_folder(folder: Generated, benchmark: Benchmark, request: Request) -> None:
    """Times a folder and, if it has been edited, the sources that `generate` writes."""
    manifest = folder.manifest
    if request.profile not in (None, manifest.profile):
        raise GeneratorError(
            f"{folder.path} has the profile {manifest.profile}; leave --profile out"
        )
    job = replace(request.job(benchmark, manifest.profile), folder=folder)
    _bench_build(job, request, edits_in(folder.changes))


def _bench_build(job: Job, request: Request, edits: str = "") -> None:
    """Prints a build's figures. Calls that fit the device are shown even if others do not."""
    job = replace(job, sizes_kernels=True)
    original = replace(job, folder=None)
    warn(*job.warnings)
    results = measured([job, original] if edits else [job], request)
    result = results[job]
    if request.as_json:
        print_json(results)
    elif result.costs:
        text = edits_text(result, results[original], edits) if edits else single_text(result)
        print("\n\n".join([text, *compiler_notes(results)]), flush=True)
    if result.misfits:
        raise GeneratorError(f"it does not fit: {misfit_reason(result)}; use {_way_out(result)}")


def measured(jobs: Sequence[Job], request: Request) -> Results:
    """Runs the jobs with the user's compiler, and keys each result by the job as given."""
    command, flags = request.compiler.command, request.compiler.flags
    built = {
        job: replace(job, compiler=Compiler(command, (*job.compiler.flags, *flags)))
        for job in dict.fromkeys(jobs)
    }
    results = run_jobs(built.values())
    return {job: results[own] for job, own in built.items()}


def _way_out(result: Measurement) -> str:
    job, ways = result.job, []
    if job.profile != "me" and job.device.runs_avr_code:
        fitting = ram_needs(job.scheme, "me", job.device).fitting(job.device)
        ways += ["--profile me"] * (_deciding_call(job) in fitting)
    if any(cost.ram_bytes for cost in result.costs.values()):
        ways.append("the calls that do fit")
    return f"{', '.join([*ways, 'a larger device'])} or a smaller set"


def misfit_reason(result: Measurement) -> str:
    return result.misfits.get(_deciding_call(result.job)) or next(iter(result.misfits.values()))


def _deciding_call(job: Job) -> str:
    """Returns the call that needs the most RAM, and so tells how large a device has to be."""
    functions = job.scheme.interface.labelled
    return max(functions, key=lambda call: buffer_bytes(functions[call]))


def print_json(results: Results) -> None:
    print(json.dumps(results_json(results), indent=2), flush=True)
