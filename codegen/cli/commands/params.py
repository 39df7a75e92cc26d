"""rlwe-avr params"""

import json
from collections import Counter
from typing import Annotated

import typer

from codegen.cli.options import SetOptions
from codegen.console import warn
from codegen.description.contract import Description
from codegen.description.facts import describe_on, describe_presets
from codegen.description.fit import COMMON_DEVICES, avr_named
from codegen.description.text import presets_text, set_text
from codegen.progress import Progress
from codegen.schemes import LISTED_PRESETS, part_of, scheme_of

_BATCH = 50  # messages between updates of the progress bar


def run(
    chosen: SetOptions,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    trials: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, max=10**7, help="Also count failures among N messages."),
    ] = None,
    mcu: Annotated[
        str | None, typer.Option("--mcu", metavar="MCU", help="Say what fits this AVR device.")
    ] = None,
) -> None:
    """List the presets, or judge one set.

    For a set it gives the failure rate, the security estimate, the sizes and the devices it fits.
    """
    device = None if mcu is None else avr_named(mcu)
    if chosen.is_empty and trials is None:
        presets = [part_of(scheme_of(params), Description) for params in LISTED_PRESETS.values()]
        listing = describe_presets(presets, device)
        print(json.dumps(listing, indent=2) if as_json else presets_text(presets, listing))
        return
    description = part_of(scheme_of(chosen.params()), Description)
    facts = describe_on(description, [device] if device else COMMON_DEVICES)
    if trials:
        facts["monte_carlo"] = _monte_carlo(description, trials)
    print(json.dumps(facts, indent=2) if as_json else set_text(description, facts), flush=True)
    if not as_json:
        warn(*facts["warnings"])


def _monte_carlo(description: Description, messages: int) -> dict[str, int]:
    totals: Counter[str] = Counter()
    progress = Progress()
    for start in range(0, messages, _BATCH):
        progress.update("Monte Carlo", start, messages)
        totals.update(description.trials(min(_BATCH, messages - start), seed=start)._asdict())
    progress.clear()
    return dict(totals)
