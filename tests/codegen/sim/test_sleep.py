"""Which clocks each sleep mode and PRR stop, and what is said when nothing can end a wait."""

import pytest

from codegen.chips.devices import DEVICES
from codegen.sim.firmware import Stop
from codegen.sim.notices import Finding, SleepMode
from tests.chip_rig import EVERY, UNO, findings, finished, logged, slow, started
from tests.probes import AVRXT

IDLE, QUIET, DOWN, SAVE, STANDBY, EXTENDED = MODES = (0, 1, 2, 3, 6, 7)  # as in SMCR
XT_IDLE, XT_STANDBY, XT_DOWN = XT_MODES = (0, 1, 2)
CLASSIC = [n for n, d in DEVICES.items() if d.has_serial_port and not d.is_modelled]
ANY_INTERRUPT_ENDS_IT = "ISR(BADISR_vect) { __builtin_exit(0); }"

# After the datasheets' tables of wake-up sources.
CLASSIC_SOURCES = {
    "TCCR0B = 3; TIMSK0 = _BV(TOIE0)": {IDLE},
    "OCR1B = 999; TCCR1B = 1; TIMSK1 = _BV(OCIE1B)": {IDLE},
    "TCCR2B = 3; TIMSK2 = _BV(TOIE2)": {IDLE, SAVE, EXTENDED},
    "ASSR = _BV(AS2); TCCR2B = 1; TIMSK2 = _BV(TOIE2)": {IDLE, QUIET, SAVE, EXTENDED},
    "WDTCSR = _BV(WDIE)": set(MODES),
    "ADCSRA = _BV(ADEN) | _BV(ADIE) | 7": {IDLE, QUIET},
    "eeprom_write_byte((uint8_t *)9, 0); EECR |= _BV(EERIE)": {IDLE, QUIET},
    "UBRR0 = 9; UCSR0B = _BV(RXEN0) | _BV(RXCIE0)": {IDLE},
    "power_timer0_disable(); TCCR0B = 3; TIMSK0 = _BV(TOIE0)": set(),
    "TCCR0B = 3; TIMSK0 = _BV(TOIE0); power_timer0_disable()": set(),
    "ASSR = _BV(AS2); PRR = 0xff; TCCR2B = 1; TIMSK2 = 1": {IDLE, QUIET, SAVE, EXTENDED},
}
ADC_ON = "ADC0.CTRLC = 7; ADC0.INTCTRL = 1; ADC0.CTRLA = 1 | {}; ADC0.COMMAND = 1"
RECEIVER_ON = "USART0.BAUD = 640; USART0.CTRLA = USART_RXCIE_bm; USART0.CTRLB = USART_RXEN_bm | {}"
AVRXT_SOURCES = {
    "A.INTCTRL = 1; A.CTRLA = 0x81": {XT_IDLE},  # this chip's has no bit for standby
    "B.CCMP = 999; B.INTCTRL = 1; B.CTRLA = 1": {XT_IDLE},
    "B.CCMP = 999; B.INTCTRL = 1; B.CTRLA = 1 | TCB_RUNSTDBY_bm": {XT_IDLE, XT_STANDBY},
    "B.CCMP = 999; B.INTCTRL = 1; B.CTRLA = 1 | TCB_CLKSEL_CLKTCA_gc": set(),
    "RTC.PER = 9; RTC.INTCTRL = 1; RTC.CTRLA = 1": {XT_IDLE},
    "RTC.CMP = 9; RTC.INTCTRL = 2; RTC.CTRLA = 1 | RTC_RUNSTDBY_bm": {XT_IDLE, XT_STANDBY},
    "RTC.PITINTCTRL = 1; RTC.PITCTRLA = RTC_PERIOD_CYC512_gc | 1": set(XT_MODES),
    ADC_ON.format(0): {XT_IDLE},
    ADC_ON.format("ADC_RUNSTBY_bm"): {XT_IDLE, XT_STANDBY},
    "CELL(9) = 0; COMMAND(3); NVMCTRL.INTCTRL = 1": {XT_IDLE},
    RECEIVER_ON.format(0): {XT_IDLE},
    RECEIVER_ON.format("USART_SFDEN_bm"): {XT_IDLE, XT_STANDBY},
}


def modes_that_end(sources, source, mcu, modes):
    cases = "".join(f"case {number}: {setup}; break;" for number, setup in enumerate(sources))
    body = f"uint8_t mode = GIVEN(0); switch (GIVEN(1)) {{{cases}}} sei(); SLEEP_IN(mode); for (;;)"
    stops = {}
    for mode in modes:
        firmware = started(body, mcu, ANY_INTERRUPT_ENDS_IT, (mode, [*sources].index(source)))
        firmware.send(b"x")
        stops[mode] = firmware.run()
        assert stops[mode] is Stop.HALTED or firmware.standstill.is_for_good
    assert set(stops.values()) <= {Stop.HALTED, Stop.STUCK}
    return {mode for mode in modes if stops[mode] is Stop.HALTED}


@pytest.mark.parametrize("source", CLASSIC_SOURCES)
def test_what_wakes_a_classic_chip(source):
    assert modes_that_end(CLASSIC_SOURCES, source, UNO, MODES) == CLASSIC_SOURCES[source]


@pytest.mark.slow
@pytest.mark.parametrize("source", AVRXT_SOURCES)
def test_what_wakes_an_avrxt(source):
    assert modes_that_end(AVRXT_SOURCES, source, EVERY, XT_MODES) == AVRXT_SOURCES[source]


@pytest.mark.slow
@pytest.mark.parametrize("mcu", CLASSIC)
def test_every_classic_chip_sleeps_on_its_watchdog_while_its_timer_stands(mcu):
    body = """TCCR1B = 3; WDTCSR = _BV(WDIE); sei(); while (seen < 10) SLEEP_IN(2);
    log[0] = TCNT1; power_timer1_disable(); PAUSE(999); power_timer1_enable(); log[1] = TCNT1"""
    firmware = finished(body, mcu, "ISR(WDT_vect) { seen++; }")
    assert round(firmware.seconds, 3) == 0.161
    assert max(logged(firmware, 2)) < 10


@pytest.mark.slow
@pytest.mark.parametrize("mcu", AVRXT)
def test_every_avrxt_sleeps_on_its_periodic_timer_while_tca_stands(mcu):
    body = """A.CTRLA = TCA_SINGLE_CLKSEL_DIV64_gc | 1; RTC.CLKSEL = 1; RTC.PITINTCTRL = 1;
    UNTIL(!RTC.PITSTATUS); RTC.PITCTRLA = RTC_PERIOD_CYC8192_gc | 1;
    sei(); while (seen < 10) SLEEP_IN(2); log[0] = A.CNT < 20"""
    firmware = started(body, mcu, "ISR(RTC_PIT_vect) { RTC.PITINTFLAGS = 1; seen++; }")
    assert firmware.run(max_cycles=100 * firmware.frequency) is Stop.HALTED
    assert (round(firmware.seconds, 3), logged(firmware, 1), firmware.notices) == (80, [1], [])


def test_sleep_does_nothing_until_it_is_enabled():
    assert logged(finished("SMCR = 4; sei(); sleep_cpu(); log[0] = 1"), 1) == [1]


def test_an_interrupt_that_already_waits_ends_any_sleep_even_if_its_flag_came_first():
    body = "TCCR0B = 1; PAUSE(20); TCCR0B = 0; TIMSK0 = 1; SMCR = 5; sei(); sleep_cpu(); seen++"
    firmware = finished(body, UNO, "ISR(TIMER0_OVF_vect) { log[0] = seen + 5; }")
    assert (logged(firmware, 1), firmware.variable("seen", 1)) == ([5], b"\1")


def test_a_pin_change_that_the_program_makes_itself_is_taken():
    toggles = "for (int n = 0; n < 200; n++) { PINB = 1; PAUSE(9); }"
    body = f"DDRB = 1; PCMSK0 = 1; PCICR = 1; sei(); {toggles}"
    assert logged(finished(body, UNO, "ISR(PCINT0_vect) { log[0]++; }"), 1) == [200]


@pytest.mark.parametrize(
    ("mcu", "setup", "sources"),
    [
        (UNO, "TCCR0B = 3; TIMSK0 = 1; ACSR = _BV(ACIE)", ()),
        (UNO, "PORTD = 4; EIMSK = 1", ("EIMSK",)),
        slow(UNO, "TWCR = _BV(TWEN) | _BV(TWIE)", ("TWCR",)),
        slow(EVERY, "PORTA.PIN2CTRL = PORT_ISC_INPUT_DISABLE_gc", ()),
        slow(EVERY, "PORTA.PIN2CTRL = PORT_ISC_FALLING_gc", ("PORTA_PIN2CTRL",)),
    ],
)
def test_a_sleep_that_only_the_outside_can_end_is_told_from_one_for_good(mcu, setup, sources):
    firmware = started(f"{setup}; sei(); SLEEP_IN(2)", mcu)
    assert firmware.run() is Stop.STUCK
    standstill = firmware.standstill
    assert (standstill.sleep_mode, standstill.outside_sources) == (SleepMode.POWER_DOWN, sources)


def test_a_timer_that_counts_a_pin_may_yet_end_a_sleep():
    firmware = started("TCCR1B = 6; TIMSK1 = 1; sei(); SLEEP_IN(0)")
    assert (firmware.run(), firmware.standstill.outside_sources) == (Stop.STUCK, ("TCCR1B",))


@pytest.mark.parametrize(
    ("body", "register"),
    [
        ("UCSR0B = _BV(TXEN0); power_usart0_disable(); PUT('x')", "UCSR0A"),
        slow("PRR = _BV(PRADC); ADCSRA = 0xc7; UNTIL(ADCSRA & _BV(ADIF))", "ADCSRA"),
        slow("PRR = _BV(PRSPI); SPCR = 0x50; SPDR = 0; UNTIL(SPSR & _BV(SPIF))", "SPSR"),
    ],
)
def test_a_wait_on_what_is_switched_off_never_ends(body, register):
    firmware = started(body)
    assert firmware.run() is Stop.STUCK
    assert (firmware.standstill.polled, firmware.standstill.is_for_good) == (register, True)
    assert (Finding.SWITCHED_OFF, register) in findings(firmware)


@pytest.mark.parametrize(("seconds", "is_rescued"), [(0.9, 0), (1.2, 0), (1.9, 1)])
def test_a_wait_on_a_unit_that_stands_is_named_although_interrupts_go_on(seconds, is_rescued):
    handler = "ISR(WDT_vect) { if (++seen == 99 && GIVEN(0)) ADCSRA = 0xc7; }"
    body = "WDTCSR = _BV(WDIE); sei(); ADCSRA = _BV(ADSC); UNTIL(ADCSRA & _BV(ADIF)); for (;;)"
    firmware = started(body, UNO, handler, [is_rescued])
    assert firmware.run(max_cycles=int(seconds * firmware.frequency)) is Stop.TIME_UP
    assert findings(firmware) == [(Finding.WAITS_IN_VAIN, "ADCSRA")] * (seconds > 1)
    assert firmware.is_stalled == (seconds > 1 and not is_rescued)


def test_spi_still_finishes_a_transfer_wakes_the_chip_and_is_named():
    polled = "SPCR = 0x50; SPDR = 0; UNTIL(SPSR & _BV(SPIF)); seen = SPDR"
    body = f"{polled}; SPCR = 0xd0; SPDR = 0; sei(); SLEEP_IN(0); for (;;)"
    firmware = finished(body, UNO, ANY_INTERRUPT_ENDS_IT)
    assert firmware.unmodelled == ["SPCR", "SPDR", "SPSR"]


@pytest.mark.parametrize(
    ("mcu", "condition", "finding", "register"),
    [
        (UNO, "PIND & 4", Finding.WAITS_FOR_INPUT, "PIND"),
        slow("atmega32u4", "TIFR4", Finding.WAITS_UNMODELLED, "TIFR4"),
        slow(EVERY, "VPORTC.IN & 4", Finding.WAITS_FOR_INPUT, "VPORTC_IN"),
        slow(EVERY, "TWI0.MSTATUS & TWI_WIF_bm", Finding.WAITS_UNMODELLED, "TWI0_MSTATUS"),
    ],
)
def test_a_wait_on_what_is_not_modelled_is_named_while_it_lasts(mcu, condition, finding, register):
    firmware = started(f"UNTIL({condition}) seen++", mcu, frequency=1_000_000)
    assert firmware.run(max_cycles=90_000) is Stop.TIME_UP
    assert (finding, register) not in findings(firmware)
    assert firmware.run(max_cycles=20_000) is Stop.TIME_UP
    assert findings(firmware)[-1] == (finding, register)
    assert firmware.notices[-1].place.startswith("main+")


def test_a_look_at_a_pin_now_and_then_is_no_wait():
    firmware = started("UNTIL(PIND & 4) PAUSE(100)", frequency=1_000_000)
    assert (firmware.run(max_cycles=500_000), firmware.notices) == (Stop.TIME_UP, [])


def test_skipping_a_wait_changes_no_cycle_count():
    body = """TCCR0B = 3; TIMSK0 = 1; sei(); TCCR1B = 2; UNTIL(TIFR1 & 1);
    eeprom_write_byte(0, 1); eeprom_busy_wait(); log[0] = TCNT1"""
    whole = finished(body, UNO, "ISR(TIMER0_OVF_vect) { log[1]++; }")
    stepwise = started(body, UNO, "ISR(TIMER0_OVF_vect) { log[1]++; }")
    while stepwise.run(max_cycles=5) is Stop.TIME_UP:  # too short to skip a turn in
        pass
    assert (stepwise.cycles, logged(stepwise, 2)) == (whole.cycles, logged(whole, 2))


def test_an_hour_of_polling_loses_no_lap():
    body = "TCCR1B = 5; for (int lap = 0; lap < 859; lap++) { UNTIL(TIFR1 & 1); TIFR1 = 1; }"
    firmware = started(body)
    assert firmware.run(max_cycles=4000 * firmware.frequency) is Stop.HALTED
    assert firmware.cycles // (1024 << 16) == 859
