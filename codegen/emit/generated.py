"""A generated folder as it is on disk, which its owner may have edited."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from codegen.emit.arduino import SOURCE_FOLDER
from codegen.emit.manifest import Manifest, digest
from codegen.emit.scheme import Design, Scheme


@dataclass(frozen=True)
class Changes:
    """Lists the files that are not as generated, by their names in the manifest."""

    edited: tuple[str, ...]
    missing: tuple[str, ...]

    @property
    def touch_assembly(self) -> bool:
        return any(name.endswith(".S") for name in (*self.edited, *self.missing))

    def __bool__(self) -> bool:
        return bool(self.edited or self.missing)


@dataclass(frozen=True)
class Generated:
    path: Path
    manifest: Manifest = field(compare=False)
    scheme: Scheme

    @cached_property
    def design(self) -> Design:
        return self.scheme.design(self.manifest.profile)

    @property
    def source_path(self) -> Path:
        return self.path / SOURCE_FOLDER if self.manifest.format == "arduino" else self.path

    @property
    def public_symbols(self) -> list[str]:
        prefix = self.manifest.prefix
        return [f"{prefix}_{function.name}" for function in self.scheme.interface.external]

    @cached_property
    def changes(self) -> Changes:
        hashes = self.manifest.files
        present = [name for name in hashes if (self.path / name).is_file()]
        return Changes(
            edited=tuple(n for n in present if digest((self.path / n).read_bytes()) != hashes[n]),
            missing=tuple(name for name in hashes if name not in present),
        )
