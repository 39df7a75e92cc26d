"""The devices that can be simulated."""

from dataclasses import dataclass

from codegen.chips.cores import ARMV6M, AVRE, AVRXM, AVRXT, Core
from codegen.chips.instructions import Feature, Instruction, Kind, instruction_named
from codegen.errors import GeneratorError
from rlwe_ref.errors import quoted

XMEGA = "atxmega128a1"
DEFAULT_MCU = "atmega1284p"
CORTEX_M0 = "cortex-m0"
_KIB = 1024


@dataclass(frozen=True)
class Device:
    name: str
    flash_bytes: int
    ram_bytes: int
    ram_start: int = 0x100
    has_multiplier: bool = True
    core: Core = AVRE
    eeprom_bytes: int = 0
    has_aes_engine: bool = False
    has_serial_port: bool = True  # in the simulator
    mapped_flash: range = range(0)  # the data addresses at which `ld` reads flash

    @property
    def runs_avr_code(self) -> bool:
        return self.core.runs_avr_code

    @property
    def is_modelled(self) -> bool:
        return self.core.is_modelled

    @property
    def ram_end(self) -> int:
        """The first address above RAM."""
        return self.ram_start + self.ram_bytes

    @property
    def return_address_bytes(self) -> int:
        return 3 if self.offers(Feature.LONG_PC) else 2

    @property
    def call_cycles(self) -> int:
        """What the caller's own `call` takes, or its `rcall` where there is none."""
        call = instruction_named("call")
        return self.cycles(call if self.has(call) else instruction_named("rcall"))

    def offers(self, feature: Feature) -> bool:
        return {
            Feature.MULTIPLIER: self.has_multiplier,
            Feature.LONG_JUMPS: self.flash_bytes > 8 * _KIB,
            Feature.FAR_FLASH: self.flash_bytes > 64 * _KIB,
            Feature.LONG_PC: self.flash_bytes > 128 * _KIB,
        }[feature]

    def has(self, instruction: Instruction) -> bool:
        return instruction.needs is None or self.offers(instruction.needs)

    def cycles(self, instruction: Instruction) -> int:
        """Returns `Instruction.cycles`, with the third byte of a return address counted."""
        moves_address = instruction.kind is Kind.CALL or instruction.mnemonic in ("ret", "reti")
        return instruction.cycles(self.core) + moves_address * (self.return_address_bytes - 2)


def _avrxt(name: str, flash: int, ram: int, ram_start: int, eeprom: int, mapped_at: int) -> Device:
    window = range(mapped_at, 0x10000)
    return Device(name, flash, ram, ram_start, core=AVRXT, eeprom_bytes=eeprom, mapped_flash=window)


DEVICES = {  # the AVRs
    device.name: device
    for device in (
        Device("atmega1284p", 128 * _KIB, 16 * _KIB, eeprom_bytes=4096),
        Device("atmega328p", 32 * _KIB, 2 * _KIB, eeprom_bytes=1024),
        Device("atmega32u4", 32 * _KIB, 2560, eeprom_bytes=1024),
        Device("atmega2560", 256 * _KIB, 8 * _KIB, 0x200, eeprom_bytes=4096),
        Device(
            "atxmega128a1",
            136 * _KIB,
            8 * _KIB,
            0x2000,
            core=AVRXM,
            eeprom_bytes=2048,
            has_aes_engine=True,
            has_serial_port=False,
        ),
        Device("atmega1280", 128 * _KIB, 8 * _KIB, 0x200, eeprom_bytes=4096),
        Device("atmega644p", 64 * _KIB, 4 * _KIB, eeprom_bytes=2048),
        Device("atmega168p", 16 * _KIB, 1 * _KIB, eeprom_bytes=512),
        Device("atmega88p", 8 * _KIB, 1 * _KIB, eeprom_bytes=512),
        Device("at90usb162", 16 * _KIB, 512, has_multiplier=False, eeprom_bytes=512),
        Device(
            "attiny85",
            8 * _KIB,
            512,
            0x60,
            has_multiplier=False,
            eeprom_bytes=512,
            has_serial_port=False,
        ),
        _avrxt("atmega4809", 48 * _KIB, 6 * _KIB, 0x2800, eeprom=256, mapped_at=0x4000),
        _avrxt("attiny3216", 32 * _KIB, 2 * _KIB, 0x3800, eeprom=256, mapped_at=0x8000),
        _avrxt("attiny3226", 32 * _KIB, 3 * _KIB, 0x3400, eeprom=256, mapped_at=0x8000),
        _avrxt("avr128da48", 128 * _KIB, 16 * _KIB, 0x4000, eeprom=512, mapped_at=0x8000),
        _avrxt("avr64dd32", 64 * _KIB, 8 * _KIB, 0x6000, eeprom=256, mapped_at=0x8000),
    )
}
CORTEX_M0_DEVICE = Device(CORTEX_M0, 512 * _KIB, 64 * _KIB, 0x800000, core=ARMV6M)  # as emulated
_ALL = {**DEVICES, CORTEX_M0: CORTEX_M0_DEVICE}
MCUS = tuple(_ALL)


def device_named(mcu: str) -> Device:
    if mcu.lower() not in _ALL:
        raise GeneratorError(
            f"there is no simulator for {quoted(mcu)}; use one of {', '.join(MCUS)}"
        )
    return _ALL[mcu.lower()]
