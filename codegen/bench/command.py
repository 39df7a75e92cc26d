"""Turns the flags of `rlwe-avr bench` into jobs, and prints their results."""

import json
from dataclasses import dataclass

from codegen.bench.as_json import results_json
from codegen.bench.measurement import Job
from codegen.bench.runner import run_jobs
from codegen.bench.single import single_text
from codegen.errors import GeneratorError
from codegen.profiles import DEFAULT_PROFILE, check_profile
from codegen.sim.devices import CORTEX_M0, DEFAULT_MCU, device_named
from rlwe_ref import Params


@dataclass(frozen=True)
class Request:
    profile: str | None
    mcu: str | None
    as_json: bool
    by_function: bool

    def __post_init__(self) -> None:
        if self.mcu == CORTEX_M0:
            if self.profile not in (None, "portable"):
                raise GeneratorError(f"{CORTEX_M0} runs no AVR assembly; use --profile portable")
        elif self.mcu is not None:
            device_named(self.mcu)

    @property
    def only_profile(self) -> str | None:
        return "portable" if self.mcu == CORTEX_M0 else self.profile


def bench_set(params: Params, request: Request) -> None:
    """Calls that fit the device are shown even if others do not."""
    profile = DEFAULT_PROFILE if request.only_profile is None else request.only_profile
    check_profile(params, profile)
    job = Job(params, profile, request.mcu or DEFAULT_MCU, by_function=request.by_function)
    results = run_jobs([job])
    result = results[job]
    if request.as_json:
        print(json.dumps(results_json(results), indent=2), flush=True)
    elif result.costs:
        print(single_text(result), flush=True)
    if result.misfits:
        reason = result.misfits.get("encrypt") or next(iter(result.misfits.values()))
        smaller = "a smaller set" if profile == "me" else "a smaller set or --profile me"
        raise GeneratorError(f"it does not fit: {reason}; use a larger device, {smaller}")


def bench_presets(request: Request) -> None:
    raise GeneratorError("name a set, such as rlwe256")
