"""The watchdogs of both families."""

import pytest

from codegen.sim.firmware import Stop
from codegen.sim.notices import Finding
from tests.chip_rig import EVERY, UNO, findings, finished, logged, started
from tests.probes import AVRXT

WDIE, WDE = 0x40, 0x08
COUNTER = "ISR(WDT_vect) { seen++; }"
CONFIGURE = "uint8_t given = GIVEN(0); WDTCSR = _BV(WDCE) | _BV(WDE); WDTCSR = given"
END_AFTER_RESET = "if (MCUSR & _BV(WDRF)) { log[0] = MCUSR; MCUSR = 0; wdt_disable(); return 0; }"
XT_END_AFTER_RESET = "if (RSTCTRL.RSTFR & RSTCTRL_WDRF_bm) return 0"


def milliseconds(firmware):
    return round(1000 * firmware.seconds)


@pytest.mark.parametrize(("choice", "period"), [(0, 16), (3, 128), (7, 2048), (0x21, 8192)])
def test_its_interrupt_comes_again_and_again(choice, period):
    body = f"{CONFIGURE}; sei(); while (seen < 5) SLEEP_IN(2)"
    firmware = started(body, UNO, COUNTER, [WDIE | choice])
    assert firmware.run(max_cycles=10**9) is Stop.HALTED
    assert (milliseconds(firmware), firmware.restarts) == (5 * period, 0)


@pytest.mark.parametrize(
    ("control", "interrupts", "rearmings", "periods"),
    [(WDE, 1, 0, 1), (WDE | WDIE, 1, 0, 2), (WDE | WDIE, 0, 9, 2), (WDE | WDIE, 1, 3, 5)],
)
def test_with_both_modes_only_a_handler_that_arms_it_again_prevents_the_reset(
    control, interrupts, rearmings, periods
):
    handler = "ISR(WDT_vect) { if (seen++ < GIVEN(2)) WDTCSR |= _BV(WDIE); }"
    body = f"{END_AFTER_RESET} {CONFIGURE}; if (GIVEN(1)) sei(); for (;;) SLEEP_IN(2)"
    firmware = finished(body, UNO, handler, [control, interrupts, rearmings])
    assert (milliseconds(firmware), firmware.restarts) == (16 * periods, 1)
    assert logged(firmware, 1) == [0x09]  # the power-on flag is still there


def test_kicks_hold_it_off_and_a_shorter_time_counts_at_once():
    kicks = "for (int n = 0; n < 5; n++) { PAUSE(20000); wdt_reset(); }"
    body = f"{END_AFTER_RESET} wdt_enable(WDTO_30MS); {kicks} wdt_enable(WDTO_8S)"
    assert milliseconds(finished(f"{body}; wdt_enable(WDTO_15MS); for (;;)")) == 100 + 16


def test_it_cannot_be_stopped_until_its_reset_flag_is_cleared():
    body = "if (!(MCUSR & _BV(WDRF))) wdt_enable(WDTO_1S); else wdt_disable(); for (;;)"
    firmware = started(body)
    assert firmware.run(max_cycles=(1024 + 10 * 16 + 8) * 16_000) is Stop.TIME_UP
    assert firmware.restarts == 11


@pytest.mark.parametrize(
    ("between", "left"),
    [
        (None, 0x0E),
        ("", 0),
        ("__builtin_avr_delay_cycles(2)", 0),
        ("__builtin_avr_delay_cycles(3)", 0x0E),
    ],
)
def test_a_change_needs_the_timed_sequence(between, left):
    unlock = "" if between is None else f"WDTCSR = _BV(WDCE) | _BV(WDE); {between}"
    firmware = started(f"wdt_enable(WDTO_1S); {unlock}; WDTCSR = 0; log[0] = WDTCSR")
    firmware.run(max_cycles=1000)
    assert logged(firmware, 1) == [left]
    assert findings(firmware) == [(Finding.NOT_UNLOCKED, "WDTCSR")] * bool(left)


@pytest.mark.slow
@pytest.mark.parametrize("mcu", AVRXT)
def test_avrxt_is_reset_from_power_down(mcu):
    body = "_PROTECTED_WRITE(WDT.CTRLA, WDT_PERIOD_256CLK_gc); PAUSE(10000); wdt_reset()"
    firmware = finished(f"{XT_END_AFTER_RESET}; {body}; SLEEP_IN(2)", mcu)
    assert (milliseconds(firmware), firmware.restarts) == (10 + 250, 1)


@pytest.mark.slow
@pytest.mark.parametrize(("pause", "end"), [(10, 10), (40, 40 + 31.25 + 62.5), (99, 31.25 + 62.5)])
def test_avrxt_takes_a_kick_only_within_its_window(pause, end):
    body = f"""{XT_END_AFTER_RESET}; uint8_t pause = GIVEN(0);
    _PROTECTED_WRITE(WDT.CTRLA, WDT_WINDOW_32CLK_gc | WDT_PERIOD_64CLK_gc);
    wdt_reset(); while (pause--) PAUSE(1000); wdt_reset(); for (;;)"""
    assert milliseconds(finished(body, EVERY, given=[pause])) == round(end)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("stop", "restarts"),
    [
        ("_PROTECTED_WRITE(WDT.CTRLA, 0)", 0),
        ("PAUSE(1); WDT.CTRLA = 0", 1),
        ("_PROTECTED_WRITE(WDT.STATUS, WDT_LOCK_bm); _PROTECTED_WRITE(WDT.CTRLA, 0)", 1),
    ],
)
def test_avrxt_stops_only_when_it_is_unlocked(stop, restarts):
    firmware = finished(f"{XT_END_AFTER_RESET}; _PROTECTED_WRITE(WDT.CTRLA, 1); {stop}", EVERY)
    assert firmware.restarts == restarts
    assert findings(firmware) == [(Finding.NOT_UNLOCKED, "WDT_CTRLA")] * restarts
