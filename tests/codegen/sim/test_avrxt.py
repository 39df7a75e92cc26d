"""The modelled peripherals of the newer AVRs."""

import pytest

from codegen.sim import SimulationError
from codegen.sim.firmware import Stop
from tests.chip_rig import finished, logged, started
from tests.probes import AVRXT

pytestmark = pytest.mark.slow

PAGED, DX = "atmega4809", "avr128da48"


@pytest.mark.parametrize(
    ("mcu", "body", "rule"),
    [
        (PAGED, "CELL(0) = 1; NVMCTRL.CTRLA = 3", "without unlocking"),
        (PAGED, "CELL(0) = 1; CCP = 0x9d; seen++; seen++; NVMCTRL.CTRLA = 3", "unlock"),
        (PAGED, "CELL(0) = 1; _PROTECTED_WRITE(NVMCTRL.CTRLA, 3)", "without unlocking"),
        (PAGED, "COMMAND(3); CELL(0) = 1", "before it has stored"),
        (PAGED, "CELL(0) = 1; COMMAND(3); COMMAND(3)", "while it is busy"),
        (DX, "CELL(0) = 1; COMMAND(0x13)", "before it has given NVMCTRL a write command"),
        (DX, "COMMAND(0x12); COMMAND(0x13)", "without going through NOCMD"),
        (DX, "COMMAND(0x13); CELL(0) = 1; COMMAND(0); COMMAND(0x13)", "while it is busy"),
    ],
)
def test_nvmctrl_insists_on_the_datasheets_order(mcu, body, rule):
    with pytest.raises(SimulationError, match=rule):
        started(body, mcu).run()


@pytest.mark.parametrize(
    ("mcu", "body", "left", "milliseconds"),
    [
        (PAGED, "CELL(0) = 0x0f; CELL(2) = 0x3c; CELL(2) = 0x0f; COMMAND(3)", "0f550c", 4),
        (PAGED, "CELL(1) = 0x0f; COMMAND(1)", "550555", 4),
        (DX, "COMMAND(0x13); CELL(0) = 0x0f", "0f5555", 11),
        (DX, "COMMAND(0x18); CELL(1) = 0", "55ff55", 11),
    ],
)
def test_what_a_command_leaves_and_how_long_a_read_waits_for_it(mcu, body, left, milliseconds):
    firmware = started(f"{body}; seen = CELL(0)", mcu, eeprom=b"\x55" * 3)
    assert firmware.run() is Stop.HALTED
    assert (firmware.eeprom[:3].hex(), firmware.bus_waits) == (left, 1)
    assert round(1000 * firmware.seconds) == milliseconds


@pytest.mark.parametrize("mcu", AVRXT)
def test_an_echo_by_interrupts_keeps_the_baud_rate(mcu):
    handlers = """
    const char greeting[] = "hello ";
    ISR(USART0_RXC_vect) { seen = USART0.RXDATAL; USART0.CTRLA = USART_DREIE_bm; }
    ISR(USART0_DRE_vect) { USART0.TXDATAL = seen; USART0.CTRLA = USART_RXCIE_bm; }
    """
    body = """
    USART0.BAUD = 4 * 16000000 / 10000; USART0.CTRLB = USART_TXEN_bm;
    for (const char *volatile next = greeting; *next; USART0.TXDATAL = *next++)
        while (!(USART0.STATUS & USART_DREIF_bm));
    USART0.CTRLB |= USART_RXEN_bm; USART0.CTRLA = USART_RXCIE_bm; sei();
    for (;;) sleep_mode()
    """
    firmware = started(body, mcu, handlers)
    firmware.send(bytes(range(100)))
    assert firmware.run(until=b"\x63") is Stop.OUTPUT
    assert firmware.output == b"hello " + bytes(range(100))
    assert 0.1 < firmware.seconds < 0.11


TCA_ON = "A.CTRLA = TCA_SINGLE_CLKSEL_DIV16_gc | 1"


@pytest.mark.parametrize(
    ("vector", "flags", "start"),
    [
        ("TCA0_OVF", "A.INTFLAGS", f"A.PER = 15624; A.INTCTRL = 1; {TCA_ON}"),
        ("TCB1_INT", "B.INTFLAGS", f"{TCA_ON}; B.CCMP = 15624; B.INTCTRL = 1; B.CTRLA = 4 | 1"),
        ("RTC_PIT", "RTC.PITINTFLAGS", "RTC.PITINTCTRL = 1; RTC.PITCTRLA = RTC_PERIOD_CYC512_gc|1"),
    ],
)
def test_64_ticks_of_each_timer_make_a_second(vector, flags, start):
    handler = f"ISR({vector}_vect) {{ {flags} = 1; seen++; }}"
    firmware = started(f"{start}; sei(); while (seen < 64) sleep_mode()", PAGED, handler)
    assert firmware.run() is Stop.HALTED
    assert (round(firmware.seconds, 3), firmware.unmodelled) == (1, [])


def test_a_software_reset_keeps_the_earlier_flags():
    body = "if (!((seen = RSTCTRL.RSTFR) & RSTCTRL_SWRF_bm)) _PROTECTED_WRITE(RSTCTRL.SWRR, 1)"
    firmware = started(body, PAGED)
    assert (firmware.run(), firmware.restarts) == (Stop.HALTED, 1)
    assert firmware.variable("seen", 1) == b"\x11"


def test_waking_clears_the_page_buffer():
    body = "CELL(0) = 1; A.INTCTRL = 1; A.CTRLA = 1; sei(); SLEEP_IN(0); COMMAND(3)"
    with pytest.raises(SimulationError, match="before it has stored"):
        started(body, PAGED, "ISR(TCA0_OVF_vect) { A.INTFLAGS = 1; }").run()


@pytest.mark.parametrize(
    ("mcu", "write", "milliseconds"),
    [(PAGED, "CELL(0) = 1; COMMAND(3)", 4), (DX, "COMMAND(0x13); CELL(0) = 1", 11)],
)
def test_the_ready_interrupt_follows_the_write(mcu, write, milliseconds):
    handler = "ISR(NVMCTRL_EE_vect) { NVMCTRL.INTCTRL = 0; log[0] = CPUINT.STATUS; }"
    firmware = finished(f"{write}; NVMCTRL.INTCTRL = 1; sei(); UNTIL(log[0])", mcu, handler)
    assert (round(1000 * firmware.seconds), firmware.bus_waits) == (milliseconds, 0)


def test_a_pin_shows_its_output_or_its_pull_up():
    body = """PORTA.DIRSET = 0x0f; PORTA.OUTSET = 0x13; PORTA.OUTTGL = 0x06; VPORTA.IN |= 8;
    PORTA.PIN7CTRL = PORT_PULLUPEN_bm; log[0] = VPORTA.IN; log[1] = PORTA.OUT"""
    firmware = finished(body, PAGED)
    assert (logged(firmware, 2), firmware.notices) == ([0x8D, 0x1D], [])


def test_what_is_not_modelled_is_named_by_its_register():
    body = "VREF.CTRLA = 1; SPI0.CTRLA = 1; B.CTRLB = 2; seen = SIGROW.SERNUM0"
    assert finished(body, PAGED).unmodelled == ["SPI0_CTRLA", "TCB1_CTRLB", "SIGROW_SERNUM0"]
