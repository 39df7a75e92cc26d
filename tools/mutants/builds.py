"""The ways in which a folder is built, and how each is built again for a mutant."""

import re
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from codegen.chips.devices import CORTEX_M0, DEFAULT_MCU, device_named
from codegen.emit.generated import Generated
from codegen.sim.compiler import Compiler, Toolchain, toolchain_for
from codegen.sim.randomness import generator_source
from codegen.sim.target import WITHOUT_ASSEMBLY
from tools.mutants.mutant import Mutant
from tools.mutants.sources import Block, Sources


class Build(NamedTuple):
    mcu: str
    flags: tuple[str, ...] = ()
    is_generator: bool = False

    def __str__(self) -> str:
        return " ".join([self.mcu, *self.flags, *["generator"] * self.is_generator])


_OTHER_EEPROMS = ("atxmega128a1", "avr128da48", "atmega4809", "attiny85")
# A mutant goes to the first that compiles its line. Each after the third has lines of its own.
BUILDS = (
    Build(DEFAULT_MCU),
    Build(DEFAULT_MCU, is_generator=True),
    Build(DEFAULT_MCU, WITHOUT_ASSEMBLY),
    *(Build(mcu, is_generator=True) for mcu in _OTHER_EEPROMS),
    *map(Build, ("atmega2560", "atmega644p", "atxmega128a1", "atmega4809")),
    *(Build(DEFAULT_MCU, (flag,)) for flag in ("-O2", "-O0", "-DRLWE_NO_STACK_CHECK")),
    Build(DEFAULT_MCU, ("-U__AVR_HAVE_MOVW__", "-U__AVR_HAVE_LPMX__", *WITHOUT_ASSEMBLY)),
    *(Build(CORTEX_M0, (f"-DRLWE_WORD_BITS={bits}",)) for bits in (32, 64, 8)),
)


@dataclass(frozen=True)
class StoringToolchain(Toolchain):
    """Keeps the objects of the folder as generated, so that a mutant compiles only its own."""

    objects: dict[str, bytes] = field(kw_only=True, compare=False)  # by the text of the source
    is_edited: Callable[[Path], bool] = field(default=lambda _: False, compare=False)

    def run(self, *arguments: str | Path) -> str:
        if "-c" not in arguments:
            return super().run("-fno-use-linker-plugin", *arguments)  # which is slow to load
        source, built = Path(arguments[-3]), Path(arguments[-1])
        if self.is_edited(source):
            return super().run(*arguments)
        if (text := source.read_text()) in self.objects:
            built.write_bytes(self.objects[text])
        else:
            super().run(*arguments)
            self.objects[text] = built.read_bytes()
        return ""


class Compilation:
    """Compiles one build of one folder."""

    def __init__(self, build: Build, sources: Sources) -> None:
        self.build, self.sources, self.device = build, sources, device_named(build.mcu)
        plain = toolchain_for(self.device, Compiler(flags=build.flags))
        self.toolchain = StoringToolchain(**vars(plain), objects={})
        self._lines = cache(self._lines_of)

    @contextmanager
    def edited(self, mutant: Mutant) -> Iterator[tuple[Generated, Toolchain]]:
        """Gives the folder with that edit, and what compiles it."""
        toolchain = replace(self.toolchain, is_edited=partial(self.sources.reaches, mutant))
        with self.sources.edited(mutant):
            yield replace(self.sources.folder), toolchain  # which has yet to look for edits

    def compiles(self, block: Block) -> bool:
        """Says whether the preprocessor keeps any of those lines, which may define macros."""
        folder = self.sources.folder
        generator = generator_source(folder)
        if self.build.is_generator:
            units = [generator] if generator else []
        elif block.path.suffix == ".h":  # an application sees parts that the library does not
            units = [folder.path / f"{folder.manifest.prefix}.h"]
            units += (path for path in self.sources.texts if path.suffix != ".h")
        else:
            units = [block.path]
        kept = (self._lines(u) for u in units if self.build.is_generator or u != generator)
        return any(not lines[block.path].isdisjoint(block.lines) for lines in kept)

    def _lines_of(self, unit: Path) -> dict[Path, set[int]]:
        kept, lines, number = defaultdict[Path, set[int]](set), set[int](), 0
        for line in self._preprocessed(unit):
            if marker := line.startswith("# ") and re.match(r'# (\d+) "(.*)"', line):
                lines, number = kept[Path(marker[2])], int(marker[1])
                continue
            if line.strip():
                lines.add(number)
            number += 1
        return kept

    def _preprocessed(self, source: Path) -> list[str]:
        with tempfile.TemporaryDirectory() as passing:
            expanded = Path(passing, "expanded")
            self.toolchain.run("-E", "-dD", source, "-o", expanded)
            return expanded.read_text().split("\n")
