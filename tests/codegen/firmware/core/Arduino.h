/*
 * A stand-in for the Arduino cores of the newer AVRs, with only what the sketches use. It differs
 * from the Uno's core where they do:
 *
 *   MEGATINYCORE   analog pins are not numbered in a row, and a tinyAVR 2 has no A0
 *   DXCORE         on an AVR DD, A0 is NOT_A_PIN, and with FEW_PINS so are A1 to A3
 *   neither        Arduino's megaavr core 1.8.6, whose F() gives a plain string
 *
 * It has no EEPROM.h, since those of the cores differ in ways that the sketches cannot rely on.
 */
#pragma once

#include <avr/interrupt.h>
#include <avr/io.h>
#include <avr/pgmspace.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define NOT_A_PIN 255
#define SERIAL_RX_BUFFER_SIZE 64
enum { LOW, HIGH, OUTPUT = 1, LED_BUILTIN = 7, HEX = 16 };

#ifdef MEGATINYCORE
#if INTERNAL_SRAM_SIZE < 3072
const uint8_t A0 = 17;
#endif
const uint8_t A1 = 14, A2 = 15, A3 = 16, A4 = 0, A5 = 1, A6 = 2;
#elif defined(DXCORE) && defined(FEW_PINS)
const uint8_t A0 = NOT_A_PIN, A1 = A0, A2 = A0, A3 = A0, A4 = 16, A5 = 17, A6 = 18;
#elif defined(DXCORE)
const uint8_t A0 = NOT_A_PIN, A1 = 13, A2 = 14, A3 = 15, A4 = 16, A5 = 17, A6 = 18;
#else
const uint8_t A0 = 14, A1 = 15, A2 = 16, A3 = 17, A4 = 18, A5 = 19;
#endif

class __FlashStringHelper;
#if defined(MEGATINYCORE) || defined(DXCORE)
#define F(text) (reinterpret_cast<const __FlashStringHelper *>(PSTR(text)))
#else
#define F(text) (text)
#endif

inline bool isDigit(int character) { return isdigit(character); }
inline bool isHexadecimalDigit(int character) { return isxdigit(character); }
inline bool isPrintable(int character) { return isprint(character); }
inline int toLowerCase(int character) { return tolower(character); }
inline void pinMode(uint8_t, uint8_t) {}
inline void digitalWrite(uint8_t, uint8_t) {}

/* The result tells which pin was read. */
inline int analogRead(uint8_t pin) { return 100 + pin; }

static volatile uint32_t milliseconds;
static volatile uint8_t received[SERIAL_RX_BUFFER_SIZE], receivedCount, readCount;

inline uint32_t millis() {
  uint32_t now;
  do now = milliseconds; while (now != milliseconds);
  return now;
}

struct Port {
  operator bool() { return true; }
  void begin(uint32_t baud) {
    USART0.BAUD = 4 * F_CPU / baud;
    USART0.CTRLA = USART_RXCIE_bm;
    USART0.CTRLB = USART_RXEN_bm | USART_TXEN_bm;
  }
  int available() { return (uint8_t)(receivedCount - readCount); }
  int read() {
    if (!available()) return -1;
    uint8_t byte = received[readCount % sizeof received];
    readCount = readCount + 1;
    return byte;
  }
  void write(uint8_t byte) {
    while (!(USART0.STATUS & USART_DREIF_bm)) {}
    USART0.TXDATAL = byte;
  }
  void print(const char *text) {
    while (*text) write(*text++);
  }
  void print(const __FlashStringHelper *text) {
    for (const char *next = (const char *)text; pgm_read_byte(next);) write(pgm_read_byte(next++));
  }
  void print(int number, int base = 10) {
    char digits[8];
    print(itoa(number, digits, base));
  }
  void println() { print("\r\n"); }
  template <typename Text> void println(Text text) { print(text), println(); }
};
static Port Serial;

ISR(USART0_RXC_vect) {
  uint8_t byte = USART0.RXDATAL;
  if (Serial.available() == sizeof received - 1) return;
  received[receivedCount % sizeof received] = byte;
  receivedCount = receivedCount + 1;
}

ISR(TCB0_INT_vect) {
  TCB0.INTFLAGS = TCB_CAPT_bm;
  milliseconds = milliseconds + 1;
}

void setup();
void loop();

int main() {
  TCB0.CCMP = F_CPU / 1000 - 1;
  TCB0.INTCTRL = TCB_CAPT_bm;
  TCB0.CTRLA = TCB_ENABLE_bm;
  sei();
  for (setup();;) loop();
}
