"""rlwe-avr search"""

import json
from typing import Annotated

import typer

from codegen.console import FAILED_CHECK
from codegen.description.fit import avr_named
from codegen.progress import Progress


def run(
    bits: Annotated[
        int, typer.Option(metavar="B", min=1, max=10_000, help="The least security, as core-SVP.")
    ],
    failure: Annotated[
        str, typer.Option(metavar="2^-F", help="The most probability that a message is wrong.")
    ],
    mcu: Annotated[
        str | None,
        typer.Option("--mcu", metavar="MCU", help="An AVR whose RAM every call must fit."),
    ] = None,
    ram: Annotated[
        int | None, typer.Option(metavar="BYTES", min=1, help="The RAM that a call may take.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Find the smallest and fastest sets that meet your bounds.

    It also names a level of ML-KEM that meets them, and any module with a shorter ciphertext. If
    there is no Ring-LWE set, it says which bound is in the way, and the exit status is 1.
    """
    from codegen.search.best import search
    from codegen.search.bounds import Bounds, probability_of
    from codegen.search.output import outcome_json, outcome_text

    bounds = Bounds(bits, probability_of(failure), None if mcu is None else avr_named(mcu), ram)
    progress = Progress()
    try:
        outcome = search(bounds, progress.update)
    finally:
        progress.clear()
    print(json.dumps(outcome_json(outcome, bounds), indent=2) if as_json else outcome_text(outcome))
    if not outcome.sets:
        raise typer.Exit(FAILED_CHECK)
