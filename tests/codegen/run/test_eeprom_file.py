"""The file behind `run --eeprom`, which is written to and so must be the right one."""

import os
import subprocess
from contextlib import closing

import pytest

from codegen import GeneratorError
from codegen.chips.devices import DEVICES
from codegen.kernels.eeprom import hex_text
from codegen.run.eeprom_file import EepromFile

CELLS = bytes(range(40, 80))
IMAGE = hex_text(dict(enumerate(CELLS))).decode()


def cells_of(path):
    with closing(EepromFile(str(path), DEVICES["atmega328p"])) as file:
        return file.over(b"")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_an_image_is_read_in_any_encoding(encoding, tmp_path):
    (path := tmp_path / "image").write_text(IMAGE, encoding=encoding, newline="\r\n")
    assert cells_of(path) == CELLS


@pytest.mark.parametrize("cells", [b"", b"\xc0" * 64, b"\xff" * 64, bytes(64)], ids=range(4))
def test_plain_data_is_no_program(cells, tmp_path):
    (path := tmp_path / "image").write_bytes(cells and hex_text(dict(enumerate(cells))))
    assert cells_of(path) == cells


@pytest.mark.parametrize("flags", ["-mmcu=atmega328p", "-mmcu=atmega328p -mrelax", "-mmcu=atmega8"])
def test_a_program_is_refused(flags, tmp_path):
    (tmp_path / "main.c").write_text("int main(void) { return 0; }")
    for command in (f"avr-gcc {flags} main.c", "avr-objcopy -O ihex a.out main.hex"):
        subprocess.run(command.split(), cwd=tmp_path, check=True)
    with pytest.raises(GeneratorError, match="holds a program"):
        cells_of(tmp_path / "main.hex")


def test_a_hard_link_is_refused_and_a_symbolic_one_is_followed(tmp_path):
    (path := tmp_path / "image").write_text(IMAGE)
    (tmp_path / "soft").symlink_to(path)
    with closing(EepromFile(str(tmp_path / "soft"), DEVICES["atmega328p"])) as file:
        file.save([(0, 1)])
    assert cells_of(path) == b"\1" + CELLS[1:]
    os.link(path, tmp_path / "hard")
    for name in ("image", "hard"):
        with pytest.raises(GeneratorError, match="hard link"):
            cells_of(tmp_path / name)
