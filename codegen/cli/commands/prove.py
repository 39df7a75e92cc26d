"""This is the command `rlwe-avr prove`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from codegen.chips.devices import DEFAULT_MCU
from codegen.cli.toolchain import CompilerOption, FlagsOption, compiler_of
from codegen.console import FAILED_CHECK
from codegen.errors import GeneratorError
from codegen.prove.findings import Finding, ProofPart

_MOST_WORKERS = 3  # each takes up to 600 MB at n = 2048, and the proof must fit in 2 GB


def run(
    path: Annotated[Path, typer.Argument(metavar="DIR", help="A folder made by `generate`.")],
    mcu: Annotated[str, typer.Option("--mcu", metavar="MCU", help="An AVR device.")] = DEFAULT_MCU,
    only: Annotated[ProofPart | None, typer.Option(help="Run just one of the proofs.")] = None,
    functions: Annotated[
        list[str] | None,
        typer.Option("--function", metavar="NAME", help="Prove just this function. Repeatable."),
    ] = None,
    cc: CompilerOption = None,
    cflags: FlagsOption = "",
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Prove a folder's secrecy, stack, arithmetic and verdicts."""
    from codegen.checking import provable
    from codegen.progress import Progress
    from codegen.prove.folder import prove
    from codegen.prove.summary import Summary, finding_text, grounds_text
    from codegen.workers import cores

    compiler, progress, begun = compiler_of(cc, cflags), Progress(), set[ProofPart]()

    def show(part: ProofPart, text: str) -> None:
        if not as_json:
            progress.clear()
            print(text if part in begun else f"{part.value}\n{text}", flush=True)
            begun.add(part)

    def on_finding(part: ProofPart, finding: Finding) -> None:
        show(part, finding_text(finding))

    library = provable(path, mcu, compiler)
    parts, proofs = [only] if only else [], []
    try:
        for proof in prove(
            library,
            parts,
            functions or (),
            workers=min(cores(), _MOST_WORKERS),
            progress=progress.update,
            on_finding=on_finding,
        ):
            if (only or functions) and not proof.findings:
                raise GeneratorError(
                    f"nothing can be proven of {proof.not_covered[0]}; use `verify`"
                )
            proofs.append(proof)
            show(proof.part, grounds_text(proof) + "\n")
    finally:
        progress.clear()
    summary = Summary(library.target.objects.folder, mcu, compiler, proofs)
    print(json.dumps(summary.as_json(), indent=2) if as_json else summary.text())
    if not summary.is_proven:
        raise typer.Exit(FAILED_CHECK)
