/* The watchdogs of both families. Each has an oscillator of its own, which no sleep mode stops. */
#include "firmware.h"

enum { WDIF = 0x80, WDIE = 0x40, WDP3 = 0x20, WDCE = 0x10, WDE = 0x08, WDP = 0x07 };
enum { CLASSIC_HERTZ = 128000, CLASSIC_LEAST_TICKS = 2048, LONGEST_CHOICE = 9, OPEN_CYCLES = 4 };
enum { CTRLA, STATUS, LOCK = 0x80, HERTZ = 1024, LEAST_TICKS = 8 };

static uint64_t classic_period(const machine *m, uint8_t control)
{
    uint64_t choice = earlier((control & WDP) | (control & WDP3 ? 8 : 0), LONGEST_CHOICE);
    return ((uint64_t)CLASSIC_LEAST_TICKS << choice) * m->avr->frequency / CLASSIC_HERTZ;
}

/* While WDRF is set, so is WDE: after its reset the watchdog runs on, with its shortest time. */
static uint8_t forced(machine *m)
{
    return *reset_flags(m) & WATCHDOG_FLAG ? WDE : 0;
}

static void reset_classic(machine *m, unit *u)
{
    u->registers[0] = forced(m);
}

/* With WDE and WDIE, a time-out sets the flag, and resets the chip if that is still set. */
static void update_classic(machine *m, unit *u)
{
    uint8_t *control = u->registers;
    uint64_t period = classic_period(m, *control), passed = u->now - u->watchdog.kicked_at;
    if (!(*control & (WDE | WDIE))) {
        u->watchdog.kicked_at = u->now;
    } else if (passed >= period) {
        u->watchdog.kicked_at = u->now - passed % period;
        if (*control & WDE && (*control & (WDIE | WDIF)) != WDIE)
            ask_for_reset(m, WATCHDOG_FLAG);
        *control |= WDIF;
    }
    if (*control & WDE || (*control & (WDIE | WDIF)) == WDIE)
        expect(m, u, u->watchdog.kicked_at + period);
    if (u->now >= u->watchdog.open_until)
        *control &= (uint8_t)~WDCE;
    else
        expect(m, u, u->watchdog.open_until);
    m->firmware->bus.watchdog_resets = *control & WDE;
    u->flags = !!(*control & WDIF);
    u->enabled = !!(*control & WDIE);
}

/* Only within four cycles of setting WDCE and WDE can WDE be cleared or the time be changed. */
static void write_classic(machine *m, unit *u, unsigned offset, uint8_t value)
{
    uint8_t old = u->registers[offset], guarded = WDE | WDP3 | WDP;
    uint8_t control = (value & WDIE) | (old & ~value & WDIF) | forced(m);
    if ((value & (WDCE | WDE)) == (WDCE | WDE)) {
        control |= (old & guarded) | WDCE | WDE;
        u->watchdog.open_until = u->now + OPEN_CYCLES + 1;
    } else if (old & WDCE) {
        control |= value & guarded;
        u->watchdog.open_until = 0;
    } else {
        control |= (old & guarded) | (value & WDE);
        if ((control ^ (value | forced(m))) & guarded)
            notify_of(m, u, NOT_UNLOCKED, offset);
    }
    u->registers[offset] = control;
}

static void acknowledge_classic(unit *u, uint8_t flag)
{
    (void)flag;
    u->registers[0] &= (uint8_t)~(u->registers[0] & WDE ? WDIF | WDIE : WDIF);
}

const behaviour classic_watchdog = {
    .reset = reset_classic,
    .write = write_classic,
    .update = update_classic,
    .acknowledge = acknowledge_classic,
    .runs_in = runs_always,
};

static uint64_t cycles_of(const machine *m, unsigned choice)
{
    return choice ? ((uint64_t)LEAST_TICKS << (choice - 1)) * m->avr->frequency / HERTZ : 0;
}

/* In window mode a kick must not come too early either. The first kick begins that mode. */
static uint64_t closed_cycles(const machine *m, const unit *u)
{
    return u->watchdog.has_window ? cycles_of(m, u->registers[CTRLA] >> 4) : 0;
}

static void update(machine *m, unit *u)
{
    uint64_t open_cycles = cycles_of(m, u->registers[CTRLA] & 0x0f);
    uint64_t end = u->watchdog.kicked_at + closed_cycles(m, u) + open_cycles;
    m->firmware->bus.watchdog_resets = open_cycles != 0;
    if (open_cycles && u->now >= end)
        ask_for_reset(m, WATCHDOG_FLAG);
    else if (open_cycles)
        expect(m, u, end);
}

static void write_register(machine *m, unit *u, unsigned offset, uint8_t value)
{
    if (!is_unlocked(m, FOR_REGISTERS) || (offset == CTRLA && u->registers[STATUS] & LOCK)) {
        notify_of(m, u, NOT_UNLOCKED, offset);
    } else if (offset == STATUS) {
        u->registers[STATUS] |= value & LOCK;
    } else {
        if (!m->firmware->bus.watchdog_resets)
            u->watchdog.kicked_at = u->now;
        u->registers[CTRLA] = value;
        u->watchdog.has_window = 0;
    }
}

const behaviour watchdog = {.write = write_register, .update = update, .runs_in = runs_always};

void kick_watchdog(machine *m)
{
    unit *u = first_unit(m, m->part.is_modelled ? WATCHDOG : CLASSIC_WATCHDOG);
    if (!u)
        return;
    refresh(m, u);
    if (u->at.model == WATCHDOG && m->firmware->bus.watchdog_resets) {
        if (u->now - u->watchdog.kicked_at < closed_cycles(m, u))
            ask_for_reset(m, WATCHDOG_FLAG);
        u->watchdog.has_window = 1;
    }
    u->watchdog.kicked_at = u->now;
    refresh(m, u);
}
