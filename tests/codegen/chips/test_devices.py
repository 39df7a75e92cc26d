"""What we hold of each device, against avr-libc's headers."""

import pytest

from codegen.chips.devices import DEVICES
from codegen.chips.instructions import Feature
from codegen.chips.peripherals import Model, peripherals_of
from codegen.chips.registers import TABLE
from codegen.sim.compiler import toolchain_for
from tests.probes import AVRXT
from tools.registers import table_text

PAGE_BYTES = {Model.PAGED_NVM: 64, Model.BYTE_NVM: 1}
MACROS = {
    Feature.MULTIPLIER: "__AVR_HAVE_MUL__",
    Feature.LONG_JUMPS: "__AVR_HAVE_JMP_CALL__",
    Feature.FAR_FLASH: "__AVR_HAVE_ELPM__",
    Feature.LONG_PC: "__AVR_3_BYTE_PC__",
}


def facts_of(device):
    """Expressions in C, and the values that they should have."""
    facts = {"RAMSTART": device.ram_start, "RAMEND": device.ram_end - 1}
    facts["FLASHEND"] = device.flash_bytes - 1
    facts["EEPROM_SIZE" if device.is_modelled else "E2END + 1"] = device.eeprom_bytes
    facts["(int)&SREG - 0x3f"] = device.core.io_start
    if device.mapped_flash:
        facts["MAPPED_PROGMEM_START"] = device.mapped_flash.start
        facts["MAPPED_PROGMEM_SIZE"] = len(device.mapped_flash)
    controller = peripherals_of(device)[0]
    if controller.model in PAGE_BYTES:
        facts["EEPROM_PAGE_SIZE"] = PAGE_BYTES[controller.model]
    if controller.model is Model.XMEGA_NVM:
        facts["(int)&NVM"] = controller.base
    return facts


@pytest.mark.parametrize(
    "mcu", [pytest.param(mcu, marks=[pytest.mark.slow] * (mcu in AVRXT)) for mcu in DEVICES]
)
def test_memories_features_and_peripherals(tmp_path, mcu):
    device = DEVICES[mcu]
    lines = ["#include <avr/io.h>"]
    lines += [f'_Static_assert(({c}) == {value}, "{c}");' for c, value in facts_of(device).items()]
    for feature, macro in MACROS.items():
        lines += [
            f"#if defined({macro}) != {device.offers(feature):d}",
            f"#error {macro}",
            "#endif",
        ]
    (tmp_path / "facts.c").write_text("\n".join(lines) + "\n")
    assert toolchain_for(device).run("-fsyntax-only", tmp_path / "facts.c") == ""


@pytest.mark.slow
def test_the_table_of_registers_is_what_the_headers_say():
    assert TABLE.read_text(encoding="utf-8") == table_text(), "run python -m tools.registers"
