"""The Sensor sketch on a simulated Uno, with only its minute shortened."""

import shutil
import signal
import struct
import subprocess
from contextlib import closing, contextmanager

import pytest

from tests.command_line import ROOT
from tests.gateway_rig import INSTALLED, Workshop, eventually, texts
from tests.sketchbook import PROVISIONED, Monitor, Sketchbook
from tools.benchmarks.ceilings import too_little_room
from tools.sketches import sensor_room

pytestmark = pytest.mark.slow
READING = struct.Struct("<I6HHH")
OF_RELEASE_2 = ROOT / "tests" / "compatibility" / "identity"  # never regenerate it


@pytest.fixture(scope="module")
def sensor(tmp_path_factory):
    """Returns the program, as an image and as a file."""
    book = Sketchbook(tmp_path_factory.mktemp("sensor"), "mlkem768", "me")
    sketch = book.home / "Sensor" / "Sensor.ino"
    sketch.write_text(sketch.read_text().replace("READING_SECONDS = 60", "READING_SECONDS = 1"))
    return book.build("Sensor", "Uno"), next(book.home.glob("build-*/Sensor.ino.elf"))


@contextmanager
def switched_on(program, eeprom, port):
    command = [INSTALLED, "run", program, "--mcu", "atmega328p", "--eeprom", eeprom, "--pty"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as uno:
        try:
            port.symlink_to(uno.stdout.readline().strip())
            yield
        finally:
            port.unlink(missing_ok=True)
            uno.kill()


def test_a_device_of_an_earlier_release_and_the_installed_gateway(sensor, tmp_path):
    eeprom, port = shutil.copy(OF_RELEASE_2 / "uno.hex", tmp_path), tmp_path / "uno"
    with closing(Workshop(tmp_path)) as shop:
        shutil.copy(OF_RELEASE_2 / "psk.hex", shop.devices / "263.psk")
        with switched_on(sensor[1], eeprom, port):
            first = shop.start("--port", port, level="mlkem768")
            first.awaits("reading")
            first.type(b"263 led on\n")
            first.awaits("command delivered")
            first.end(signal.SIGKILL)
            second = shop.start("--port", port, level="mlkem768")
            # A reading's last field counts the commands that the sketch has run since its reset.
            eventually(lambda: READING.unpack(texts(second.awaits("reading"))[-1])[-1] == 1)
        second.says("lost the port")
        second.type(b"263 led off\n")
        second.awaits("command queued")
        with switched_on(sensor[1], eeprom, port):
            eventually(lambda: texts(second.awaits("command delivered"))[-1] == b"led off")
    assert first.events[0]["event"] == "handshake"
    assert "handshake" not in [event["event"] for event in second.events]
    assert second.awaits("connected")


def test_it_leaves_room_for_its_user():
    assert list(too_little_room(sensor_room("mlkem768", "me"))) == []


@pytest.mark.parametrize("eeprom", [b"", PROVISIONED], ids=["blank", "only a secret"])
def test_a_board_without_a_psk_says_so_and_sends_nothing(sensor, eeprom):
    assert Monitor(sensor[0], "Uno", eeprom).greeting.startswith(b"No PSK")
