"""Builds Arduino sketches with Debian's arduino-builder, and measures the Sensor."""

import json
import shutil
import tempfile
from bisect import bisect_left
from contextlib import closing
from pathlib import Path
from random import Random

from codegen import generate
from codegen.gateway import slip
from codegen.gateway.service import Service
from codegen.gateway.store import Outlet, Store
from codegen.kernels.eeprom import Region
from codegen.kernels.identity import Identity
from codegen.sim.firmware import Firmware
from codegen.sim.tools import run_tool
from rlwe_ref.link import Gateway
from rlwe_ref.mlkem import LEVELS, KemParams

UNO_FLASH = 32_256  # less its bootloader
_PATIENCE_SECONDS = 10  # simulated
_RAM_STEP = 16
_VARIABLES = (
    'volatile char more[%d];\nextern "C" void initVariant() { more[0] = 1; }\n'  # `main` calls that
)
_DEBIAN = (
    *("-hardware", "/usr/share/arduino/hardware", "-hardware", "/usr/share/arduino-builder"),
    *("-tools", "/usr/bin", "-prefs", "compiler.cpp.extra_flags=-DDECIMAL_DIG=__DECIMAL_DIG__"),
)


def builder_command(home: Path, sketch: str, board: str, output: Path) -> list[str | Path]:
    """Returns the command that builds a sketch of `home`, and leaves SKETCH.ino.elf in `output`."""
    return [
        *("arduino-builder", *_DEBIAN, "-fqbn", f"arduino:avr:{board}", "-warnings", "all"),
        *("-libraries", home / "libraries", "-build-path", output),
        home / sketch / f"{sketch}.ino",
    ]


def provisioned(secret: bytes, identity: Identity | None = None) -> bytes:
    """Returns an Uno's EEPROM with this secret and identity."""
    below = identity.contents if identity else b""
    return below.rjust(Region().address, b"\xff") + Region().contents(secret)


def sensor_room(name: str = "mlkem768", profile: str = "me") -> dict[str, int]:
    """Returns the flash that Sensor leaves on an Uno, and the variables that can be added to it."""
    identity = Identity(1, bytes(range(32)))
    with tempfile.TemporaryDirectory() as folder:
        home, library = Path(folder), Path(folder, "libraries", name)
        generate(LEVELS[name], library, profile=profile, format="arduino")
        shutil.copytree(library / "examples" / "Sensor", home / "Sensor")
        (output := home / "build").mkdir()

        def served() -> Firmware:
            command = builder_command(home, "Sensor", "uno", output)
            run_tool(command, "arduino-builder arduino-core-avr")
            eeprom = provisioned(bytes(range(32, 64)), identity)
            firmware = Firmware(output / "Sensor.ino.elf", "atmega328p", eeprom=eeprom)
            first_reading(firmware, LEVELS[name], identity)
            return firmware

        def fails_with(more: int) -> bool:
            (home / "Sensor" / "more.cpp").write_text(_VARIABLES % more)
            try:
                served()
            except RuntimeError:
                return True
            return False

        stock = served()
        sizes = range(_RAM_STEP, stock.free_ram + 1, _RAM_STEP)
        most = _RAM_STEP * bisect_left(sizes, True, key=fails_with)
    return {"RAM": most, "flash": UNO_FLASH - len(stock.image.flash)}


def first_reading(firmware: Firmware, params: KemParams, identity: Identity) -> bytes:
    """Serves a Sensor until it has sent a reading, and confirmed and run a command."""
    decoder, events = slip.Decoder(), {}
    with tempfile.TemporaryDirectory() as folder, closing(Store(Path(folder))) as store:
        service = Service(Gateway(params, Random(0).randbytes), store, lambda: firmware.seconds)
        service.enrol({identity.device: identity.psk})
        service.submit(identity.device, b"led on")
        while "command delivered" not in events:
            if firmware.seconds > _PATIENCE_SECONDS:
                raise RuntimeError("the Sensor sketch sent no reading, or took no command")
            firmware.run(until=b"\xc0", max_cycles=firmware.frequency)
            answers = service.receive(decoder.feed(firmware.take_output()))
            firmware.send(b"".join(map(slip.encode, answers)))
            events = {event.what: event.line for event in store.events(Outlet.OUTPUT, 100)}
    firmware.run(max_cycles=firmware.frequency // 4)
    return bytes.fromhex(json.loads(events["reading"])["hex"])
