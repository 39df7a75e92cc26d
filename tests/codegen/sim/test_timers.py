"""The timers of both families."""

import pytest

from codegen.sim.firmware import Stop
from tests.chip_rig import EVERY, UNO, finished, logged, slow, started

OVERFLOW, COMPARE_A, COMPARE_B, CAPTURE = 1, 2, 4, 0x20
LAPS = 16


def ticks_between_flags(flags, setup, mcu, given=(), tick=64):
    """The mean over many, from the first flag on."""
    wait = f"UNTIL({flags} & flag); {flags} = flag"
    body = f"uint8_t flag = GIVEN(0); {setup}; for (;;) {{ {wait}; seen++; PUT('.'); }}"
    port = "UCSR0B = _BV(TXEN0)" if mcu == UNO else "USART0.CTRLB = USART_TXEN_bm"
    firmware = started(f"{port}; {body}", mcu, given=given)
    assert firmware.run(until=b"..") is Stop.OUTPUT
    first = firmware.cycles
    assert firmware.run(until=b"." * LAPS) is Stop.OUTPUT
    return round((firmware.cycles - first) / LAPS / tick)


@pytest.mark.parametrize(
    ("mode", "flag", "ticks"),
    [
        (0, OVERFLOW, 65536),
        (0, COMPARE_A, 65536),
        (1, OVERFLOW, 510),
        (1, COMPARE_B, 255),
        (3, OVERFLOW, 2046),
        (4, COMPARE_A, 301),
        (4, COMPARE_B, 301),
        (6, OVERFLOW, 512),
        (8, OVERFLOW, 1400),
        (9, COMPARE_A, 600),
        (10, CAPTURE, 1400),
        (12, CAPTURE, 701),
        (14, OVERFLOW, 701),
        (15, OVERFLOW, 301),
    ],
)
def test_each_waveform_of_a_16_bit_timer(mode, flag, ticks):
    setup = "TCCR1A = GIVEN(1); ICR1 = 700; OCR1A = 300; OCR1B = 99; TCCR1B = GIVEN(2) | 3"
    assert ticks_between_flags("TIFR1", setup, UNO, [flag, mode & 3, mode >> 2 << 3]) == ticks


@pytest.mark.parametrize(
    ("mode", "flag", "crystal", "ticks"),
    [
        (0, OVERFLOW, 0, 256),
        (1, OVERFLOW, 0, 510),
        (2, COMPARE_A, 0, 100),
        (5, OVERFLOW, 0, 198),
        (7, OVERFLOW, 0, 100),
        (0, OVERFLOW, 0x20, 16_000_000 // 128),
    ],
)
def test_each_waveform_of_timer_2_and_its_crystal(mode, flag, crystal, ticks):
    setup = """ASSR = GIVEN(3); TCCR2A = GIVEN(1); OCR2A = 99; TCCR2B = GIVEN(2) | 4;
    UNTIL(!(ASSR & _BV(TCR2BUB)))"""
    given = [flag, mode & 3, mode >> 2 << 3, crystal]
    assert ticks_between_flags("TIFR2", setup, UNO, given) == ticks


def test_a_stopped_timer_keeps_its_count_and_one_past_its_top_runs_round():
    body = """TCNT1 = 0x1234; TCCR1B = 3; PAUSE(40); TCCR1B = 0; PAUSE(99);
    log[0] = TCNT1L; log[1] = TCNT1H; OCR1A = 9; TCCR1B = _BV(WGM12) | 1; UNTIL(TIFR1 & 2);
    TCCR1B = 0; log[2] = TIFR1; TIFR1 |= 1; log[3] = TIFR1"""
    firmware = finished(body)
    assert logged(firmware, 4) == [0x34 + 10, 0x12, 7, 6]  # sbi clears its own flag only
    assert 0 < firmware.cycles - (0x10000 - 0x123E) - 16 * 139 < 200


@pytest.mark.parametrize(
    ("mcu", "flags", "flag", "setup", "ticks"),
    [
        slow(EVERY, "A.INTFLAGS", 0x20, "A.PER = 299; A.CMP1 = 7; A.CTRLA = 11", 300),
        slow(EVERY, "A.INTFLAGS", 1, "A.PERBUF = 299; A.CTRLB = 7; A.CTRLA = 11", 598),
        slow(EVERY, "A.INTFLAGS", 0x10, "A.CMP0 = 99; A.CTRLB = 1; A.CTRLA = 11", 100),
        slow(EVERY, "A.INTFLAGS", 2, "A.CTRLD = 1; A.PER = 0x63fe; A.CTRLA = 11", 100),
        slow(
            EVERY, "B.INTFLAGS", 1, "A.CTRLA = 11; B.CTRLB = 7; B.CCMP = 0x8063; B.CTRLA = 5", 100
        ),
        slow(EVERY, "RTC.INTFLAGS", 1, "RTC.PER = 127; RTC.CTRLA = 4 << 3 | 1", 15625),
        slow("attiny3216", "TCD0.INTFLAGS", 1, "TCD0.CMPBCLR = 509; TCD0.CTRLA = 0x13", 510),
    ],
)
def test_the_periods_of_avrxt(mcu, flags, flag, setup, ticks):
    assert ticks_between_flags(flags, setup, mcu, [flag]) == ticks
