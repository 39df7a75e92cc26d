"""The calls that start from a parameter set or a path: each finds the scheme for an engine."""

import os
import shlex
from pathlib import Path

from codegen.description.contract import Description, Json
from codegen.description.facts import describe_on
from codegen.description.fit import COMMON_DEVICES
from codegen.emit.contract import Sketches
from codegen.emit.generated import Generated
from codegen.emit.generator import write_folder
from codegen.emit.manifest import MANIFEST_NAME, blamed_on_manifest, read_manifest
from codegen.emit.naming import checked_prefix
from codegen.emit.render import generate_command
from codegen.emit.scheme import ParameterSet
from codegen.errors import GeneratorError
from codegen.profiles import DEFAULT_PROFILE, check_profile
from codegen.schemes import from_json, part_of, scheme_of
from codegen.version import __version__, release_of
from rlwe_ref import Ring
from rlwe_ref.errors import quoted

FORMATS = ("plain", "arduino")


def describe(params: ParameterSet | Ring) -> Json:
    """Returns what `rlwe-avr params SET --json` prints. It needs no toolchain.

    >>> from rlwe_ref import preset
    >>> facts = describe(preset("rlwe256"))
    >>> facts["transform"]["psi"], facts["sams2"]["shifts"], facts["security"]["bits"]
    (62, [13, 17, 21], 65)
    """
    return describe_on(part_of(scheme_of(params), Description), COMMON_DEVICES)


def generate(
    params: ParameterSet | Ring,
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
    scheme = scheme_of(params)
    prefix = scheme.default_prefix if prefix is None else checked_prefix(prefix)
    written = write_folder(
        scheme.design(profile),
        Path(out),
        prefix,
        sketches=part_of(scheme, Sketches) if format == "arduino" else None,
        eeprom_random=eeprom_random,
        force=force,
    )
    return [written.path / name for name in (*written.manifest.files, MANIFEST_NAME)]


def read_folder(path: Path) -> Generated:
    """Reads the manifest of a folder that any release wrote."""
    manifest = read_manifest(path)
    with blamed_on_manifest(path):
        scheme = scheme_of(from_json(dict(manifest.parameters)))
        check_profile(manifest.profile, scheme.profiles)
        release_of(manifest.generator_version)
    return Generated(path, manifest, scheme)


def open_folder(path: str | os.PathLike[str]) -> Generated:
    """Reads a folder that is to be built. The engines know only this release's sources."""
    folder = read_folder(Path(path))
    manifest = folder.manifest
    theirs, ours = release_of(manifest.generator_version), release_of(__version__)
    wrote = f"release {manifest.generator_version} wrote {path}, and this is {__version__}"
    if theirs > ours:
        raise GeneratorError(f"{wrote}; upgrade rlwe-avr")
    if theirs < ours:
        has_generator = f"{manifest.prefix}_randombytes.c" in manifest.files
        option = "--format arduino" if manifest.format == "arduino" else ""
        option = "--eeprom-random" if has_generator else option
        command = generate_command(folder.scheme, manifest.profile, manifest.prefix, option)
        raise GeneratorError(
            f"{wrote}; generate it again: {command} --out {shlex.quote(str(path))}"
        )
    return folder
