"""A few lines of assembly or C, built so that the simulator can run them."""

import tempfile
from functools import cache
from pathlib import Path

from codegen.checking import load
from codegen.chips import cores
from codegen.chips.devices import DEVICES
from codegen.sim.compiler import toolchain_for
from codegen.sim.image import read_image
from codegen.sim.tools import run_tool
from tests.known_answers import SETS
from tests.simulated import folder_of

AVRXT = [name for name, device in DEVICES.items() if device.core is cores.AVRXT]
_MACROS = """
#include <avr/io.h>
#define PORT(name) _SFR_IO_ADDR(name)
"""


def target_with(probes, mcu, preamble="", **options):
    """Each probe is a function, given by name as instructions with `$` or a line between them."""
    functions = (
        f".global {name}\n{name}:\n{body}\nret\n.size {name}, . - {name}\n"
        for name, body in probes.items()
    )
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder) / "probes.S"
        source.write_text(_MACROS + preamble + "".join(functions))
        return load(folder_of(SETS["toy"], "me"), mcu, extra_sources=[source], **options).target


@cache
def scratch():
    """A folder that lasts as long as the process."""
    return tempfile.TemporaryDirectory(prefix="rlwe-avr-test-")


@cache
def elf_of(text, mcu, *others):
    folder = Path(tempfile.mkdtemp(dir=scratch().name))
    source, elf = folder / "main.c", folder / "main.elf"
    source.write_text(text)
    compiler = toolchain_for(DEVICES[mcu]).compiler
    run_tool([compiler, f"-mmcu={mcu}", "-Os", source, *others, "-o", elf], "gcc-avr")
    return elf


def firmware_of(text, mcu, *others):
    return read_image(elf_of(text, mcu, *others))
