"""Small programs that try out one peripheral. Cases share a build by passing it `GIVEN` bytes."""

from functools import cache

import pytest

from codegen.sim.firmware import Firmware, Stop
from tests.probes import firmware_of

UNO, EVERY = "atmega328p", "atmega4809"
HEADERS = """
#include <avr/interrupt.h>
#include <avr/sleep.h>
#include <avr/wdt.h>
#define PAUSE(microseconds) __builtin_avr_delay_cycles(16ul * (microseconds))
#define UNTIL(condition) while (!(condition))
volatile uint8_t seen, log[8];
#ifdef EECR
#include <avr/eeprom.h>
#include <avr/power.h>
#define GIVEN(number) eeprom_read_byte((const uint8_t *)(number))
#define SLEEP_IN(mode) do { SMCR = (mode) << 1 | 1; sleep_cpu(); } while (0)
#define PUT(byte) do { UNTIL(UCSR0A & _BV(UDRE0)); UDR0 = (byte); } while (0)
#else
#define CELL(number) (*(volatile uint8_t *)(MAPPED_EEPROM_START + (number)))
#define GIVEN CELL
#define COMMAND(code) _PROTECTED_WRITE_SPM(NVMCTRL.CTRLA, code)
#define SLEEP_IN(mode) do { SLPCTRL.CTRLA = (mode) << 1 | 1; sleep_cpu(); } while (0)
#define PUT(byte) do { UNTIL(USART0.STATUS & USART_DREIF_bm); USART0.TXDATAL = (byte); } while (0)
#define A TCA0.SINGLE
#define B TCB1
#endif
"""


@cache
def _image(text, mcu):
    return firmware_of(text, mcu)


def source_of(body, before=""):
    return f"{HEADERS}{before}\nint main(void) {{ {body}; return 0; }}"


def started(body, mcu=UNO, before="", given=(), **options):
    return Firmware(_image(source_of(body, before), mcu), mcu, **{"eeprom": bytes(given)} | options)


def finished(*arguments, **options):
    firmware = started(*arguments, **options)
    assert firmware.run() is Stop.HALTED
    return firmware


def logged(firmware, count):
    return list(firmware.variable("log", count))


def findings(firmware):
    return [(notice.finding, notice.register) for notice in firmware.notices]


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)
