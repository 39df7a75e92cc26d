/*
 * The timers of AVRxt, as far as a program keeps time with them: TCA, TCB, TCD, and the RTC with
 * its periodic interrupt. They drive no pins, and take no events.
 */
#include "firmware.h"

enum { CTRLA, CTRLB, ENABLE = 0x01, OVERFLOW = 0, WIDE_MAX = 0xffff, NARROW_MAX = 0xff };

static void follow(machine *m, unit *u, const course *k, unsigned enabled, unsigned flags)
{
    u->flags = u->registers[flags] = count_on(m, u, &u->timer.counter, k, u->registers[flags]);
    u->enabled = u->registers[enabled];
}

static pace divided_by(unsigned divider, int is_enabled)
{
    return (pace){is_enabled != 0, divider};
}

/* Reading the count's low byte latches the high one, and writing the high byte moves both. */
static uint8_t read_with_count(machine *m, unit *u, unsigned offset, unsigned count)
{
    if (offset == count) {
        refresh(m, u);
        set_pair(u->registers + count, u->timer.counter.count);
    }
    return u->registers[offset];
}

static void write_with_count(unit *u, unsigned offset, uint8_t value, unsigned count,
                             unsigned flags)
{
    u->registers[offset] = offset == flags ? u->registers[offset] & ~value : value;
    if (offset == count + 1)
        u->timer.counter.count = pair(u->registers + count);
}

/* TCA. Its `detail` says whether it has a bit to run in standby. */

enum { A_CTRLD = 3, A_CLEAR_ORDERS, A_SET_ORDERS, A_EVCTRL = 9, A_INTCTRL, A_INTFLAGS };
enum { A_CNT = 0x20, A_PER = 0x26, A_CMP = 0x28, A_BUFFERED = 0x10, A_FIRST_COMPARE_FLAG = 4 };
enum { A_SPLIT = 1, A_HIGH_UNDERFLOW = 1, A_RUNS_IN_STANDBY = 0x80, A_OUTPUTS = 0x70 };
enum { A_MODE = 7, A_FREQUENCY = 1, A_TURNS_TOP = 5, A_TURNS_BOTH, A_TURNS_BOTTOM };
enum { A_DOWNWARDS = 1, A_COMMAND = 0x0c, A_RESTART = 0x08, A_RESET = 0x0c };

static pace pace_of_a(const unit *u)
{
    static const uint16_t dividers[] = {1, 2, 4, 8, 16, 64, 256, 1024};
    return divided_by(dividers[u->registers[CTRLA] >> 1 & 7], u->registers[CTRLA] & ENABLE);
}

static void reset_a(machine *m, unit *u)
{
    (void)m;
    set_pair(u->registers + A_PER, WIDE_MAX);
}

/* When it is split, its halves count down. Here they count up, and are shown the other way. */
static void update_split(machine *m, unit *u)
{
    uint8_t *r = u->registers;
    course low = {.pace = pace_of_a(u), .top = r[A_PER], .max = NARROW_MAX}, high = low;
    high.top = r[A_PER + 1];
    mark(&low, OVERFLOW, low.top);
    mark(&high, A_HIGH_UNDERFLOW, high.top);
    for (unsigned channel = 0; channel < 3; channel++)
        mark(&low, A_FIRST_COMPARE_FLAG + channel, (uint8_t)(low.top - r[A_CMP + 2 * channel]));
    u->timer.counter.count &= NARROW_MAX;
    r[A_INTFLAGS] = count_on(m, u, &u->timer.second_counter, &high, r[A_INTFLAGS]);
    follow(m, u, &low, A_INTCTRL, A_INTFLAGS);
}

static void update_a(machine *m, unit *u)
{
    uint8_t *r = u->registers, mode = r[CTRLB] & A_MODE;
    if (r[A_CTRLD] & A_SPLIT) {
        update_split(m, u);
        return;
    }
    course k = {.pace = pace_of_a(u), .max = WIDE_MAX, .turns_at_top = mode >= A_TURNS_TOP};
    k.top = pair(r + (mode == A_FREQUENCY ? A_CMP : A_PER));
    mark(&k, OVERFLOW, mode == A_TURNS_BOTTOM ? 0 : k.top);
    for (unsigned channel = 0; channel < 3; channel++)
        mark(&k, A_FIRST_COMPARE_FLAG + channel, pair(r + A_CMP + 2 * channel));
    follow(m, u, &k, A_INTCTRL, A_INTFLAGS);
    u->timer.second_counter.seen = u->now;
    if (r[A_EVCTRL])
        exceed_model(m, u, A_EVCTRL);
}

static uint8_t read_a(machine *m, unit *u, unsigned offset)
{
    unsigned half = offset - A_CNT;
    if (!(u->registers[A_CTRLD] & A_SPLIT) || half > 1)
        return read_with_count(m, u, offset, A_CNT);
    refresh(m, u);
    const counter *c = half ? &u->timer.second_counter : &u->timer.counter;
    return (uint8_t)(u->registers[A_PER + half] - c->count);
}

static void obey_a(machine *m, unit *u, uint8_t orders)
{
    if ((orders & A_COMMAND) >= A_RESTART)
        u->timer.counter.count = u->timer.second_counter.count = 0;
    if ((orders & A_COMMAND) == A_RESET && !(u->registers[CTRLA] & ENABLE)) {
        for (unsigned offset = 0; offset < u->at.size; offset++)
            u->registers[offset] = 0;
        reset_a(m, u);
    }
}

static void write_a(machine *m, unit *u, unsigned offset, uint8_t value)
{
    uint8_t *r = u->registers;
    int is_split = r[A_CTRLD] & A_SPLIT;
    if ((offset == CTRLB && (value & A_OUTPUTS || (value & A_MODE) == A_TURNS_BOTH)) ||
        (offset == A_SET_ORDERS && !is_split && value & A_DOWNWARDS))
        notify_of(m, u, NOT_MODELLED, offset);
    if (offset == CTRLA) /* a TCB may count at this pace */
        refresh_all(m);
    if (offset == A_SET_ORDERS) {
        obey_a(m, u, value);
    } else if (is_split && offset - A_CNT <= 1) {
        counter *c = offset == A_CNT ? &u->timer.counter : &u->timer.second_counter;
        c->count = (uint8_t)(r[offset - A_CNT + A_PER] - value);
    } else if (offset != A_CLEAR_ORDERS) {
        write_with_count(u, offset, value, A_CNT, A_INTFLAGS);
    }
    if (offset > A_PER + A_BUFFERED && offset % 2) { /* it acts at once, but misses no top */
        set_pair(r + offset - 1 - A_BUFFERED, pair(r + offset - 1));
        u->timer.counter.count = (uint32_t)earlier(u->timer.counter.count, pair(r + A_PER));
    }
    if (offset == CTRLA)
        refresh_all(m);
}

static int a_runs_in(const unit *u, enum sleep_mode mode)
{
    return runs_with_standby_bit(mode, u->at.detail && u->registers[CTRLA] & A_RUNS_IN_STANDBY);
}

const behaviour timer_a = {
    .reset = reset_a, .read = read_a, .write = write_a, .update = update_a, .runs_in = a_runs_in,
};

/* TCB */

enum { B_INTCTRL = 5, B_INTFLAGS, B_STATUS, B_CNT = 0x0a, B_CCMP = 0x0c };
enum { B_MODE = 7, B_PWM = 7, B_OUTPUT = 0x10, B_RUNS_IN_STANDBY = 0x40 };
enum { B_CLOCK_OF_A = 2, B_CLOCK_OF_SECOND_A, B_REACHED = 0, B_OVERFLOW };

static void update_b(machine *m, unit *u)
{
    uint8_t *r = u->registers, mode = r[CTRLB] & B_MODE, clock = r[CTRLA] >> 1 & 7;
    course k = {.pace = divided_by(1u + clock, r[CTRLA] & ENABLE), .max = WIDE_MAX};
    if (clock > B_CLOCK_OF_SECOND_A) {
        k.pace.ticks = 0;
        exceed_model(m, u, CTRLA);
    } else if (clock >= B_CLOCK_OF_A && k.pace.ticks) {
        const unit *a = first_unit(m, TIMER_A) + clock - B_CLOCK_OF_A;
        k.pace = a->at.model == TIMER_A ? pace_of_a(a) : (pace){0};
    }
    if (mode == B_PWM)
        k.max = NARROW_MAX, u->timer.counter.count &= NARROW_MAX;
    k.top = pair(r + B_CCMP) & k.max;
    if (mode && mode != B_PWM) {
        k.top = k.max;
        exceed_model(m, u, CTRLB);
    } else {
        mark(&k, B_REACHED, k.top);
    }
    if (r[B_INTCTRL] >> B_OVERFLOW & 1)
        mark(&k, B_OVERFLOW, WIDE_MAX);
    r[B_STATUS] = r[CTRLA] & ENABLE;
    follow(m, u, &k, B_INTCTRL, B_INTFLAGS);
}

static uint8_t read_b(machine *m, unit *u, unsigned offset)
{
    return read_with_count(m, u, offset, B_CNT);
}

static void write_b(machine *m, unit *u, unsigned offset, uint8_t value)
{
    if (offset == CTRLB && value & B_OUTPUT)
        notify_of(m, u, NOT_MODELLED, offset);
    write_with_count(u, offset, value, B_CNT, B_INTFLAGS);
}

static int b_runs_in(const unit *u, enum sleep_mode mode)
{
    return runs_with_standby_bit(mode, u->registers[CTRLA] & B_RUNS_IN_STANDBY);
}

const behaviour timer_b = {
    .read = read_b, .write = write_b, .update = update_b, .runs_in = b_runs_in,
};

/* TCD with one ramp, from a clock as fast as the core's. megaTinyCore keeps its time so. */

enum { D_CTRLE = 4, D_INTCTRL = 0x0c, D_INTFLAGS, D_STATUS, D_FAULTCTRL = 0x12 };
enum { D_CAPTURE_A = 0x22, D_CAPTURE_B = 0x24, D_CMPBCLR = 0x2e, D_MAX = 0xfff };
enum { D_RESTART = 0x04, D_TAKE_A = 0x08, D_TAKE_B = 0x10, D_READY = 0x03, D_OUTPUTS = 0xf0 };

static void update_d(machine *m, unit *u)
{
    static const uint8_t dividers[] = {1, 4, 32, 32};
    uint8_t *r = u->registers;
    unsigned divider = (unsigned)dividers[r[CTRLA] >> 3 & 3] << (r[CTRLA] >> 1 & 3);
    course k = {.pace = divided_by(divider, r[CTRLA] & ENABLE), .max = D_MAX};
    k.top = pair(r + D_CMPBCLR) & D_MAX;
    mark(&k, OVERFLOW, k.top);
    if (r[CTRLB])
        exceed_model(m, u, CTRLB);
    if (r[D_INTCTRL] >> 1)
        exceed_model(m, u, D_INTCTRL);
    r[D_STATUS] = D_READY;
    follow(m, u, &k, D_INTCTRL, D_INTFLAGS);
}

static void write_d(machine *m, unit *u, unsigned offset, uint8_t value)
{
    uint8_t *r = u->registers;
    if (offset == D_FAULTCTRL && value & D_OUTPUTS)
        notify_of(m, u, NOT_MODELLED, offset);
    if (offset != D_CTRLE)
        r[offset] = offset == D_INTFLAGS ? r[offset] & ~value : value;
    else if (value & (D_TAKE_A | D_TAKE_B))
        set_pair(r + (value & D_TAKE_A ? D_CAPTURE_A : D_CAPTURE_B), u->timer.counter.count);
    else if (value & D_RESTART)
        u->timer.counter.count = 0;
}

const behaviour timer_d = {.write = write_d, .update = update_d};

/* The RTC's counter, which can run in standby, and its periodic interrupt, which always runs. */

enum { R_STATUS = 1, R_INTCTRL, R_INTFLAGS, R_CLKSEL = 7, R_CNT, R_PER = 0x0a, R_CMP = 0x0c };
enum { R_COMPARED = 1, R_RUNS_IN_STANDBY = 0x80, R_SLOW_CLOCK = 1, R_CLOCK_FROM_PIN = 3 };
enum { R_HERTZ = 32768, R_SLOW_HERTZ = 1024 };

/* Both have a power of two in the same bits of their first register. */
static pace pace_of_rtc(machine *m, const unit *u, int is_enabled)
{
    uint8_t clock = first_unit(m, REAL_TIME_COUNTER)->registers[R_CLKSEL];
    uint64_t hertz = clock == R_SLOW_CLOCK ? R_SLOW_HERTZ : R_HERTZ;
    unsigned shift = u->registers[CTRLA] >> 3 & 15;
    return (pace){is_enabled ? hertz : 0, (uint64_t)m->avr->frequency << shift};
}

static void reset_rtc(machine *m, unit *u)
{
    (void)m;
    set_pair(u->registers + R_PER, WIDE_MAX);
}

static void update_rtc(machine *m, unit *u)
{
    uint8_t *r = u->registers;
    course k = {.pace = pace_of_rtc(m, u, r[CTRLA] & ENABLE), .top = pair(r + R_PER), WIDE_MAX};
    mark(&k, OVERFLOW, k.top);
    mark(&k, R_COMPARED, pair(r + R_CMP));
    follow(m, u, &k, R_INTCTRL, R_INTFLAGS);
}

static uint8_t read_rtc(machine *m, unit *u, unsigned offset)
{
    return read_with_count(m, u, offset, R_CNT);
}

/* A write takes effect at once, so the status never shows one as under way. */
static void write_rtc(machine *m, unit *u, unsigned offset, uint8_t value)
{
    if (offset == R_CLKSEL && value == R_CLOCK_FROM_PIN)
        notify_of(m, u, NOT_MODELLED, offset);
    if (offset == R_CLKSEL)
        refresh_all(m);
    if (offset != R_STATUS)
        write_with_count(u, offset, value, R_CNT, R_INTFLAGS);
    if (offset == R_CLKSEL)
        refresh_all(m);
}

static int rtc_runs_in(const unit *u, enum sleep_mode mode)
{
    return runs_with_standby_bit(mode, u->registers[CTRLA] & R_RUNS_IN_STANDBY);
}

const behaviour real_time_counter = {
    .reset = reset_rtc,
    .read = read_rtc,
    .write = write_rtc,
    .update = update_rtc,
    .runs_in = rtc_runs_in,
};

/* Its period is twice that power of two. The prescaler runs freely, so the first may be short. */
static void update_periodic(machine *m, unit *u)
{
    uint8_t control = u->registers[CTRLA];
    course k = {.pace = pace_of_rtc(m, u, control & ENABLE && control >> 3)};
    k.pace.cycles *= 2;
    mark(&k, OVERFLOW, 0);
    follow(m, u, &k, R_INTCTRL, R_INTFLAGS);
}

static void write_periodic(machine *m, unit *u, unsigned offset, uint8_t value)
{
    (void)m;
    if (offset != R_STATUS)
        write_with_count(u, offset, value, R_CNT, R_INTFLAGS);
}

const behaviour periodic_timer = {
    .write = write_periodic, .update = update_periodic, .runs_in = runs_always,
};
