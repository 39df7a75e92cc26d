"""The builds that are measured when no set is named."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from codegen.bench.contract import FEW_SEEDS, PUBLISHED, Benchmark, Job
from codegen.chips.devices import DEFAULT_MCU
from codegen.emit.scheme import ParameterSet
from codegen.schemes import LISTED_PRESETS, part_of, scheme_of


def job_of(params: ParameterSet, *arguments: Any, **options: Any) -> Job:
    """Takes the further fields of `Job`."""
    return Job(part_of(scheme_of(params), Benchmark), *arguments, **options)


def preset_jobs(mcu: str = DEFAULT_MCU, only_profile: str | None = None) -> list[Job]:
    return trimmed(
        job_of(params, profile, mcu)
        for params in LISTED_PRESETS.values()
        for profile in scheme_of(params).profiles
        if only_profile in (None, profile)
    )


def rival_jobs() -> list[Job]:
    return trimmed(job_of(*e.rival) for e in PUBLISHED if e.rival.device.runs_avr_code)


def trimmed(jobs: Iterable[Job]) -> list[Job]:
    """Leaves out runs that tell nothing new, since a survey takes minutes as it is."""
    return list(map(_trimmed, jobs))


def _trimmed(job: Job) -> Job:
    benchmark = job.benchmark
    timed = tuple(name for table in benchmark.overviews for name in table.columns.split())
    # The ARM emulator is slow.
    needs_all = benchmark.needs_all_seeds(job.profile) and job.device.runs_avr_code
    return replace(job, timed=timed, seeds=job.seeds if needs_all else FEW_SEEDS)
