"""From a design to a folder of sources."""

from pathlib import Path

from codegen.emit import arduino
from codegen.emit.contract import Sketches
from codegen.emit.folder import update_folder
from codegen.emit.generated import Generated
from codegen.emit.manifest import Manifest, digest
from codegen.emit.render import context_of, render_sources
from codegen.emit.scheme import Design
from codegen.kernels.eeprom import Region
from codegen.kernels.parts import Source

_EEPROM_RANDOM = (
    Source("_randombytes.h", "kernels/random/eeprom.h.j2", Region()),
    Source("_randombytes.c", "kernels/random/eeprom.c.j2", Region()),
)


def write_folder(
    design: Design,
    folder: Path,
    prefix: str,
    *,
    sketches: Sketches | None = None,
    eeprom_random: bool = False,
    force: bool = False,
) -> Generated:
    """Writes the sources and their manifest. With `sketches` they make an Arduino library."""
    if sketches:
        texts = _arduino_library(design, sketches, prefix)
    elif eeprom_random:
        texts = render_sources(design, prefix, "--eeprom-random", _EEPROM_RANDOM)
    else:
        texts = render_sources(design, prefix)
    files = {name: text.encode() for name, text in texts.items()}
    hashes = {name: digest(data) for name, data in files.items()}
    format = "arduino" if sketches else "plain"
    manifest = Manifest(design.scheme.to_json(), design.profile, prefix, hashes, format)
    update_folder(folder, files, manifest, force=force)
    return Generated(folder, manifest, design.scheme)


def _arduino_library(design: Design, sketches: Sketches, prefix: str) -> dict[str, str]:
    option = "--format arduino"
    texts = arduino.library_files(
        design.scheme, sketches, prefix, context_of(design, prefix, option)
    )
    sources = render_sources(design, prefix, option, _EEPROM_RANDOM)
    return texts | {f"{arduino.SOURCE_FOLDER}/{name}": text for name, text in sources.items()}
