"""Example sketches, set up as the manual has it and built by arduino-builder."""

import shutil

from codegen import generate
from codegen.schemes import preset_named
from codegen.sim.firmware import Firmware, Stop
from codegen.sim.image import read_image
from tests.command_line import run_cli
from tests.firmware_builds import run
from tools.sketches import builder_command, provisioned

BOARDS = {
    "Uno": ("uno", "atmega328p"),
    "Leonardo": ("leonardo", "atmega32u4"),
    "Mega 2560": ("mega:cpu=atmega2560", "atmega2560"),
}
SECRET = bytes(range(1, 33))
PROVISIONED = provisioned(SECRET)
INTERRUPT_BYTES = 24  # room for one of the core's handlers, should none strike at the deepest point


class Sketchbook:
    """A library, a key pair, and copies of the examples, each with both key headers."""

    def __init__(self, home, name, profile):
        self.home, self.name, self.params = home, name, preset_named(name)
        library = home / "libraries" / name
        generate(self.params, library, profile=profile, format="arduino")
        headers = home / "public_key.h", home / "secret_key.h"
        self.host(
            "keygen",
            *("--public", home / "node.pk", "--secret", home / "node.sk"),
            *("--public-header", headers[0], "--secret-header", headers[1]),
        )
        for example in (library / "examples").iterdir():
            shutil.copytree(example, home / example.name)
            for header in headers:
                shutil.copy(header, home / example.name)

    def host(self, command, *options, stdin=b""):
        result = run_cli(command, self.name, *options, stdin=stdin)
        assert result.status == 0, result.err
        return result.data

    def to_board(self, command, message, key="node.pk"):
        options = ("--public", self.home / key, "--in", "-", "--out", "-", "--hex")
        return self.host(command, *options, stdin=message)

    def from_board(self, command, line, key="node.sk"):
        return self.host(
            command, "--secret", self.home / key, "--in", "-", "--out", "-", stdin=line
        )

    def add(self, sketch, before="", after=""):
        path = self.home / sketch / f"{sketch}.ino"
        path.write_text(before + path.read_text() + after)

    def build(self, sketch, board):
        output = self.home / f"build-{BOARDS[board][1]}"
        output.mkdir(exist_ok=True)
        log = run(*builder_command(self.home, sketch, BOARDS[board][0], output))
        warnings = [line for line in log.splitlines() if "warning" in line.lower()]
        assert not [line for line in warnings if not line.startswith("/usr/share/arduino")], log
        return read_image(output / f"{sketch}.ino.elf")


class Monitor:
    """The serial monitor of a board, or of a chip by its name, that has just been reset."""

    def __init__(self, image, board, eeprom=PROVISIONED):
        mcu = BOARDS[board][1] if board in BOARDS else board
        self.firmware = Firmware(image, mcu, eeprom=eeprom)
        self.greeting = self.line()

    def line(self):
        assert self.firmware.run(until=b"\r\n") is Stop.OUTPUT
        assert self.firmware.free_ram >= INTERRUPT_BYTES
        return self.firmware.take_output()[:-2]

    def ask(self, text):
        self.firmware.send(text)
        return self.line()

    def answers(self, text):
        """All the lines that the text brings, until the board has been silent for a second."""
        self.firmware.send(text)
        lines = []
        while True:
            self.firmware.run(max_cycles=self.firmware.frequency)
            if not (more := self.firmware.take_output()) and not self.firmware.unread:
                return b"".join(lines).splitlines()
            lines.append(more)
