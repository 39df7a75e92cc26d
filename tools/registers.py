"""Writes codegen/chips/registers.ini from avr-libc's headers: python -m tools.registers

`run` needs these names without a compiler at hand. Writing them takes avr-libc 2.2 or later.
"""

import re
import tempfile
import textwrap
from dataclasses import replace
from pathlib import Path

from codegen.chips.cores import AVRXM, AVRXT
from codegen.chips.devices import DEVICES, Device
from codegen.chips.registers import TABLE
from codegen.sim.compiler import toolchain_for

_HEADING = """\
# Each chip's registers by data address, its interrupt vectors by number, and the bits of its
# power reduction registers. The facts are avr-libc's. `python -m tools.registers` writes this file.
"""
_REGISTER = re.compile(r"^#define (\w+) _SFR_(IO|MEM)8 ?\((0[xX]\w+)\)$", re.MULTILINE)
_VECTOR = re.compile(r"^#define (\w+)_vect_num (\d+)$", re.MULTILINE)
_POWER_BIT = re.compile(r"^#define __AVR_HAVE_(PRR\d?)_(PR\w+)", re.MULTILINE)


def _macros(device: Device) -> str:
    newest = next(device for device in DEVICES.values() if device.core is AVRXT)
    toolchain = replace(toolchain_for(device), compiler=toolchain_for(newest).compiler)
    with tempfile.TemporaryDirectory() as folder:
        source, macros = Path(folder, "io.c"), Path(folder, "io.i")
        source.write_text("#include <avr/io.h>\n")
        toolchain.run("-E", "-dM", source, "-o", macros)
        return macros.read_text(encoding="utf-8")


def _entry(key: str, numbers: dict[str, int], form: str) -> str:
    ordered = sorted(numbers, key=lambda name: (numbers[name], name))
    words = " ".join(f"{name}={numbers[name]:{form}}" for name in ordered)
    return textwrap.fill(f"{key} = {words}", 100, subsequent_indent="    ") + "\n"


def _section(device: Device) -> str:
    macros = _macros(device)
    registers = {
        name: int(address, 16) + device.core.io_start * (space == "IO")
        for name, space, address in _REGISTER.findall(macros)
        if "_SPLIT_" not in name  # second names for the registers of TCA
    }
    vectors = {name: int(number) for name, number in _VECTOR.findall(macros)}
    power_bits = {
        f"{register}.{bit}": int(re.findall(rf"#define {bit} (\d)\n", macros)[0])
        for register, bit in _POWER_BIT.findall(macros)
    }
    return (
        f"\n[{device.name}]\n"
        + _entry("registers", registers, "#x")
        + _entry("vectors", vectors, "d")
        + _entry("power_bits", power_bits, "d")
    )


def table_text() -> str:
    """Returns the table, without XMEGA: of its thousands of registers few are modelled."""
    return _HEADING + "".join(_section(d) for d in DEVICES.values() if d.core is not AVRXM)


if __name__ == "__main__":
    TABLE.write_text(table_text(), encoding="utf-8")
