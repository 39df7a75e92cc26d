"""Which rlwe_randombytes a program gets, in each way of linking it."""

import pytest

from codegen.sim.compiler import unpacked_avr_gcc
from codegen.sim.image import read_image
from tests.eeprom_rig import (
    OK,
    UNO,
    eeprom_at,
    expected_output,
    folder_with_generator,
    power_up,
    program,
)
from tests.firmware_builds import PROGRAMS, STRICT, run

slow = pytest.mark.slow
OWN = """
#include <stdint.h>
#include <string.h>
__attribute__((noinline)) int rlwe_randombytes(uint8_t *out, size_t len)
{
    memset(out, 7, len);
    return 0;
}
"""
# `own` includes the library's header, and `bare` does not.
ORDERS = ["ours.a own.a", "ours.o own.a", "ours.o bare.o", "bare.a ours.a", "bare.o ours.o other.o"]


@pytest.mark.parametrize(
    ("is_newer", "flags"),
    [
        (False, "-Os"),
        pytest.param(False, "-Os -flto", marks=slow),
        pytest.param(False, "-O0", marks=slow),
        pytest.param(True, "-O2", marks=slow),
        pytest.param(True, "-Os -flto", marks=slow),
    ],
)
def test_the_programs_own_wins_in_any_order(tmp_path, is_newer, flags):
    compiler = str(unpacked_avr_gcc()) if is_newer else "avr-gcc"
    command = (compiler, f"-mmcu={UNO}", *STRICT, *flags.split())
    folder = folder_with_generator()
    header = ("-include", folder / "binlwe2.h")
    (own := tmp_path / "own.c").write_text(OWN)
    for name, inputs in {
        "main": (*header, "-DLENGTHS=32", PROGRAMS / "draw.c"),
        "ours": (folder / "binlwe2_randombytes.c",),
        "other": (folder_with_generator("binlwe3") / "binlwe3_randombytes.c",),
        "own": (*header, own),
        "bare": (own,),
    }.items():
        assert run(*command, "-c", *inputs, "-o", f"{name}.o", cwd=tmp_path) == ""
        run(f"{compiler}-ar", "rcs", f"{name}.a", f"{name}.o", cwd=tmp_path)

    def linked(order):
        inputs = ("-Wl,--gc-sections", "main.o", *order.split())
        assert run(*command, *inputs, "-o", "main.elf", cwd=tmp_path) == ""
        return read_image(tmp_path / "main.elf")

    alone = linked("own.o")
    for order in ORDERS + ["ours.a bare.a"] * ("-flto" in flags):
        image = linked(order)
        firmware = power_up(image, eeprom_at(0))
        assert (firmware.output, firmware.eeprom_writes) == (OK + 32 * b"\7", []), order
        assert len(image.statics) == len(alone.statics), order
        assert len(image.flash) <= len(alone.flash) + 16, order
    for order in ("ours.a", "other.o ours.o"):
        assert power_up(linked(order), eeprom_at(0)).output == expected_output(0), order


def test_the_generator_links_when_it_is_compiled_as_cpp():
    source = folder_with_generator() / "binlwe2_randombytes.c"
    image = program(sources=("-x", "c++", source))
    assert power_up(image, eeprom_at(0)).output == expected_output(0)
