"""The sketches on the newer AVRs, built against a stand-in for their Arduino cores."""

import shlex
import struct
from functools import cache

import pytest

from codegen.kernels.identity import Identity
from codegen.sim.compiler import unpacked_avr_gcc
from codegen.sim.firmware import DEFAULT_FREQUENCY, Firmware
from codegen.sim.image import read_image
from rlwe_ref.hpke import SecretKey
from tests.command_line import run_cli
from tests.firmware_builds import PROGRAMS, STRICT, run, sources_of
from tests.sketchbook import Monitor, Sketchbook
from tools.sketches import first_reading

pytestmark = pytest.mark.slow
TINY, DX, MEGAAVR = ("-DMEGATINYCORE",), ("-DDXCORE",), ()


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    return Sketchbook(tmp_path_factory.mktemp("book"), "mlkem512", "me")


def compiler(book, mcu):
    flags = ("-Os", "-flto", "-Wl,--gc-sections", f"-DF_CPU={DEFAULT_FREQUENCY}UL", *STRICT)
    return unpacked_avr_gcc(), f"-mmcu={mcu}", *flags, f"-I{book.home}/libraries/mlkem512/src"


@cache
def library(book, mcu):
    (folder := book.home / mcu).mkdir()
    run(*compiler(book, mcu), "-c", *sources_of(book.home / "libraries/mlkem512/src"), cwd=folder)
    return sorted(folder.glob("*.o"))


def build(book, sketch, mcu, core):
    source, elf = book.home / sketch / f"{sketch}.ino", book.home / "sketch.elf"
    options = ("-std=gnu++17", "-fno-exceptions", "-I", PROGRAMS / "core", "-include", "Arduino.h")
    inputs = ("-x", "c++", source, "-x", "none", *library(book, mcu))
    assert run(*compiler(book, mcu), *core, *options, *inputs, "-o", elf) == ""
    return read_image(elf)


def provision(book, mcu, core):
    """Runs the very command that the sketch prints, in the current folder."""
    monitor = Monitor(build(book, "Provision", mcu, core), mcu, b"")
    program, *arguments = shlex.split(monitor.greeting.decode().partition(": ")[2])
    result = run_cli(*arguments)
    assert (program, result.status) == ("rlwe-avr", 0), result.err
    assert monitor.ask(result.data).startswith(b"Done")
    return monitor.firmware.eeprom


@pytest.mark.parametrize(
    ("mcu", "core", "values"),
    [
        ("attiny3216", TINY, (114, 115, 116, 100, 101, 102)),
        ("attiny3226", TINY, (114, 115, 116, 100, 101, 102)),
        pytest.param("avr64dd32", DX, (113, 114, 115, 116, 117, 118), marks=pytest.mark.sweep),
        ("avr64dd32", (*DX, "-DFEW_PINS"), (0, 0, 0, 116, 117, 118)),
        pytest.param(
            "atmega4809", MEGAAVR, (114, 115, 116, 117, 118, 119), marks=pytest.mark.sweep
        ),
    ],
)
def test_from_a_blank_board_to_a_reading(book, tmp_path, monkeypatch, mcu, core, values):
    monkeypatch.chdir(tmp_path)
    eeprom = provision(book, mcu, core)
    firmware = Firmware(build(book, "Sensor", mcu, core), mcu, eeprom=eeprom)
    reading = first_reading(firmware, book.params, Identity(1, (tmp_path / "1.psk").read_bytes()))
    assert struct.unpack_from("<6H", reading, 4) == values


def test_seal_and_open_where_f_gives_a_plain_string(book, tmp_path, monkeypatch):
    mcu = "atmega4809"
    monkeypatch.chdir(tmp_path)
    seal = Monitor(build(book, "Seal", mcu, MEGAAVR), mcu, provision(book, mcu, MEGAAVR))
    assert seal.greeting == b"Send a line of up to 32 bytes."
    assert book.from_board("open", seal.ask(b"hello\n")) == b"hello"

    opener = Monitor(build(book, "Open", mcu, MEGAAVR), mcu, b"")
    assert opener.ask(b"0123\n").startswith(b"That line is not a sealed message")
    assert opener.ask(book.to_board("seal", b"hello")) == b"hello"


def test_a_small_eeprom_holds_a_key_or_a_psk_and_loses_neither(book, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mcu, identity = "attiny3216", slice(60, 96)
    eeprom, image = bytearray(provision(book, mcu, TINY)), build(book, "GenerateKeys", mcu, TINY)
    taken = Monitor(image, mcu, bytes(eeprom))
    assert b"without --device" in taken.line() and not taken.firmware.eeprom_writes
    eeprom[identity] = b"\xff" * 36
    free = Monitor(image, mcu, bytes(eeprom))
    public = bytes.fromhex(free.line().decode())
    assert public == SecretKey(book.params, free.firmware.eeprom[:64]).public_key
