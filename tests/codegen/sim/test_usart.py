"""The USARTs of both families."""

import pytest

from codegen.sim.firmware import Stop
from codegen.sim.notices import Finding
from tests.chip_rig import EVERY, UNO, findings, finished, logged, slow, started

# At 10,000 baud, so that a usual frame takes a millisecond.
NAMES = {
    UNO: """
    #define OPEN(parts) (UBRR0 = 99, UCSR0B = (parts))
    enum { TX = _BV(TXEN0), RX = _BV(RXEN0) };
    #define STATUS UCSR0A
    #define SENT UDR0
    #define RECEIVED UDR0
    """,
    EVERY: """
    #define OPEN(parts) (USART0.BAUD = 6400, USART0.CTRLB = (parts))
    enum { TX = USART_TXEN_bm, RX = USART_RXEN_bm };
    #define STATUS USART0_STATUS
    #define SENT USART0_TXDATAL
    #define RECEIVED USART0_RXDATAL
    #undef PUT
    #define PUT(byte) do { UNTIL(STATUS & 0x20); SENT = (byte); } while (0)
    """,
}
SENT = {UNO: "UDR0", EVERY: "USART0_TXDATAL"}
FLUSH = "UNTIL(STATUS & 0x40); STATUS = 0x40"
both_families = pytest.mark.parametrize("mcu", [UNO, slow(EVERY)])


@both_families
def test_a_transmitter_finishes_when_it_is_disabled_and_works_when_enabled_again(mcu):
    body = f"OPEN(TX); PUT('a'); PUT('b'); OPEN(0); {FLUSH}; OPEN(TX); PUT('c'); {FLUSH}"
    firmware = finished(body, mcu, NAMES[mcu])
    assert (firmware.output, round(firmware.seconds, 4), firmware.notices) == (b"abc", 0.003, [])


@both_families
def test_a_third_byte_without_a_wait_is_lost(mcu):
    firmware = finished("OPEN(TX); SENT = 'a'; SENT = 'b'; SENT = 'c'", mcu, NAMES[mcu])
    assert (firmware.output, findings(firmware)) == (b"ab", [(Finding.TRANSMITTER_FULL, SENT[mcu])])


@both_families
@pytest.mark.parametrize(("flushes", "output"), [(True, b"ab"), (False, b"a")])
def test_power_down_spoils_the_byte_on_the_line(mcu, flushes, output):
    body = f"OPEN(TX); PUT('a'); {FLUSH}; PUT('b'); if (GIVEN(0)) {{ {FLUSH}; }} SLEEP_IN(2)"
    firmware = finished(body, mcu, NAMES[mcu], [flushes])
    assert firmware.output == output
    assert findings(firmware) == [(Finding.OUTPUT_CUT, SENT[mcu])] * (not flushes)


def test_input_that_comes_in_power_down_is_missed():
    body = "OPEN(RX); WDTCSR = _BV(WDIE); sei(); SLEEP_IN(2); UNTIL(STATUS & 0x80); log[0] = UDR0"
    firmware = started(body, UNO, NAMES[UNO] + "EMPTY_INTERRUPT(WDT_vect)")
    firmware.send(bytes(range(100)))
    assert firmware.run() is Stop.HALTED
    assert logged(firmware, 1) in ([16], [17])  # 16 ms went by
    assert findings(firmware) == [(Finding.INPUT_MISSED, "UDR0")]


@both_families
def test_disabling_the_receiver_empties_it_and_a_wait_for_input_is_not_stuck(mcu):
    body = "OPEN(RX); PAUSE(1500); OPEN(0); OPEN(RX); UNTIL(STATUS & 0x80); log[0] = RECEIVED"
    firmware = started(body, mcu, NAMES[mcu])
    firmware.send(b"a")
    assert firmware.run() is Stop.TIME_UP
    firmware.send(b"b")
    assert (firmware.run(), logged(firmware, 1)) == (Stop.HALTED, [ord("b")])


@pytest.mark.parametrize(
    ("status", "form", "bit_times", "byte"),
    [(0, 0x06, 10, 0xFF), (2, 0x06, 5, 0xFF), (0, 0x2E, 12, 0xFF), (0, 0x04, 9, 0x7F)],
)
def test_a_frame_follows_its_speed_size_parity_and_stop_bits(status, form, bit_times, byte):
    body = f"UCSR0A = GIVEN(0); UCSR0C = GIVEN(1); OPEN(TX); PUT(0xff); {FLUSH}"
    firmware = finished(body, UNO, NAMES[UNO], [status, form])
    assert (round(firmware.seconds * 10_000), firmware.output) == (bit_times, bytes([byte]))


def test_each_of_its_three_interrupts_reaches_its_own_handler():
    handlers = """
    ISR(USART_RX_vect) { seen = UDR0; UCSR0B |= _BV(UDRIE0); }
    ISR(USART_UDRE_vect) { UDR0 = seen + 1; UCSR0B &= ~_BV(UDRIE0); }
    ISR(USART_TX_vect) { log[0]++; }
    """
    body = "OPEN(TX | RX | _BV(RXCIE0) | _BV(TXCIE0)); sei(); UNTIL(log[0]) SLEEP_IN(0); PAUSE(99)"
    firmware = started(body, UNO, NAMES[UNO] + handlers)
    firmware.send(b"a")
    assert (firmware.run(), firmware.output, logged(firmware, 1)) == (Stop.HALTED, b"b", [1])


@pytest.mark.slow
def test_another_usart_keeps_time_and_is_named():
    body = "UCSR3B = _BV(TXEN3); UDR3 = 'x'; UNTIL(UCSR3A & _BV(TXC3))"
    firmware = finished(body, "atmega2560")
    assert (firmware.output, firmware.unmodelled) == (b"", ["UDR3"])


@pytest.mark.slow
def test_the_start_of_a_frame_ends_standby_on_avrxt():
    handler = "ISR(USART0_RXC_vect) { log[0] = STATUS; STATUS = USART_RXSIF_bm; }"
    body = """OPEN(RX | USART_SFDEN_bm); USART0.CTRLA = USART_RXSIE_bm; sei(); SLEEP_IN(1);
    UNTIL(STATUS & 0x80); log[1] = RECEIVED"""
    firmware = started(body, EVERY, NAMES[EVERY] + handler)
    assert firmware.run() is Stop.TIME_UP
    firmware.send(b"a")
    assert (firmware.run(), logged(firmware, 2)) == (Stop.HALTED, [0x30, ord("a")])
