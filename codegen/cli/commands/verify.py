"""rlwe-avr verify"""

import json
from pathlib import Path
from typing import Annotated

import typer

from codegen.api import open_folder
from codegen.chips.devices import DEFAULT_MCU
from codegen.cli.toolchain import CompilerOption, FlagsOption, compiler_of
from codegen.console import FAILED_CHECK
from codegen.progress import Progress
from codegen.schemes import part_of
from codegen.verify.effort import Effort


def run(
    path: Annotated[Path, typer.Argument(metavar="DIR", help="A folder made by `generate`.")],
    mcu: Annotated[
        str, typer.Option("--mcu", metavar="MCU", help="An AVR device, or cortex-m0.")
    ] = DEFAULT_MCU,
    effort: Annotated[
        Effort, typer.Option(help="How many inputs to try. exhaustive takes minutes.")
    ] = Effort.NORMAL,
    replay: Annotated[
        str | None, typer.Option(metavar="CASE", help="Run only a case that a failure printed.")
    ] = None,
    cc: CompilerOption = None,
    cflags: FlagsOption = "",
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Check a folder, as it is on disk, against the model."""
    from codegen.verify import folder as verifier
    from codegen.verify.contract import Verification
    from codegen.verify.display import finding_text
    from codegen.verify.summary import Summary

    compiler = compiler_of(cc, cflags)
    folder = open_folder(path)
    part = part_of(folder.scheme, Verification)
    progress, found = Progress(), []
    findings = (
        verifier.verify(folder, part, mcu, effort, progress=progress.update, compiler=compiler)
        if replay is None
        else [verifier.replay(folder, part, mcu, replay, compiler)]
    )
    try:
        for finding in findings:
            found.append(finding)
            if not as_json:
                progress.clear()
                print(finding_text(finding, folder, mcu, compiler), flush=True)
    finally:
        progress.clear()
    summary = Summary(folder, mcu, compiler, found)
    print(json.dumps(summary.as_json(), indent=2) if as_json else summary.text())
    if summary.counts["failed"]:
        raise typer.Exit(FAILED_CHECK)
