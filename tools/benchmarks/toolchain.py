"""The versions of the tools that the figures depend on."""

import tempfile
from pathlib import Path

from codegen.chips.devices import device_named
from codegen.sim.compiler import toolchain_for
from codegen.sim.tools import run_tool

NEWER_AVR = "atmega4809"


def toolchain_versions() -> str:
    avr = "avr-gcc", "gcc-avr avr-libc"
    versions = {
        "avr-gcc": _string_macro(*avr, "stddef.h", "__VERSION__"),
        "avr-libc": _string_macro(*avr, "avr/version.h", "__AVR_LIBC_VERSION_STRING__"),
        "simavr": _string_macro(
            "cc", "gcc libsimavr-dev", "simavr/sim_core_config.h", "CONFIG_SIMAVR_VERSION"
        ),
        "arm-none-eabi-gcc": _string_macro(
            "arm-none-eabi-gcc", "gcc-arm-none-eabi", "stddef.h", "__VERSION__"
        ),
        "gcc": _string_macro("gcc", "gcc", "stddef.h", "__VERSION__"),
        f"and for the {NEWER_AVR} avr-gcc": toolchain_for(device_named(NEWER_AVR)).version,
    }
    return ", ".join(f"{tool} {version.split()[0]}" for tool, version in versions.items())


def _string_macro(compiler: str, packages: str, header: str, macro: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        source, expanded = Path(folder, "version.c"), Path(folder, "version.i")
        source.write_text(f"#include <{header}>\n{macro}\n")
        run_tool([compiler, "-E", "-P", source, "-o", expanded], packages)
        return expanded.read_text().split('"')[-2]
