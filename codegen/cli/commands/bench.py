"""rlwe-avr bench"""

import os
from pathlib import Path
from typing import Annotated

import typer

from codegen.api import open_folder
from codegen.cli.options import SetOptions
from codegen.cli.toolchain import CompilerOption, FlagsOption, compiler_of
from codegen.console import FAILED_CHECK, say, warn
from codegen.emit.manifest import MANIFEST_NAME
from codegen.errors import GeneratorError
from codegen.profiles import PROFILES
from codegen.schemes import part_of, preset_named, scheme_of
from rlwe_ref import ParameterError


def run(
    chosen: SetOptions,
    profile: Annotated[
        str | None,
        typer.Option(
            "--profile", metavar="P", help=f"{', '.join(PROFILES)}. With a set, fast by default."
        ),
    ] = None,
    mcu: Annotated[
        str | None,
        typer.Option(
            "--mcu", metavar="MCU", help="atmega1284p (default), atxmega128a1, cortex-m0 and more."
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    functions: Annotated[
        bool, typer.Option("--functions", help="Also show the cycles spent in each function.")
    ] = False,
    seeds: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, max=10_000, help="How many to average: 100 by default."),
    ] = None,
    cc: CompilerOption = None,
    cflags: FlagsOption = "",
) -> None:
    """Measure cycles, stack and flash in a simulator.

    SET may also be a generated folder, which is timed as it is on disk: if it has been edited,
    beside the original. Without a set it measures all presets, beside the published figures,
    which takes minutes.
    """
    from codegen.bench import command
    from codegen.bench.contract import Benchmark
    from codegen.sim import SimulationError
    from codegen.survey.command import bench_presets

    compiler = compiler_of(cc, cflags)
    request = command.Request(profile, mcu and mcu.lower(), as_json, functions, seeds, compiler)
    try:
        if chosen.is_empty:
            bench_presets(request)
        elif path := _folder_of(chosen):
            folder = open_folder(path)
            command.bench_folder(folder, part_of(folder.scheme, Benchmark), request)
        else:
            command.bench_set(part_of(scheme_of(chosen.params()), Benchmark), request)
    except SimulationError as error:
        say("error", str(error))
        raise typer.Exit(FAILED_CHECK) from None


def _folder_of(chosen: SetOptions) -> Path | None:
    """Returns the folder that SET names, if any. A preset's name always means the preset."""
    name = chosen.name or ""
    try:
        preset_named(name)
    except ParameterError:
        if not name or not (os.sep in name or os.access(name, os.F_OK)):
            return None
    else:
        if Path(name, MANIFEST_NAME).is_file():
            warn(f"this times the preset {name}; for the folder of that name, write ./{name}")
        return None
    if chosen != SetOptions(name):
        raise GeneratorError(f"{name} is a folder, which has its own set; give no other")
    return Path(name)
