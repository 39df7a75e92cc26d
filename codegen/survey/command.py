"""Runs the survey, and prints its tables."""

from collections.abc import Iterator
from dataclasses import replace

from codegen.bench.command import Request, measured, misfit_reason, print_json
from codegen.bench.contract import PUBLISHED, Job
from codegen.bench.measurement import Results
from codegen.bench.single import compiler_notes, function_tables, sources_text
from codegen.console import warn
from codegen.profiles import check_profile
from codegen.survey.comparisons import overview_tables, published_tables, unbeaten_table
from codegen.survey.jobs import job_of, preset_jobs, rival_jobs
from codegen.survey.techniques import VARIANTS, reductions_table, techniques_table

_LEGEND = (
    "Rows that name a set and a profile are ours: simulated on ATmega, modelled on XMEGA, the "
    "newer AVRs and Cortex-M0.\nThe papers' rows are from real hardware."
)


def avr_jobs() -> list[Job]:
    """Returns all presets in all profiles, whatever has a rival, and the techniques."""
    return [*preset_jobs(), *rival_jobs(), *VARIANTS.values()]


def bench_presets(request: Request) -> None:
    """Prints the whole survey or, given a device or a profile, the presets in just that."""
    is_whole = request.mcu is None and request.profile is None
    if request.profile is not None:
        check_profile(request.profile)
    presets = preset_jobs(request.device.name, request.only_profile)
    jobs = [
        replace(job, by_function=request.by_function, seeds=request.seeds or job.seeds)
        for job in (avr_jobs() if is_whole else presets)
    ]
    warn(*dict.fromkeys(warning for job in jobs for warning in job.warnings))
    results = measured(jobs, request)
    if request.as_json:
        print_json(results)
        return
    tables = [*overview_tables(results, presets), *published_tables(results)]
    if (unbeaten := unbeaten_table(results)).rows:
        tables.append(unbeaten)
    if is_whole:
        tables += [techniques_table(results), reductions_table()]
    tables += [table for job in presets for table in function_tables(results[job])]
    parts = [table.text() for table in tables]
    if misfits := list(_misfits(results)):
        parts.append("\n  ".join(["These do not fit:", *misfits]))
    if quoted := [entry for entry in PUBLISHED if job_of(*entry.rival) in results]:
        parts += [_LEGEND, sources_text(quoted)]
    print("\n\n".join([*parts, *compiler_notes(results)]))


def _misfits(results: Results) -> Iterator[str]:
    for job, result in results.items():
        if result.misfits:
            yield f"{job.set_name}, {job.profile}: {misfit_reason(result)}"
