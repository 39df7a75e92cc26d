"""The ADCs of both families."""

import pytest

from tests.chip_rig import EVERY, UNO, finished, logged, slow
from tests.probes import AVRXT

CONVERT = "ADCSRA |= _BV(ADSC); UNTIL(!(ADCSRA & _BV(ADSC)))"
COUNTER = "ISR(ADC_vect) { seen++; }"
TICK = 128  # cycles, with the largest prescaler


def test_the_first_conversion_takes_25_ticks_and_the_next_13():
    firmware = finished(f"ADCSRA = _BV(ADEN) | 7; {CONVERT}; {CONVERT}; ADCSRA = 7; {CONVERT}")
    assert firmware.cycles // TICK in (25 + 13, 25 + 13 + 1)


@pytest.mark.parametrize(
    ("mcu", "selection", "value", "unmodelled"),
    [
        (UNO, 0x40, 0, []),
        (UNO, 0x4E, 341, []),
        (UNO, 0x6E, 341 << 6, []),
        (UNO, 0xCE, 1023, []),
        (UNO, 0xC8, 0, ["ADMUX"]),
        slow("atmega2560", 0x5E, 341, []),
        slow("atmega2560", 0xDE, 439, []),
    ],
)
def test_pins_read_0_and_the_bandgap_shows_a_supply_of_3_3_volts(mcu, selection, value, unmodelled):
    body = f"ADMUX = GIVEN(0); ADCSRA = _BV(ADEN); {CONVERT}; log[0] = ADCL; log[1] = ADCH"
    firmware = finished(body, mcu, given=[selection])
    assert int.from_bytes(bytes(logged(firmware, 2)), "little") == value
    assert firmware.unmodelled == unmodelled


@pytest.mark.parametrize(("trigger", "ticks"), [(0, 25 + 9 * 13), (4, 9 * 128 + 13)])
def test_it_runs_freely_or_at_each_overflow_of_a_timer(trigger, ticks):
    body = "ADCSRB = GIVEN(0); TCCR0B = 3; TIMSK0 = 1; ADCSRA = 0xef; sei(); UNTIL(seen == 10)"
    firmware = finished(body, UNO, f"{COUNTER} EMPTY_INTERRUPT(TIMER0_OVF_vect)", [trigger])
    assert firmware.cycles // TICK in (ticks, ticks + 1)


@pytest.mark.slow
@pytest.mark.parametrize("mcu", AVRXT)
def test_each_avrxt_finishes_and_reading_the_result_clears_the_flag(mcu):
    result = "RESULT" if mcu == "attiny3226" else "RES"
    body = f"""ADC0.CTRLA = 1; ADC0.COMMAND = 1; log[0] = ADC0.INTFLAGS & 1;
    UNTIL(ADC0.INTFLAGS & 1); log[1] = ADC0.COMMAND; log[2] = ADC0.{result} + 7;
    log[3] = ADC0.INTFLAGS & 1; ADC0.INTCTRL = 1; sei(); ADC0.COMMAND = 1; UNTIL(seen)"""
    firmware = finished(body, mcu, "ISR(ADC0_RESRDY_vect) { ADC0.INTFLAGS = 1; seen++; }")
    assert (logged(firmware, 4), firmware.notices) == ([0, 0, 7, 0], [])


@pytest.mark.slow
def test_avrxt_adds_samples_up_runs_freely_and_names_its_window():
    body = """ADC0.CTRLB = ADC_SAMPNUM_ACC4_gc; ADC0.CTRLC = ADC_PRESC_DIV128_gc; ADC0.CTRLE = 1;
    ADC0.CTRLA = ADC_FREERUN_bm | 1; ADC0.COMMAND = 1;
    for (int n = 0; n < 3; n++) { UNTIL(ADC0.INTFLAGS & 1); seen = ADC0.RESL; }"""
    firmware = finished(body, EVERY)
    assert (firmware.cycles // TICK - 3 * 4 * 13, firmware.unmodelled) in [
        (extra, ["ADC0_CTRLE"]) for extra in (0, 1)
    ]
