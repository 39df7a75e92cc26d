"""What a set has to meet."""

import math
import re
from dataclasses import dataclass

from codegen.chips.devices import DEFAULT_MCU, Device, device_named
from codegen.description.fit import RamNeeds, ram_needs
from codegen.errors import GeneratorError
from codegen.schemes import scheme_of
from rlwe_ref import Params, estimate
from rlwe_ref.errors import quoted
from rlwe_ref.mlkem import KemParams

_POWER = re.compile(r"2(?:\^|\*\*)[({]?(-\d{1,3}(?:\.\d+)?)[)}]?")

Encrypting = Params | KemParams  # the sets that are searched


@dataclass(frozen=True)
class Bounds:
    bits: int  # of security, at least
    failure: float  # of a message, at most
    mcu: Device | None = None
    ram: int | None = None

    def __post_init__(self) -> None:
        if self.mcu and self.ram and self.ram > self.mcu.ram_bytes:
            raise GeneratorError(
                f"{self.mcu.name} has {self.mcu.ram_bytes} bytes of RAM, not {self.ram}; "
                "lower --ram, or leave it out"
            )

    @property
    def ram_bytes(self) -> int | None:
        return self.ram or (self.mcu.ram_bytes if self.mcu else None)

    def hold_for(self, params: Encrypting) -> bool:
        """Checks the bounds on security and failure, by the figures that `params` prints."""
        figures = estimate(params)
        return figures.security_bits >= self.bits and figures.failure_per_message <= self.failure

    def needs(self, params: Encrypting, profile: str) -> RamNeeds:
        return ram_needs(scheme_of(params), profile, self.mcu or device_named(DEFAULT_MCU))

    def fitting(self, needs: RamNeeds) -> list[str]:
        return needs.within(self.ram_bytes) if self.ram_bytes else list(needs.by_call)


def probability_of(text: str) -> float:
    """Parses a probability such as 2^-64, 1e-9 or 0.001."""
    plain = "".join(text.split()).replace("−", "-")
    try:
        value = math.pow(2, float(power[1])) if (power := _POWER.fullmatch(plain)) else float(plain)
    except ValueError:
        value = math.nan
    if not 0 < value < 1:
        raise GeneratorError(
            f"--failure {quoted(text)} is not a probability above 0 and below 1; "
            "write it like 2^-64 or 1e-9"
        )
    return value
