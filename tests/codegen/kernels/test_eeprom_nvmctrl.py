"""The EEPROM generator on the modelled controllers of the newer AVRs and of XMEGA."""

import shutil

import pytest

from codegen.api import open_folder
from codegen.chips.devices import DEVICES
from codegen.kernels.eeprom import Region
from codegen.sim import SimulationError
from codegen.sim.compiler import toolchain_for, unpacked_avr_gcc
from codegen.sim.randomness import Generator
from codegen.verify.generator import check_generator
from tests.eeprom_rig import (
    check_every_cut,
    eeprom_at,
    expected_output,
    folder_with_generator,
    power_up,
    program,
)
from tests.firmware_builds import STRICT, run
from tests.probes import AVRXT, firmware_of
from tests.simulated import XMEGA

SLOW_CLOCK = 100_000  # a write then lasts few cycles


def region_of(mcu):
    return Region.chosen(DEVICES[mcu].eeprom_bytes)


@pytest.mark.slow
@pytest.mark.parametrize("flag", ["-O0", "-Os", "-flto"])
@pytest.mark.parametrize("mcu", AVRXT)
def test_it_keeps_the_datasheets_order_and_never_stalls_the_processor(mcu, flag):
    firmware = power_up(program(flag, mcu=mcu), eeprom_at(0, region_of(mcu), mcu), mcu)
    assert firmware.output == expected_output(0)
    assert firmware.eeprom == eeprom_at(1, region_of(mcu), mcu)
    assert (firmware.bus_waits, firmware.unmodelled) == (0, [])


@pytest.mark.slow
@pytest.mark.parametrize(("mcu", "generation"), [("atmega4809", 3), ("avr64dd32", 1)])
def test_a_cut_at_any_write_repeats_nothing_and_loses_nothing(mcu, generation):
    check_every_cut(program(mcu=mcu), generation, region_of(mcu), mcu, frequency=SLOW_CLOCK)


@pytest.mark.slow
@pytest.mark.parametrize(
    "mcu", ["avr64ea48", "avr64du32", "attiny1614", "attiny412", "atxmega32e5"]
)
def test_it_links_for_their_relatives(tmp_path, mcu):
    source = folder_with_generator() / "binlwe2_randombytes.c"
    (tmp_path / "main.c").write_text("int main(void) { return 0; }\n")
    command = [unpacked_avr_gcc(), f"-mmcu={mcu}", "-Os", *STRICT, source, tmp_path / "main.c"]
    assert run(*command, "-o", tmp_path / "main.elf") == ""


def test_on_xmega_flash_can_be_read_afterwards():
    def after(call):
        main = f"""
        #include <avr/eeprom.h>
        #include <avr/pgmspace.h>
        #include "{folder_with_generator()}/binlwe2_randombytes.c"
        uint8_t seed[16];
        int main(void) {{ {call}; return pgm_read_byte(2); }}
        """
        return power_up(firmware_of(main, XMEGA), eeprom_at(0), XMEGA)

    assert after("rlwe_randombytes(seed, 16)").variable("seed", 16) == expected_output(0)[1:17]
    with pytest.raises(SimulationError, match=r"reads flash while NVM\.CMD"):
        after("eeprom_write_byte(0, 1)")


def verified(folder, mcu):
    device = DEVICES[mcu]
    return check_generator(Generator(open_folder(folder), device, toolchain_for(device)))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("memcpy(out, advance(&in_ram, &scratch), part)", "memset(out, 0, part)", "differ from"),
        ("is_alone &= erase(other)", "(void)erase", "the EEPROM differs"),
        ("return difference == 0", "return difference | 1", "does not fail with an erased"),
        ("return has_stuck", "return has_stuck | 1", "takes no writes"),
    ],
)
def test_the_check_for_verify_catches_an_edited_generator(tmp_path, old, new, complaint):
    folder = shutil.copytree(folder_with_generator(), tmp_path / "edited")
    source = folder / "binlwe2_randombytes.c"
    assert old in source.read_text()
    source.write_text(source.read_text().replace(old, new))
    with pytest.raises(SimulationError, match=complaint):
        verified(folder, "atmega328p")


@pytest.mark.slow
@pytest.mark.parametrize("mcu", ["attiny85", XMEGA])
def test_the_check_for_verify_needs_no_serial_port(mcu):
    assert "7 power-ups match" in verified(folder_with_generator(), mcu)
