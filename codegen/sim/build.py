"""Compiles a generated folder as it is on disk, and links it."""

import shutil
import tempfile
import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from codegen.emit.generated import Generated
from codegen.sim.additions import needed_additions
from codegen.sim.compiler import Toolchain
from codegen.sim.errors import BuildError
from codegen.sim.harness import harness_source, harness_symbol


class Objects:
    """Holds a folder's object files, in a temporary directory that lives as long as this does."""

    def __init__(
        self, folder: Generated, toolchain: Toolchain, extra_sources: Sequence[Path] = ()
    ) -> None:
        self.folder = folder
        self.warnings = ""
        self.toolchain = toolchain
        self._directory = Path(tempfile.mkdtemp(prefix="rlwe-avr-"))
        weakref.finalize(self, shutil.rmtree, self._directory, ignore_errors=True)
        self._home = folder.source_path.absolute()
        ours = _library_sources(folder)
        sources = [*ours, *(Path(path).absolute() for path in extra_sources)]
        self._objects = [self._compile(path, f"{i}.o") for i, path in enumerate(sources)]
        pairs = zip(sources, self._objects, strict=True)
        self.assembled = [built for source, built in pairs if source.suffix == ".S"]
        public = folder.public_symbols
        self.added = needed_additions(self._objects, public, dict(self._unlisted(sources)))
        self._objects += self.added.values()

    def link_harness(self) -> Path:
        """Links an ELF file with every function of the folder and of its harness."""
        harness = self._compile_text(harness_source(self.folder), "harness")
        kept = self.folder.public_symbols
        return self._link("harness.elf", [harness, *self._objects, "-Wl,--no-gc-sections"], kept)

    def link_harness_with(self, text: str) -> Path:
        """Links the harness behind one more file of C. Call `link_harness` first."""
        inputs = [self._compile_text(text), self._directory / "harness.o", *self._objects]
        return self._link("more.elf", [*inputs, "-Wl,--no-gc-sections"], self.folder.public_symbols)

    def link_call(self, symbols: Iterable[str]) -> Path:
        """Links like `link_only`, but with the harness's functions. Call `link_harness` first."""
        inputs = [self._directory / "harness.o", *self._objects]
        return self._link("call.elf", [*inputs, "-Wl,--gc-sections"], symbols)

    def link_only(self, symbols: Iterable[str]) -> Path:
        """Links an ELF file with an empty `main`, these functions, and whatever they need."""
        return self._link("only.elf", [self._empty, *self._objects, "-Wl,--gc-sections"], symbols)

    def compile_callers(self) -> Path:
        """Compiles a call of each function. The first time, the folder must still be on disk."""
        if not (built := self._directory / "callers.o").exists():
            self._compile_text(harness_source(self.folder, "sim/callers.c.j2"), built.stem)
        return built

    def link_callers(self, names: Iterable[str]) -> Path:
        """Links like `link_only`, with one call of each function, or an internal one by itself."""
        manifest, public = self.folder.manifest, self.folder.public_symbols
        callers = [
            harness_symbol(manifest, f"call_{name}") if symbol in public else symbol
            for name in names
            for symbol in [f"{manifest.prefix}_{name}"]
        ]
        inputs = [self._empty, self.compile_callers(), *self._objects]
        return self._link("callers.elf", [*inputs, "-Wl,--gc-sections"], callers)

    def link_program(self, main: str = "", flags: Sequence[str] = ()) -> Path:
        """Links whatever `main` needs, which is that C or is among the extra sources."""
        inputs = [*self._objects, *([self._compile_text(main)] if main else [])]
        return self._link("program.elf", [*inputs, "-Wl,--gc-sections", *flags], ())

    @cached_property
    def _empty(self) -> Path:
        return self._compile_text("int main(void) { return 0; }\n", "empty")

    def _unlisted(self, listed: Sequence[Path]) -> Iterator[tuple[Path, Path]]:
        """Yields the other sources with the prefix that compile, each with its object file."""
        prefix = self.folder.manifest.prefix
        for index, path in enumerate(sorted(self._home.glob(f"{prefix}_*.[cS]"))):
            built = self._directory / f"unlisted-{index}.o"
            if path not in listed and not path.stem.endswith("randombytes"):
                with suppress(BuildError):
                    self.toolchain.run("-iquote", self._home, "-c", path, "-o", built)
                    yield path, built

    def _compile(self, source: Path, name: str) -> Path:
        self._run("-c", source, "-o", self._directory / name)
        return self._directory / name

    def _compile_text(self, text: str, stem: str = "more") -> Path:
        (self._directory / f"{stem}.c").write_text(text)
        return self._compile(self._directory / f"{stem}.c", f"{stem}.o")

    def _link(self, name: str, inputs: Sequence[Path | str], kept: Iterable[str]) -> Path:
        roots = [f"-Wl,--undefined={symbol}" for symbol in kept]
        self._run(*self.toolchain.link_flags, *roots, *inputs, "-o", self._directory / name)
        return self._directory / name

    def _run(self, *arguments: str | Path) -> None:
        try:
            self.warnings += self.toolchain.run("-iquote", self._home, *arguments)
        except BuildError:
            self.toolchain.check()
            raise


def _library_sources(folder: Generated) -> list[Path]:
    """Lists those of the manifest that are there. The harness gives the seeds."""
    listed = (
        folder.path.absolute() / name
        for name in folder.manifest.files
        if name.endswith((".c", ".S"))
    )
    return sorted(
        path for path in listed if path.is_file() and not path.stem.endswith("randombytes")
    )
