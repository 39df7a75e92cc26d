"""Builds Arduino sketches with Debian's arduino-builder, and measures the Sensor."""

import shutil
import tempfile
from pathlib import Path

from codegen import generate
from codegen.host.contract import Host, Item
from codegen.host.keys import key_header
from codegen.kernels.eeprom import Region
from codegen.kernels.identity import Identity
from codegen.schemes import part_of, scheme_of
from codegen.sim.firmware import Firmware
from codegen.sim.tools import run_tool
from examples.gateway import slip
from examples.gateway.protocol import Event, Gateway, Happened
from rlwe_ref.hpke import SecretKey
from rlwe_ref.mlkem import LEVELS

UNO_FLASH = 32_256  # less its bootloader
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
    """Returns the RAM and flash that Sensor leaves on an Uno, through a whole exchange."""
    key, identity = SecretKey(LEVELS[name], bytes(range(64))), Identity(1, bytes(range(32)))
    with tempfile.TemporaryDirectory() as folder:
        home, library = Path(folder), Path(folder, "libraries", name)
        generate(key.params, library, profile=profile, format="arduino")
        shutil.copytree(library / "examples" / "Sensor", home / "Sensor")
        header = key_header(
            part_of(scheme_of(key.params), Host), Item.PUBLIC_KEY, key.public_key, name
        )
        (home / "Sensor" / "public_key.h").write_bytes(header)
        (output := home / "build").mkdir()
        run_tool(builder_command(home, "Sensor", "uno", output), "arduino-builder arduino-core-avr")
        eeprom = provisioned(bytes(range(32, 64)), identity)
        firmware = Firmware(output / "Sensor.ino.elf", "atmega328p", eeprom=eeprom)

    first_reading(firmware, key, {identity.device: identity.psk})
    return {"RAM": firmware.free_ram, "flash": UNO_FLASH - len(firmware.image.flash)}


def first_reading(firmware: Firmware, key: SecretKey, psks: dict[int, bytes]) -> bytes:
    """Serves a Sensor for three seconds, in which it also gets a command."""
    events: list[Event] = []
    gateway, decoder = Gateway(key, psks, events.append), slip.Decoder()
    for device in psks:
        gateway.queue_command(device, b"led on")
    while firmware.seconds < 3:
        firmware.run(until=b"\xc0", max_cycles=firmware.frequency)
        for frame in decoder.feed(firmware.take_output()):
            firmware.send(b"".join(map(slip.encode, gateway.receive(frame))))
    for event in events:
        if event.what is Happened.READING:
            return event.data
    raise RuntimeError("the Sensor sketch sent no reading")
