"""Which calls fit a device's RAM, worked out without a toolchain.

A call needs the generated bound on its stack, and the buffers that it is given. The application's
own data comes on top. Flash is not counted, since it takes a compiler to know it.
"""

from dataclasses import dataclass
from functools import lru_cache

from codegen.chips.devices import DEVICES, Device, device_named
from codegen.emit.scheme import Design, Scheme
from codegen.errors import GeneratorError
from codegen.interface import STACK_BYTES, buffer_bytes

COMMON_DEVICES = tuple(
    DEVICES[name]
    for name in (
        *("atmega328p", "atmega32u4", "atmega2560", "atxmega128a1", "atmega1284p"),
        *("attiny3216", "attiny3226", "atmega4809", "avr64dd32", "avr128da48"),
    )
)


@dataclass(frozen=True)
class RamNeeds:
    stack_bytes: int
    by_call: dict[str, int]  # stack and buffers, by the function's label; _P has its key in flash

    def fitting(self, device: Device, reserved: int = 0) -> list[str]:
        """Lists the calls that leave `reserved` bytes to the application."""
        return self.within(device.ram_bytes - reserved)

    def within(self, ram_bytes: int) -> list[str]:
        return [call for call, need in self.by_call.items() if need <= ram_bytes]


def ram_needs(scheme: Scheme, profile: str, device: Device = COMMON_DEVICES[0]) -> RamNeeds:
    """Returns each call's RAM. A device without a multiplier runs portable C in any profile."""
    design = _design(scheme, profile)
    build = (device.has_multiplier and design.assembly) or design.portable
    bounds = build.stack_bounds
    by_call = {
        label: bounds[function.stack.name] + buffer_bytes(function, types=build.type_bytes)
        for label, function in design.scheme.interface.labelled.items()
    }
    return RamNeeds(bounds[STACK_BYTES.name], by_call)


def avr_named(mcu: str) -> Device:
    """Returns the device of this name, which must be an AVR for the stack's bounds to hold."""
    device = device_named(mcu)
    if not device.runs_avr_code:
        raise GeneratorError(
            f"RAM is only bounded on AVR; for {device.name}, `rlwe-avr bench` measures it"
        )
    return device


@lru_cache(maxsize=8)
def _design(scheme: Scheme, profile: str) -> Design:
    return scheme.design(profile)
