"""ML-KEM's sketches for the serial monitor. tests/examples/ has the Sensor."""

from pathlib import Path

import pytest

from codegen.sim.firmware import Firmware, Stop
from rlwe_ref import mlkem
from tests.sketchbook import PROVISIONED, Monitor, Sketchbook

pytestmark = pytest.mark.slow
STORED = Path(__file__).parents[2] / "compatibility" / "key_in_eeprom"
SEED_CELLS = slice(666, 730)


def check_seal(book, board):
    monitor = Monitor(book.build("Seal", board), board)
    lines = [monitor.ask(text + b"\n") for text in (b"hello", b"hello")]
    assert [book.from_board("open", line) for line in lines] == [b"hello", b"hello"]
    assert lines[0] != lines[1]
    assert b"has more than" in monitor.ask(33 * b"x" + b"\n")


def check_open(book, board):
    monitor = Monitor(book.build("Open", board), board)
    line = book.to_board("seal", 32 * b"x").strip()
    assert b"is not a sealed" in monitor.ask(line[:99] + b"\n")
    assert b"forged" in monitor.ask(line[:-2] + b"\n")
    assert monitor.ask(line + b"\r\n") == 32 * b"x"


@pytest.mark.parametrize(("name", "profile"), [("mlkem768", "me"), ("mlkem512", "fast")])
def test_an_uno_seals_and_opens(tmp_path, name, profile):
    book = Sketchbook(tmp_path, name, profile)
    check_seal(book, "Uno")
    check_open(book, "Uno")


@pytest.fixture(scope="module")
def key_maker(tmp_path_factory):
    book = Sketchbook(tmp_path_factory.mktemp("book"), "mlkem1024", "fast")
    return book, book.build("GenerateKeys", "Uno")


def test_an_uno_makes_a_key_that_the_commands_take_and_keeps_it(key_maker):
    book, image = key_maker
    first = Monitor(image, "Uno")
    public, eeprom = first.line(), first.firmware.eeprom
    seed = eeprom[SEED_CELLS]
    (book.home / "board.pk").write_bytes(public)
    (book.home / "board.sk").write_bytes(seed)
    assert book.from_board("open", book.to_board("seal", b"hi", "board.pk"), "board.sk") == b"hi"
    first.firmware.run(max_cycles=1_000_000)
    assert first.firmware.take_output() == b"" and seed[:8] not in first.firmware.ram

    again = Monitor(image, "Uno", eeprom)
    assert again.line() == public and not again.firmware.eeprom_writes


def test_a_key_that_an_earlier_release_stored_still_serves(key_maker):
    """The sample is never regenerated."""
    book, image = key_maker
    eeprom = bytes.fromhex((STORED / "uno.hex").read_text())
    public, _ = mlkem.keypair_derand(book.params, eeprom[SEED_CELLS])
    assert bytes.fromhex(Monitor(image, "Uno", eeprom).line().decode()) == public


def test_no_key_is_shown_that_is_not_stored_and_nothing_is_overwritten(key_maker):
    _, image = key_maker
    assert b"Run the Provision sketch" in Monitor(image, "Uno", b"").greeting
    whole = Monitor(image, "Uno").firmware.eeprom_writes
    cut = Firmware(image, "atmega328p", eeprom=PROVISIONED, cut_at_write=len(whole) - 5)
    assert cut.run() is Stop.POWER_CUT and not cut.output
    after = Monitor(image, "Uno", cut.eeprom)
    assert after.greeting.endswith(b"66 EEPROM cells from this one on to 255: 666")
    assert not after.firmware.eeprom_writes
    worn = Firmware(image, "atmega328p", eeprom=PROVISIONED, worn={700: 0xFF})
    worn.run(until=b"\n")
    assert b"did not take the key" in worn.output
