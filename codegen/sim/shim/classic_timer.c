/*
 * The 8-bit and 16-bit timers of the classic chips, in all their modes. They drive no pins, and
 * no pin drives them. A unit's `detail` is the timer's number. Timer 2 can use a watch crystal.
 */
#include "firmware.h"

enum { TCCRA, TCCRB, TIFR = OUTLIER, TIMSK, ASSR };
enum { NARROW_COUNT = 2, NARROW_COMPARE, WIDE_COUNT = 4, CAPTURE = 6, WIDE_COMPARE = 8 };
enum { OVERFLOW, COMPARE_A, CAPTURED = 5 }; /* the numbers of the flags */
enum { CLOCK_CHOICE = 0x07, FROM_PIN = 6, OUTPUTS = 0xfc, NARROW_STROBES = 0xc0 };
enum { AS2 = 0x20, EXCLK = 0x40, CRYSTAL_HERTZ = 32768 };

enum shape { NORMAL, CLEARED, FAST, TURNING };
enum { BY_OCRA = 1, BY_ICR };

typedef struct {
    uint8_t shape;
    uint16_t top;
} waveform;

/* By the bits WGM. The reserved ones count as normal. */
static const waveform narrow_waveforms[8] = {
    {NORMAL, 0xff}, {TURNING, 0xff},    {CLEARED, BY_OCRA}, {FAST, 0xff},
    {NORMAL, 0xff}, {TURNING, BY_OCRA}, {NORMAL, 0xff},     {FAST, BY_OCRA},
};
static const waveform wide_waveforms[16] = {
    {NORMAL, 0xffff},   {TURNING, 0xff},    {TURNING, 0x1ff},  {TURNING, 0x3ff},
    {CLEARED, BY_OCRA}, {FAST, 0xff},       {FAST, 0x1ff},     {FAST, 0x3ff},
    {TURNING, BY_ICR},  {TURNING, BY_OCRA}, {TURNING, BY_ICR}, {TURNING, BY_OCRA},
    {CLEARED, BY_ICR},  {NORMAL, 0xffff},   {FAST, BY_ICR},    {FAST, BY_OCRA},
};

static int is_wide(const unit *u)
{
    return u->at.model == WIDE_TIMER;
}

static int is_timer_2(const unit *u)
{
    return u->at.detail == 2;
}

static waveform waveform_of(const unit *u)
{
    unsigned choice = (u->registers[TCCRA] & 3) | (u->registers[TCCRB] >> 1 & 0x0c);
    return is_wide(u) ? wide_waveforms[choice] : narrow_waveforms[choice & 7];
}

static uint32_t compared(const unit *u, unsigned channel)
{
    return is_wide(u) ? pair(u->registers + WIDE_COMPARE + 2 * channel)
                      : u->registers[NARROW_COMPARE + channel];
}

static pace pace_of(const machine *m, const unit *u)
{
    static const uint16_t dividers[2][8] = {
        {0, 1, 8, 64, 256, 1024},
        {0, 1, 8, 32, 64, 128, 256, 1024},
    };
    uint64_t divider = dividers[is_timer_2(u)][u->registers[TCCRB] & CLOCK_CHOICE];
    if (divider && u->registers[ASSR] & AS2)
        return (pace){CRYSTAL_HERTZ, divider * m->avr->frequency};
    return (pace){divider != 0, divider};
}

static uint32_t top_of(const unit *u)
{
    uint16_t top = waveform_of(u).top;
    return top == BY_OCRA ? compared(u, 0) : top == BY_ICR ? pair(u->registers + CAPTURE) : top;
}

static void update(machine *m, unit *u)
{
    uint8_t *r = u->registers;
    waveform w = waveform_of(u);
    course k = {pace_of(m, u), top_of(u), is_wide(u) ? 0xffff : 0xff, {0}, 0, w.shape == TURNING};
    mark(&k, OVERFLOW, w.shape == TURNING ? 0 : w.shape == FAST ? k.top : k.max);
    for (unsigned channel = 0; channel < 3 && u->at.vectors[COMPARE_A + channel]; channel++)
        mark(&k, COMPARE_A + channel, compared(u, channel));
    if (w.top == BY_ICR)
        mark(&k, CAPTURED, k.top);
    else if (r[TIMSK] >> CAPTURED & 1)
        exceed_model(m, u, TIMSK);
    if (!is_timer_2(u) && (r[TCCRB] & CLOCK_CHOICE) >= FROM_PIN)
        exceed_model(m, u, TCCRB);
    uint8_t before = r[TIFR];
    u->flags = r[TIFR] = count_on(m, u, &u->timer.counter, &k, before);
    u->enabled = r[TIMSK];
    if (u->flags != before)
        trigger_adc(m, u->at.detail, u->flags & ~before);
}

/* The high byte of a 16-bit register passes through a latch, and the low byte moves both. */
static uint8_t read_register(machine *m, unit *u, unsigned offset)
{
    if (offset == (is_wide(u) ? WIDE_COUNT : NARROW_COUNT)) {
        refresh(m, u);
        u->timer.latch = (uint8_t)(u->timer.counter.count >> 8);
        return (uint8_t)u->timer.counter.count;
    }
    if (is_wide(u) && offset == CAPTURE)
        u->timer.latch = u->registers[CAPTURE + 1];
    if (is_wide(u) && (offset == WIDE_COUNT + 1 || offset == CAPTURE + 1))
        return u->timer.latch;
    return u->registers[offset];
}

static void write_value(unit *u, unsigned offset, uint8_t value)
{
    counter *c = &u->timer.counter;
    if (is_wide(u) && offset % 2) {
        u->timer.latch = value;
    } else if (offset == (is_wide(u) ? WIDE_COUNT : NARROW_COUNT)) {
        c->count = is_wide(u) ? (uint32_t)u->timer.latch << 8 | value : value;
    } else {
        int was_within = c->count <= top_of(u);
        u->registers[offset] = value;
        if (is_wide(u))
            u->registers[offset + 1] = u->timer.latch;
        /* For PWM a chip holds a new top in OCRA back until the lap ends, so none is missed. */
        if (was_within && waveform_of(u).shape >= FAST && waveform_of(u).top == BY_OCRA)
            c->count = (uint32_t)earlier(c->count, top_of(u));
    }
}

static void write_register(machine *m, unit *u, unsigned offset, uint8_t value)
{
    uint8_t *r = u->registers;
    if (offset == TCCRA && value & OUTPUTS)
        notify_of(m, u, NOT_MODELLED, offset);
    if (offset == TIFR)
        r[TIFR] &= (uint8_t)~ones_written(m, value);
    else if (offset == ASSR) /* its other bits say that a write is still on its way */
        r[ASSR] = value & (AS2 | EXCLK);
    else if (offset == TCCRB && !is_wide(u))
        r[TCCRB] = value & (uint8_t)~NARROW_STROBES;
    else if (offset <= TCCRB || offset == TIMSK)
        r[offset] = value;
    else if (!is_wide(u) || offset >= WIDE_COUNT)
        write_value(u, offset, value);
}

static void acknowledge(unit *u, uint8_t flag)
{
    u->registers[TIFR] &= (uint8_t)~flag;
}

static int runs_in(const unit *u, enum sleep_mode mode)
{
    if (mode == NOISE_REDUCTION)
        return u->registers[ASSR] & AS2;
    if (mode == POWER_SAVE || mode == EXTENDED_STANDBY)
        return is_timer_2(u);
    return mode == AWAKE || mode == IDLE;
}

/* PRR stops only the main clock, and so not a timer that runs from the crystal. */
static int ignores_power_reduction(const unit *u)
{
    return u->registers[ASSR] & AS2;
}

const behaviour classic_timer = {
    .read = read_register,
    .write = write_register,
    .update = update,
    .acknowledge = acknowledge,
    .runs_in = runs_in,
    .ignores_power_reduction = ignores_power_reduction,
};
