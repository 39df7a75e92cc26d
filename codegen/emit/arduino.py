"""What makes generated sources an Arduino library: its metadata and example sketches."""

from collections.abc import Mapping
from pathlib import PurePosixPath

from codegen.emit.contract import Sketches
from codegen.emit.render import render
from codegen.emit.scheme import Scheme
from codegen.errors import GeneratorError
from codegen.interface import Result
from codegen.kernels.eeprom import Region
from codegen.kernels.identity import Identity
from codegen.version import __version__

SOURCE_FOLDER = "src"
# What a sketch takes beyond its buffers and STACKBYTES: the core with Serial (188 bytes on an Uno),
# the random generator's state, the sketch's own frames and an interrupt's.
SKETCH_RAM = 272
_METADATA = ("library.properties", "library.json", "keywords.txt")
_LONGEST_NAME = 63


def library_files(
    scheme: Scheme, sketches: Sketches, prefix: str, context: Mapping[str, object]
) -> dict[str, str]:
    """Returns the text of each file outside the source folder, by relative name."""
    if prefix.startswith("_") or len(prefix) > _LONGEST_NAME:
        raise GeneratorError(
            f"the prefix names the Arduino library, so it must start with a letter and have at "
            f"most {_LONGEST_NAME} characters; choose another"
        )
    templates = {name: name for name in _METADATA}
    for sketch, files in {"Provision": ("Provision.ino",), **sketches.examples}.items():
        templates |= {f"examples/{sketch}/{PurePosixPath(file).name}": file for file in files}
    # A sketch looks in its own folder first, and in any case on most computers.
    headers = {PurePosixPath(path).name.lower() for path in templates}
    if f"{prefix}.h".lower() in headers:
        raise GeneratorError(f"a sketch has a header named {prefix}.h too; choose another prefix")
    context = {
        **context,
        "version": __version__,
        "sketch_ram": SKETCH_RAM,
        "results": Result,
        "sketches": sketches,
        "identity": Identity,
        "region": Region(),
        "set": scheme.arguments,
        "prefix_option": "" if prefix == scheme.default_prefix else f" --prefix {prefix}",
    }
    return {path: render(f"arduino/{name}.j2", **context) for path, name in templates.items()}
