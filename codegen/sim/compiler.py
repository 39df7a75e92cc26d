"""Which compiler builds a folder, and with which flags."""

import shlex
import shutil
import tempfile
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from platformdirs import user_data_path

from codegen.chips.devices import Device
from codegen.errors import GeneratorError, MissingToolError
from codegen.sim.cortex_m0_core import FLASH_START, RAM_START
from codegen.sim.errors import BuildError
from codegen.sim.tools import missing, run_tool
from rlwe_ref.errors import quoted

_COMMON_FLAGS = ("-Os", "-ffunction-sections", "-fdata-sections", "-Wall", "-Wextra")
_EMPTY_PROGRAM = """
#ifndef {macro}
#error "it builds for another processor"
#elif defined(__AVR__) && defined(__clang__)
#error "on AVR the library needs avr-gcc"
#endif
#include <string.h>
int main(void) {{ return 0; }}
"""
_NEWER_AVR_GCC = (
    "install avr-gcc 14 with avr-libc 2.2 (gcc-avr and avr-libc on Debian 13; in a clone on "
    "Debian 12, `make avr-gcc-14`), or name a compiler that knows it with --cc"
)


@dataclass(frozen=True)
class Compiler:
    """Holds the user's choice of compiler. Their flags follow ours, so -O2 overrides -Os."""

    command: str | None = None  # by default the device's usual one
    flags: tuple[str, ...] = ()

    @property
    def arguments(self) -> list[str]:
        """The options that ask for it on the command line."""
        command = ["--cc", self.command] if self.command else []
        return [*command, *([f"--cflags={shlex.join(self.flags)}"] if self.flags else [])]


USUAL = Compiler()


def compiler_of(cc: str | None, cflags: str) -> Compiler:
    try:
        flags = shlex.split(cflags)
    except ValueError as error:
        raise GeneratorError(f"--cflags: {str(error).lower()}; quote as in a shell") from None
    if any(flag.startswith(("-mmcu", "-mcpu")) for flag in flags):
        raise GeneratorError("--cflags names a processor; leave that to --mcu")
    return Compiler(cc, tuple(flags))


@dataclass(frozen=True)
class Toolchain:
    """Runs a compiler that is set up for one processor."""

    compiler: str
    packages: str  # on Debian
    flags: tuple[str, ...]  # those that name the processor
    link_flags: tuple[str, ...] = ()
    user_flags: tuple[str, ...] = ()
    macro: str = "__STDC__"  # which it defines if it builds for the processor

    @property
    def all_flags(self) -> tuple[str, ...]:
        return (*self.flags, *_COMMON_FLAGS, *self.user_flags)

    @property
    def version(self) -> str:
        return _version(self)

    def as_json(self) -> dict[str, object]:
        return {"command": self.compiler, "version": self.version, "flags": list(self.all_flags)}

    def __str__(self) -> str:
        return " ".join([Path(self.compiler).name, self.version, *self.user_flags])

    def run(self, *arguments: str | Path) -> str:
        """Returns the warnings. Pipes spare the disk a temporary file for each source."""
        return run_tool([self.compiler, "-pipe", *self.all_flags, *arguments], self.packages)

    def check(self) -> None:
        """Raises if not even an empty program builds, which is then not the sources' fault."""
        if not (problem := _problem(self)):
            return
        if self.user_flags and not _problem(replace(self, user_flags=())):
            raise GeneratorError(f"{problem}; correct --cflags")
        if self.packages:
            raise missing(f"{self.compiler}'s C library", self.packages)
        raise GeneratorError(f"{problem}; give --cc a compiler that knows this device")


def unpacked_avr_gcc() -> Path:
    """Returns the path at which `make avr-gcc-14` puts the compiler."""
    return user_data_path("rlwe-avr") / "avr-gcc-14/usr/bin/avr-gcc"


def toolchain_for(device: Device, compiler: Compiler = USUAL) -> Toolchain:
    usual = _avr_gcc(device) if device.runs_avr_code else _ARM_GCC
    if compiler.command is not None:
        if not shutil.which(compiler.command):
            raise MissingToolError(
                f"there is no program {quoted(compiler.command)}; give --cc the name or the path "
                "of a compiler, and its flags as --cflags"
            )
        usual = replace(usual, compiler=compiler.command, packages="")
    elif device.core.needs_recent_libc:
        usual = _first_that_works(usual, device)
    toolchain = replace(usual, user_flags=compiler.flags)
    if compiler != USUAL:
        toolchain.check()
    return toolchain


def _avr_gcc(device: Device) -> Toolchain:
    # The linker would refuse a program that is too large without saying how large it is.
    unlimited = "-Wl,--defsym=__TEXT_REGION_LENGTH__=0x400000"
    flags = (f"-mmcu={device.name}",)
    return Toolchain("avr-gcc", "gcc-avr avr-libc", flags, (unlimited,), macro="__AVR__")


# Functions are called directly, so a program needs neither vectors nor start-up code.
_ARM_GCC = Toolchain(
    "arm-none-eabi-gcc",
    "gcc-arm-none-eabi libnewlib-arm-none-eabi",
    ("-mcpu=cortex-m0", "-mthumb"),
    ("-nostartfiles", f"-Wl,--nmagic,--entry=main,-Ttext={FLASH_START:x},-Tdata={RAM_START:x}"),
    macro="__arm__",
)


def _first_that_works(usual: Toolchain, device: Device) -> Toolchain:
    for command in (usual.compiler, str(unpacked_avr_gcc())):
        candidate = replace(usual, compiler=command)
        if shutil.which(command) and not _problem(candidate):
            return candidate
    raise MissingToolError(f"no avr-gcc here knows the {device.name}; {_NEWER_AVR_GCC}")


def _problem(toolchain: Toolchain) -> str:
    with tempfile.TemporaryDirectory() as folder:
        source, elf = Path(folder, "empty.c"), Path(folder, "empty.elf")
        source.write_text(_EMPTY_PROGRAM.format(macro=toolchain.macro))
        try:
            toolchain.run(*toolchain.link_flags, source, "-o", elf)
        except BuildError as error:
            return str(error).replace(f"{source}:", "")
        is_linked = elf.is_file() and elf.read_bytes().startswith(b"\x7fELF")
    return "" if is_linked else f"{toolchain.compiler} does not write an ELF file"


@cache
def _version(toolchain: Toolchain) -> str:
    with tempfile.TemporaryDirectory() as folder:
        source, expanded = Path(folder, "version.c"), Path(folder, "version.i")
        source.write_text("__VERSION__\n")
        try:
            toolchain.run("-E", "-P", source, "-o", expanded)
        except BuildError:
            toolchain.check()
            raise
        return expanded.read_text(encoding="utf-8", errors="replace").split('"')[-2]
