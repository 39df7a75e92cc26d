"""The program on the page about the link's C compiles, and has the cells that the page names."""

import re

import pytest

from codegen import generate
from codegen.sim.compiler import unpacked_avr_gcc
from rlwe_ref.link.cells import Cells
from rlwe_ref.mlkem import LEVELS
from tests.command_line import ROOT
from tests.firmware_builds import STRICT, run

pytestmark = pytest.mark.slow
PAGE = (ROOT / "docs" / "link-device.md").read_text()
PROGRAM = re.search(r"(?s)```c\n(.*?)```", PAGE)[1]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("link")
    generate(LEVELS["mlkem768"], path, profile="me", eeprom_random=True)
    return path


def compiled(folder, mcu, text):
    (source := folder / "program.c").write_text(text)
    return run(unpacked_avr_gcc(), f"-mmcu={mcu}", *STRICT, "-Os", "-c", source, cwd=folder)


@pytest.mark.parametrize(
    ("size", "mcu"), [("1,024 or more", "atmega328p"), ("512", "avr128da48"), ("256", "atmega4809")]
)
def test_the_cells_are_where_the_page_says(folder, size, mcu):
    row = re.search(rf"\| {size} \| (\d+) to (\d+) \| ([\d,]+) \|", PAGE)
    first, last, resets = (int(cell.replace(",", "")) for cell in row.groups())
    claim = f"RLWE_LINK_ADDRESS == {first} && RLWE_LINK_BYTES == {last + 1 - first}"
    assert compiled(folder, mcu, f'{PROGRAM}_Static_assert({claim}, "");\n') == ""
    assert resets == 100_000 * (last + 1 - first - Cells.fixed_bytes)


@pytest.mark.parametrize(
    ("mcu", "defines"),
    [("attiny412", ""), ("atmega328p", "#define RLWE_LINK_ADDRESS 639\n")],
    ids=["no room", "over the identity"],
)
def test_cells_that_do_not_fit_stop_the_build(folder, mcu, defines):
    with pytest.raises(AssertionError, match="the_EEPROM_has_no_room"):
        compiled(folder, mcu, defines + PROGRAM)
