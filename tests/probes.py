"""A few lines of assembly or C, built so that the simulator can run them."""

import tempfile
from pathlib import Path

from codegen.sim import load
from codegen.sim.image import read_image
from codegen.sim.tools import run_tool
from tests.known_answers import SETS
from tests.simulated import folder_of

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


def firmware_of(text, mcu, *others):
    with tempfile.TemporaryDirectory() as folder:
        source, elf = Path(folder) / "main.c", Path(folder) / "main.elf"
        source.write_text(text)
        run_tool(["avr-gcc", f"-mmcu={mcu}", "-Os", source, *others, "-o", elf], "gcc-avr")
        return read_image(elf)
