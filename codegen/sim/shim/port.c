/* The pins of AVRxt. Nothing outside drives them, so an input is high only by its pull-up. */
#include "firmware.h"

enum { DIR, OUT = 4, IN = 8, INTFLAGS, PINCONFIG = 0x0b, UPDATE_PINS, PIN_CONTROL = 0x10 };
enum { REPLACE, SET, CLEAR, TOGGLE }; /* added to DIR or OUT; UPDATE_PINS has the first three */
enum { INVERTED = 0x80, PULL_UP = 0x08, SENSES = 0x03, PIN_COUNT = 8 };

/* The four registers of the virtual port are other addresses of these. */
static unsigned real_offset(unsigned offset)
{
    static const uint8_t offsets[] = {DIR, OUT, IN, INTFLAGS};
    return offset < OUTLIER ? offset : offsets[offset - OUTLIER];
}

static uint8_t pins_with(const unit *u, uint8_t setting)
{
    uint8_t pins = 0;
    for (unsigned pin = 0; pin < PIN_COUNT; pin++)
        pins |= (uint8_t)(!!(u->registers[PIN_CONTROL + pin] & setting) << pin);
    return pins;
}

static uint8_t read_register(machine *m, unit *u, unsigned given)
{
    const uint8_t *r = u->registers;
    unsigned offset = real_offset(given);
    uint8_t value = r[offset < IN ? offset & OUT : offset];
    if (offset == IN)
        value = (r[DIR] & r[OUT]) | (~r[DIR] & (pins_with(u, PULL_UP) ^ pins_with(u, INVERTED)));
    if (offset == IN || offset == INTFLAGS)
        count_poll(m, address_in(u, given), value, WAITS_FOR_INPUT);
    return value;
}

static uint8_t changed(uint8_t old, unsigned how, uint8_t bits)
{
    return how == SET ? old | bits : how == CLEAR ? old & ~bits : how == TOGGLE ? old ^ bits : bits;
}

static void write_register(machine *m, unit *u, unsigned given, uint8_t value)
{
    uint8_t *r = u->registers;
    unsigned offset = real_offset(given);
    if (offset < IN) {
        r[offset & OUT] = changed(r[offset & OUT], offset & TOGGLE, value);
    } else if (offset == IN) {
        r[OUT] ^= ones_written(m, value);
    } else if (offset >= UPDATE_PINS && offset < PIN_CONTROL) { /* AVR Dx */
        for (uint8_t *control = r + PIN_CONTROL; value; value >>= 1, control++)
            if (value & 1)
                *control = changed(*control, offset - UPDATE_PINS, r[PINCONFIG]);
    } else if (offset == PINCONFIG) { /* one register, which every port shows */
        EACH_UNIT(m, other)
            if (other->at.model == PORT)
                other->registers[PINCONFIG] = value;
    } else if (offset != INTFLAGS) {
        r[offset] = value;
    }
    if (offset >= PIN_CONTROL && value & SENSES)
        notify_of(m, u, NOT_MODELLED, offset);
}

const behaviour port = {.read = read_register, .write = write_register};
