"""The Sensor sketch on a simulated Uno, with the changes that people make to it."""

import shutil
from pathlib import Path

import pytest

from codegen.gateway import slip
from codegen.kernels.eeprom import Region
from codegen.sim.firmware import Firmware
from codegen.sim.notices import SleepMode
from rlwe_ref.link import Command, State
from tests.firmware_builds import eeprom_of
from tests.link_rig import IDENTITY, Bench
from tests.sketchbook import SECRET, Sketchbook
from tools.sketches import provisioned

pytestmark = pytest.mark.slow
STORED = Path(__file__).parents[2] / "compatibility"
FRESH = provisioned(SECRET, IDENTITY)
CELLS = range(572, 666)


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    return Sketchbook(tmp_path_factory.mktemp("book"), "mlkem768", "me")


def built(book, *changes, files=()):
    """Builds a fresh copy of the sketch, with each text replaced by the one after it."""
    folder = book.home / "Sensor"
    shutil.rmtree(folder)
    shutil.copytree(book.home / "libraries/mlkem768/examples/Sensor", folder)
    text = (folder / "Sensor.ino").read_text()
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in text
        text = text.replace(old, new, 1)
    for name, contents in {"Sensor.ino": text, **dict(files)}.items():
        (folder / name).write_text(contents)
    return book.build("Sensor", "Uno")


@pytest.fixture(scope="module")
def stock(book):
    return built(book)


def served(image, eeprom, bench, readings=1, seconds=5):
    firmware, decoder = Firmware(image, "atmega328p", eeprom=eeprom), slip.Decoder()
    wanted = len(bench.named("reading")) + readings
    while len(bench.named("reading")) < wanted and firmware.seconds < seconds:
        firmware.run(until=b"\xc0", max_cycles=firmware.frequency)
        for frame in decoder.feed(firmware.take_output()):
            firmware.send(b"".join(map(slip.encode, bench.deliver(frame))))
    assert len(bench.named("reading")) == wanted
    return firmware


def test_it_powers_down_between_readings_and_a_reset_costs_one_write_and_no_handshake(stock):
    bench = Bench("mlkem768")
    bench.commands.append(Command(1, b"led on"))
    first = served(stock, FRESH, bench, readings=2, seconds=70)
    first.run(max_cycles=first.frequency)
    assert first.standstill.sleep_mode is SleepMode.POWER_DOWN
    assert bench.named("reading")[1][:4] + bench.named("reading")[1][-4:] == b"<\0\0\0\1\0\1\0"
    region = range(Region().address, Region().end)
    assert {cell for cell, _ in first.eeprom_writes} <= {*CELLS, *region}

    again = served(stock, first.eeprom, bench)
    assert len(bench.named("handshake")) == len(again.eeprom_writes) == 1


def test_a_device_that_release_0_2_0_provisioned_joins_as_it_is(stock, tmp_path):
    """The sample is never regenerated."""
    bench = Bench("mlkem768")
    bench.psk = bytes.fromhex((STORED / "identity" / "psk.hex").read_text())
    served(stock, eeprom_of(Path(shutil.copy(STORED / "identity" / "uno.hex", tmp_path))), bench)


def test_a_root_and_a_count_of_boots_that_were_stored_still_serve(stock):
    """The samples are never regenerated. The next boot ends a lap."""
    bench = Bench("mlkem768")
    bench.state = State.from_bytes((STORED / "link_2" / "state.json").read_bytes())
    eeprom = bytes.fromhex((STORED / "link_2" / "uno.hex").read_text())
    firmware = served(stock, eeprom, bench)
    assert not bench.named("handshake")
    assert firmware.eeprom_writes == [(607, 0), (608, 0), (609, 1), (610, 0xFF)]


def test_it_works_with_more_variables_a_longer_reading_power_down_and_a_second_file(book):
    second = '#include <mlkem768_randombytes.h>\n#include "Nap.h"\n#include "Slip.h"\n'
    second += "void greet() { slip::send(nullptr, nullptr, 0); }\n"
    image = built(
        book,
        *("void setup() {", "volatile uint8_t mine[400];\nvoid greet();\nvoid setup() {"),
        *(
            "OUTPUT);",
            "OUTPUT);\n  mine[0] = 1;\n  greet();\n  set_sleep_mode(SLEEP_MODE_PWR_DOWN);",
        ),
        *("commandsBefore;\n}", "commandsBefore;\n  uint8_t more[14];\n}"),
        *("#include <mlkem768.h>", "#define RLWE_LINK_ADDRESS 100\n#include <mlkem768.h>"),
        files={"second.cpp": second},
    )
    bench = Bench("mlkem768")
    firmware = served(image, FRESH, bench)
    assert len(bench.named("reading")[0]) == 34
    assert firmware.eeprom[100:132] == bench.state.root.key
    assert not {cell for cell, _ in firmware.eeprom_writes} & set(CELLS)


def test_it_writes_nothing_over_an_eemem_variable(book):
    mine = f"#include <avr/eeprom.h>\nuint8_t EEMEM settings[{CELLS.start + 1}];\nvoid setup() {{"
    image = built(book, "void setup() {", mine + "\n  readings = eeprom_read_byte(settings);")
    firmware = Firmware(image, "atmega328p", eeprom=FRESH)
    firmware.run(until=b"\n")
    assert b"in use" in firmware.output and not firmware.eeprom_writes
