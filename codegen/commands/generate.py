"""rlwe-avr generate"""

from pathlib import Path
from typing import Annotated

import typer

from codegen.console import warn
from codegen.generator import FORMATS, generate
from codegen.options import SetOptions
from codegen.profiles import DEFAULT_PROFILE, PROFILES
from codegen.risks import risks_of


def run(
    chosen: SetOptions,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write.")],
    profile: Annotated[
        str, typer.Option(metavar="|".join(PROFILES), help="Changes cost only, never bytes.")
    ] = DEFAULT_PROFILE,
    prefix: Annotated[
        str | None, typer.Option(metavar="NAME", help="Starts every symbol and file name.")
    ] = None,
    format: Annotated[
        str, typer.Option(metavar="|".join(FORMATS), help="A flat folder, or an Arduino library.")
    ] = "plain",
    eeprom_random: Annotated[
        bool,
        typer.Option("--eeprom-random", help="Add an rlwe_randombytes that runs from the EEPROM."),
    ] = False,
    force: Annotated[
        bool, typer.Option("--force", help="Also replace edited and foreign files.")
    ] = False,
) -> None:
    """Write the C and assembly sources for a parameter set."""
    params = chosen.params()
    written = generate(
        params,
        out,
        profile=profile,
        prefix=prefix,
        format=format,
        eeprom_random=eeprom_random,
        force=force,
    )
    print(f"Wrote {len(written)} files to {out}", flush=True)
    warn(*risks_of(params).warnings)
