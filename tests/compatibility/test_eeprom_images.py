"""EEPROM images that earlier versions provisioned. Never regenerate the samples."""

import shutil
from pathlib import Path

import pytest

from tests.eeprom_rig import power_up, program
from tests.firmware_builds import eeprom_of, halves

SAMPLES = Path(__file__).with_name("eeprom")


def sample(name, tmp_path):
    return eeprom_of(Path(shutil.copy(SAMPLES / name, tmp_path)))


def test_the_first_releases_image_gives_what_its_firmware_drew(tmp_path):
    """drawn.txt has a line for each power-up."""
    eeprom = sample("provisioned.hex", tmp_path)
    for line in (SAMPLES / "drawn.txt").read_text().split():
        firmware = power_up(program(lengths=(16, 33)), eeprom)
        assert firmware.output.hex() == line
        eeprom = firmware.eeprom


@pytest.mark.slow
def test_the_region_in_256_bytes_stays_where_it_is(tmp_path):
    eeprom = sample("atmega4809.hex", tmp_path)
    firmware = power_up(program(mcu="atmega4809"), eeprom, "atmega4809")
    assert firmware.output[1:] == halves(halves(eeprom[96:128])[1])[1]
    assert firmware.eeprom[:96] == eeprom[:96]
