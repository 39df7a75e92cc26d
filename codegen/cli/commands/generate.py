"""rlwe-avr generate"""

from pathlib import Path
from typing import Annotated

import typer

from codegen.api import FORMATS, generate
from codegen.cli.options import SetOptions
from codegen.console import STANDARD_STREAM, warn
from codegen.description.contract import Description, warnings_of
from codegen.emit.folder import check_folder
from codegen.emit.manifest import read_manifest
from codegen.emit.naming import prefix_warnings
from codegen.errors import GeneratorError
from codegen.profiles import DEFAULT_PROFILE, PROFILES
from codegen.schemes import part_of, scheme_of


def run(
    chosen: SetOptions,
    out: Annotated[str, typer.Option(metavar="DIR", help="The folder to write.")],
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
    if out in ("", STANDARD_STREAM):  # an unset shell variable must not mean the current folder
        raise GeneratorError(f"--out {out!r} names no folder; give one, or . for the current one")
    folder = Path(out)
    check_folder(folder)
    earlier = _generated_files(folder)
    written = generate(
        params,
        folder,
        profile=profile,
        prefix=prefix,
        format=format,
        eeprom_random=eeprom_random,
        force=force,
    )
    removed = earlier.difference(written)
    also = f", and removed {len(removed)} of an earlier run" if removed else ""
    print(f"Wrote {len(written)} files to {folder}{also}", flush=True)
    scheme = scheme_of(params)
    warn(*scheme.design(profile).warnings, *warnings_of(part_of(scheme, Description)))
    warn(*prefix_warnings(prefix or scheme.default_prefix))


def _generated_files(folder: Path) -> set[Path]:
    try:
        listed = [folder / name for name in read_manifest(folder).files]
    except GeneratorError:  # none yet, or one that `generate` will complain of
        return set()
    return {path for path in listed if path.exists()}
