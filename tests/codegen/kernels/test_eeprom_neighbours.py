"""The EEPROM generator beside a program that uses the EEPROM too."""

import pytest

from codegen.chips.devices import DEVICES
from codegen.kernels.eeprom import Region
from tests.eeprom_rig import (
    FAILED,
    OK,
    REGION,
    UNO,
    eeprom_at,
    expected_output,
    folder_with_generator,
    power_up,
)
from tests.firmware_builds import PROGRAMS, STRICT
from tests.probes import firmware_of
from tests.simulated import XMEGA

slow = pytest.mark.slow
SETTING_CELL, COUNTER_CELL, SETTING = 4, 5, 0x5A
SLOW_CLOCK = 100_000  # a write then lasts few cycles


def boot(mcu, *flags, generation=0):
    folder, region = folder_with_generator(), Region.chosen(DEVICES[mcu].eeprom_bytes)
    inputs = (*STRICT, *flags, f"-I{folder}", folder / "binlwe2_randombytes.c")
    image = firmware_of((PROGRAMS / "neighbour.c").read_text(), mcu, *inputs)
    eeprom = bytearray(eeprom_at(generation, region, mcu))
    eeprom[SETTING_CELL] = SETTING
    return power_up(image, bytes(eeprom), mcu, frequency=SLOW_CLOCK), region


def drawn(firmware):
    return firmware.variable("result", 1) + firmware.variable("seed", 32)


@pytest.mark.parametrize(
    "mcu", [UNO, pytest.param("atmega4809", marks=slow), pytest.param("avr64dd32", marks=slow)]
)
def test_a_handler_that_reads_and_writes_loses_nothing_and_disturbs_nothing(mcu):
    for generation in range(2):
        firmware, region = boot(mcu, "-DBUSY_TIMER", generation=generation)
        assert drawn(firmware) == expected_output(generation)
        moved_on = eeprom_at(generation + 1, region, mcu)
        assert firmware.eeprom[region.address :] == moved_on[region.address :]

        reads = int.from_bytes(firmware.variable("reads", 2), "little")
        assert reads > 1000 and firmware.variable("misreads", 1) == b"\0"
        theirs = [write for write in firmware.eeprom_writes if write[0] < region.address]
        assert theirs == [(COUNTER_CELL, count % 256) for count in range(1, reads // 32 + 1)]
        assert firmware.bus_waits == 0


@pytest.mark.parametrize(
    ("mcu", "statement", "registers"),
    [
        (UNO, "EEAR = 0x123; EEDR = 0x45; EECR = _BV(EERIE) | _BV(EEPM0)", "18230145"),
        (XMEGA, "NVM_CTRLB = NVM_EEMAPEN_bm", "08000000"),
        (XMEGA, "NVM_CMD = NVM_CMD_LOAD_EEPROM_BUFFER_gc; NVM_ADDR0 = 31; NVM_DATA0 = 0", "0" * 8),
        pytest.param("avr64dd32", "COMMAND(NVMCTRL_CMD_EEERWR_gc)", "13000000", marks=slow),
    ],
    ids=["classic", "XMEGA, mapped", "XMEGA, with a byte loaded", "AVR Dx"],
)
def test_the_controller_is_left_as_the_program_had_it(mcu, statement, registers):
    firmware, region = boot(mcu, f"-DPREPARE={statement}")
    assert drawn(firmware) == expected_output(0)
    assert firmware.eeprom[region.address :] == eeprom_at(1, region, mcu)[region.address :]
    assert firmware.variable("after", 4) == firmware.variable("before", 4)
    assert firmware.variable("after", 4).hex() == registers


def moved_to(address):
    return f"-Wl,--section-start=.eeprom={0x810000 + address:#x}"


@pytest.mark.parametrize(
    ("mcu", "size", "flags", "result"),
    [
        (UNO, REGION.address, (), OK),
        (UNO, REGION.address + 1, (), FAILED),
        pytest.param(UNO, 1024, ("-flto", "-Wl,--gc-sections"), FAILED, marks=slow),
        pytest.param(UNO, 1024, ("-DRLWE_EEPROM_RESERVED",), OK, marks=slow),
        pytest.param(UNO, 8, (moved_to(REGION.end),), OK, marks=slow),
        pytest.param(UNO, 8, (moved_to(REGION.end - 1),), FAILED, marks=slow),
        pytest.param("atmega4809", 96, (), OK, marks=slow),
        pytest.param("atmega4809", 97, (), FAILED, marks=slow),
    ],
)
def test_eemem_variables_in_the_region_stop_it_before_any_seed(mcu, size, flags, result):
    firmware, _ = boot(mcu, f"-DVARIABLE_BYTES={size}", *flags)
    if result == OK:
        assert drawn(firmware) == expected_output(0)
    else:
        assert (drawn(firmware), firmware.eeprom_writes) == (FAILED + bytes(32), [])


PAST_THE_END = """
#include "binlwe2_randombytes.h"
volatile uint8_t results[2];
int main(void)
{
    results[0] = binlwe2_eeprom_write(E2END + 1, 7);
    results[1] = binlwe2_eeprom_read(E2END + 1);
}
"""


def test_a_cell_that_the_chip_lacks_is_not_taken_for_another():
    folder = folder_with_generator()
    inputs = (f"-I{folder}", folder / "binlwe2_randombytes.c")
    firmware = power_up(firmware_of(PAST_THE_END, UNO, *inputs), bytes(16), UNO)
    assert firmware.variable("results", 2) == b"\0\xff" and not firmware.eeprom_writes
