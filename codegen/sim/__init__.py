"""Builds a generated folder and runs it on a simulated processor."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from codegen.chips.devices import DEFAULT_MCU, device_named
from codegen.emit.generated import Generated
from codegen.sim.arguments import Byte, Flash, In, InOut, Long, Out
from codegen.sim.compiler import USUAL, Compiler, toolchain_for
from codegen.sim.errors import BuildError, DoesNotFitError, SimulationError
from codegen.sim.library import Library
from codegen.sim.target import Conditions, Run

__all__ = [
    "BuildError",
    "Byte",
    "Conditions",
    "DoesNotFitError",
    "Flash",
    "In",
    "InOut",
    "Library",
    "Long",
    "Out",
    "Run",
    "SimulationError",
    "build_library",
]


def build_library(
    folder: Generated,
    mcu: str = DEFAULT_MCU,
    *,
    compiler: Compiler = USUAL,
    flags: Sequence[str] = (),
    extra_sources: Sequence[Path] = (),
    unlimited_ram: bool = False,
) -> Library:
    """Builds the folder for a simulated device. `flags` follow the compiler's own."""
    device = device_named(mcu)
    toolchain = toolchain_for(device, replace(compiler, flags=(*compiler.flags, *flags)))
    if not device.runs_avr_code:
        from codegen.sim.cortex_m0 import CortexM0Target

        return Library(CortexM0Target(folder, toolchain, extra_sources))
    from codegen.sim.avr import AvrTarget

    return Library(AvrTarget(folder, device, toolchain, extra_sources, unlimited_ram))
