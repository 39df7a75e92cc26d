"""From a parameter set to a folder of sources."""

import os
from pathlib import Path

from codegen.emit import arduino
from codegen.emit.folder import update_folder
from codegen.emit.manifest import Manifest, digest
from codegen.emit.naming import checked_prefix
from codegen.emit.render import context_of, render_sources
from codegen.errors import GeneratorError
from codegen.kernels.eeprom import Region
from codegen.kernels.parts import Source
from codegen.schemes import scheme_of
from codegen.schemes.profiles import DEFAULT_PROFILE
from codegen.schemes.scheme import Design, ParameterSet
from rlwe_ref.errors import quoted

FORMATS = ("plain", "arduino")
_EEPROM_RANDOM = (
    Source("_randombytes.h", "kernels/random/eeprom.h.j2", Region()),
    Source("_randombytes.c", "kernels/random/eeprom.c.j2", Region()),
)


def generate(
    params: ParameterSet,
    out: str | os.PathLike[str],
    *,
    profile: str = DEFAULT_PROFILE,
    prefix: str | None = None,
    format: str = "plain",
    eeprom_random: bool = False,
    force: bool = False,
) -> list[Path]:
    """Writes the sources and their manifest into `out`, and returns the files' paths.

    `eeprom_random` adds an `rlwe_randombytes`; an Arduino library always has it, for its sketches.
    Only unedited files of an earlier run are replaced, unless `force` is set.
    """
    if format not in FORMATS:
        raise GeneratorError(
            f"the format {quoted(format)} does not exist; use {' or '.join(FORMATS)}"
        )
    prefix = scheme_of(params).default_prefix if prefix is None else checked_prefix(prefix)
    design = scheme_of(params).design(profile)
    if format == "arduino":
        texts = _arduino_library(design, prefix)
    elif eeprom_random:
        texts = render_sources(design, prefix, "--eeprom-random", _EEPROM_RANDOM)
    else:
        texts = render_sources(design, prefix)
    files = {name: text.encode() for name, text in texts.items()}
    hashes = {name: digest(data) for name, data in files.items()}
    manifest = Manifest(params, profile, prefix, hashes, format)
    return update_folder(Path(out), files, manifest, force=force)


def _arduino_library(design: Design, prefix: str) -> dict[str, str]:
    option = "--format arduino"
    texts = arduino.library_files(design.scheme.params, prefix, context_of(design, prefix, option))
    sources = render_sources(design, prefix, option, _EEPROM_RANDOM)
    return texts | {f"{arduino.SOURCE_FOLDER}/{name}": text for name, text in sources.items()}
