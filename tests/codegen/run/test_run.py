"""`rlwe-avr run`, as a process of its own."""

import shutil
import signal
import stat
import subprocess
import sys
from contextlib import contextmanager

import pytest
import serial

from tests.command_line import ROOT, refusal, run_cli, run_python
from tests.eeprom_rig import UNO, folder_with_generator
from tests.firmware_builds import eeprom_of, halves, run
from tests.probes import elf_of

# Each letter that it receives is a command.
PROGRAM = """
#include <avr/eeprom.h>
#include "binlwe2_randombytes.h"
#ifdef UDR0
static void open_line(void) { UBRR0 = 8; UCSR0B = _BV(RXEN0) | _BV(TXEN0); }
static uint8_t get(void) { loop_until_bit_is_set(UCSR0A, RXC0); return UDR0; }
static void put(uint8_t byte) { loop_until_bit_is_set(UCSR0A, UDRE0); UDR0 = byte; }
#else
static void open_line(void) { USART1.BAUD = 555; USART1.CTRLB = USART_RXEN_bm | USART_TXEN_bm; }
static uint8_t get(void) { while (!(USART1.STATUS & USART_RXCIF_bm)); return USART1.RXDATAL; }
static void put(uint8_t byte) { while (!(USART1.STATUS & USART_DREIF_bm)); USART1.TXDATAL = byte; }
#endif
static uint8_t EEMEM initial = 'i';
static uint8_t seed[32];
static void descend(void) { volatile char frame[50]; frame[0] = 0; descend(); put(frame[0]); }

int main(void)
{
    open_line();
    for (;;) {
        uint8_t letter = get();
        switch (letter) {
        case '.': return 0;
        case 'd': descend(); break;
        case 'e': put(eeprom_read_byte(&initial)); break;
        case 's':
            if (rlwe_randombytes(seed, sizeof seed) == RLWE_OK)
                for (uint8_t i = 0; i < sizeof seed; i++)
                    put(seed[i]);
            break;
        default: put(letter);
        }
    }
}
"""
PLAIN_BYTES = bytes(byte for byte in range(256) if byte not in b".des")


def elf(mcu=UNO):
    folder = folder_with_generator()
    return elf_of(PROGRAM, mcu, f"-I{folder}", folder / "binlwe2_randombytes.c")


def running(*options, given=b"", mcu=UNO):
    return run_python("-m", "codegen", "run", elf(mcu), *options, input=given, timeout=120)


def heed_interrupts():
    """A script's background jobs inherit an ignored SIGINT, and a terminal's jobs do not."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@contextmanager
def on_a_pty(*options):
    command = [sys.executable, "-m", "codegen", "run", elf(), "--pty", *options]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=ROOT, preexec_fn=heed_interrupts, **pipes) as process:
        try:
            with serial.Serial(process.stdout.readline().strip(), 115200, timeout=60) as port:
                yield process, port
        finally:
            process.kill()


def provisioned(tmp_path, mcu=UNO):
    path = tmp_path / "device.hex"
    assert run_cli("provision", "--mcu", mcu, "--out", path).status == 0
    return path


def seeds_of(path, address):
    first = halves(eeprom_of(path)[address:][:32])
    second = halves(first[0])
    return [halves(pair[1])[1] for pair in (first, second)]


@pytest.mark.parametrize(
    ("mcu", "address"), [(UNO, 768), pytest.param("avr64dd32", 96, marks=pytest.mark.slow)]
)
def test_bytes_pass_unchanged_and_the_eeprom_lasts(tmp_path, mcu, address):
    path = provisioned(tmp_path, mcu)
    for seed in seeds_of(path, address):
        done = running("--mcu", mcu, "--eeprom", path, given=PLAIN_BYTES + b"es.", mcu=mcu)
        assert (done.returncode, done.stdout) == (0, PLAIN_BYTES + b"i" + seed)
        assert b"has stopped" in done.stderr and b"least free RAM: " in done.stderr
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_the_end_of_main_is_not_placed_in_another_function(tmp_path):
    source, program = tmp_path / "empty.c", tmp_path / "empty.elf"
    source.write_text("int main(void) { return 0; }")
    subprocess.run(["avr-gcc", f"-mmcu={UNO}", source, "-o", program], check=True)
    command = [sys.executable, "-m", "codegen", "run", program]
    done = subprocess.run(command, cwd=ROOT, input="", capture_output=True, text=True, check=True)
    assert "has stopped, at __stop_program+" in done.stderr


def test_a_whole_elf_file_of_another_kind_is_not_called_damaged():
    assert "is not a linked AVR program" in refusal("run", sys.executable)


def test_it_ends_on_time_with_the_device_that_the_file_names():
    done = running("--seconds", 0.25, given=b"hi")
    assert (done.returncode, done.stdout) == (0, b"hi")
    assert b"ran for 0.250 simulated seconds" in done.stderr


def test_a_stack_that_meets_the_variables_is_status_1_and_what_came_before_is_kept(tmp_path):
    path = provisioned(tmp_path)
    before = path.read_text()
    done = running("--eeprom", path, given=b"sd")
    assert (done.returncode, len(done.stdout)) == (1, 32)
    assert b"stack meet its variables" in done.stderr and b"at descend+0x" in done.stderr
    assert path.read_text() != before


@pytest.mark.slow
def test_pyserial_talks_to_it_and_a_kill_repeats_no_seed(tmp_path):
    path = provisioned(tmp_path)
    first, second = seeds_of(path, 768)
    with on_a_pty("--eeprom", path) as (_, port):
        port.write(PLAIN_BYTES + b"s")
        assert port.read(len(PLAIN_BYTES) + 32) == PLAIN_BYTES + first
        assert "another run is using" in refusal("run", elf(), "--eeprom", path)
    with on_a_pty("--eeprom", path) as (process, port):
        port.write(b"s")
        assert port.read(32) == second
        process.send_signal(signal.SIGINT)
        assert "least free RAM" in process.stderr.read()
        assert process.wait() == 130


def test_an_image_as_windows_saves_it(tmp_path):
    path = provisioned(tmp_path)
    seed, _ = seeds_of(path, 768)
    path.write_text(path.read_text().lower() + " \n", encoding="utf-8-sig", newline="\r\n")
    assert running("--eeprom", path, given=b"s.").stdout == seed


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: "hello", "not Intel HEX"),
        (lambda text: text.replace(":28", ":27", 1), "not Intel HEX"),
        (lambda text: text.removesuffix(":00000001FF\n"), "cut short"),
        (lambda text: text + text, "two images"),
        (lambda text: ":01040000FFFC\n:00000001FF\n", "has 1024 bytes of EEPROM"),
    ],
)
def test_a_bad_image_is_refused_and_left_alone(tmp_path, spoil, cause):
    path = provisioned(tmp_path)
    path.write_text(text := spoil(path.read_text()))
    assert cause in refusal("run", elf(), "--eeprom", path)
    assert path.read_text() == text


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--mcu", "atmega2560"), "was built for 'atmega328p'"),
        (("--mcu", "cortex-m0"), "no simulated board"),
        (("--eeprom", "absent.hex"), "there is no file"),
        (("--seconds", "nan"), "--seconds must be"),
        (("--seconds", 0), "--seconds must be"),
        (("--clock", 16), "in hertz"),
    ],
)
def test_bad_options(options, cause):
    assert cause in refusal("run", elf(), *options)


def test_what_is_no_linked_avr_program_is_refused(tmp_path):
    run("avr-objcopy", "-O", "ihex", elf(), tmp_path / "hex")
    (tmp_path / "cut").write_bytes(elf().read_bytes()[:700])
    shutil.copy(sys.executable, tmp_path / "host")
    for name in ("hex", "cut", "host"):
        assert "give the .elf file" in refusal("run", tmp_path / name)
    assert "No such file" in refusal("run", tmp_path / "absent")
