"""Runs a folder's EEPROM generator from reset, and compares it with a model."""

import random
import tempfile
from pathlib import Path

from codegen.chips.devices import Device
from codegen.emit.generated import Generated
from codegen.emit.render import render
from codegen.kernels.eeprom import Region, advanced
from codegen.sim.build import Objects
from codegen.sim.compiler import USUAL, Compiler, toolchain_for
from codegen.sim.errors import SimulationError
from codegen.sim.firmware import Firmware, Stop
from codegen.sim.image import Image, read_image

_LENGTHS = (16, 0, 33)  # of the calls after each reset
_FAILURE = 0xFF  # the low byte of RLWE_ERR_RANDOM
_MOST_CYCLES = 100_000_000
_MOST_POWER_UPS = 8


def generator_source(folder: Generated) -> Path | None:
    path = folder.source_path / f"{folder.manifest.prefix}_randombytes.c"
    return path if path.is_file() else None


def check_generator(folder: Generated, device: Device, compiler: Compiler = USUAL) -> str:
    """Says what was run, or raises SimulationError. It needs an AVR and a `generator_source`."""
    trial = _Trial(_program(folder, device, compiler), device)
    region, chance = trial.region, random.Random(0)
    trial.expect("with an erased EEPROM", b"", None)

    secret, power_ups = (
        chance.randbytes(Region.secret_bytes),
        min(region.slots + 1, _MOST_POWER_UPS),
    )
    others = chance.randbytes(device.eeprom_bytes)
    eeprom = first = others[: region.address] + region.contents(secret) + others[region.end :]
    for number in range(1, power_ups + 1):
        eeprom = trial.expect(f"at power-up {number}", eeprom, secret)
        secret = advanced(secret)[0]
        moved_on = region.contents(secret, number % region.slots)
        if eeprom != others[: region.address] + moved_on + others[region.end :]:
            raise SimulationError(f"after power-up {number}, the EEPROM differs from the model")

    damaged = bytearray(first)
    damaged[region.address] ^= 1
    trial.expect("with a damaged secret", bytes(damaged), None)
    trial.expect("with an EEPROM that takes no writes", first, None, is_frozen=True)
    return f"{power_ups} power-ups match the model; it fails on an erased, damaged or frozen EEPROM"


class _Trial:
    def __init__(self, image: Image, device: Device) -> None:
        self._image, self._device = image, device
        layout = self._power_up(b"").variable("layout", 4)
        self.region = Region(*(int.from_bytes(layout[at : at + 2], "little") for at in (0, 2)))

    def expect(
        self, when: str, eeprom: bytes, secret: bytes | None, is_frozen: bool = False
    ) -> bytes:
        """Without a secret, every call must fail. Returns the EEPROM as the program leaves it."""
        firmware = self._power_up(eeprom, is_frozen)
        results = firmware.variable("results", len(_LENGTHS))
        if results != bytes([0 if secret else _FAILURE] * len(_LENGTHS)):
            wrong = "fails" if secret else "does not fail"
            raise SimulationError(f"rlwe_randombytes {wrong} {when}")
        if secret and firmware.variable("drawn", sum(_LENGTHS)) != _drawn(secret):
            raise SimulationError(f"the bytes of rlwe_randombytes differ from the model {when}")
        return firmware.eeprom

    def _power_up(self, eeprom: bytes, is_frozen: bool = False) -> Firmware:
        worn = dict.fromkeys(range(self._device.eeprom_bytes if is_frozen else 0), 0xFF)
        firmware = Firmware(self._image, self._device.name, eeprom=eeprom, worn=worn)
        if firmware.run(max_cycles=_MOST_CYCLES) is not Stop.HALTED:
            raise SimulationError(f"rlwe_randombytes hangs, at {firmware.place}")
        return firmware


def _drawn(stored: bytes) -> bytes:
    in_ram, drawn = advanced(stored)[1], b""
    for length in _LENGTHS:
        end = len(drawn) + length
        while len(drawn) < end:
            in_ram, more = advanced(in_ram)
            drawn = (drawn + more)[:end]
    return drawn


def _program(folder: Generated, device: Device, compiler: Compiler) -> Image:
    source = generator_source(folder)
    assert source is not None
    with tempfile.TemporaryDirectory() as passing:
        main = Path(passing, "draws.c")
        main.write_text(render("sim/draws.c.j2", header=f"{source.stem}.h", lengths=_LENGTHS))
        objects = Objects(folder, toolchain_for(device, compiler), [source, main])
    return read_image(objects.link_program())
