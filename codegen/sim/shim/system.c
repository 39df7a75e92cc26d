/* The registers that choose a sleep mode, switch units off, and tell or cause a reset. */
#include "firmware.h"

enum { SLEEP_ENABLE = 0x01, RESET_FLAGS = 0, XMEGA_RESET_FLAGS = 0x78 };
enum { CLOCKS_STABLE = 0xfe };

const behaviour plain_memory = {0};

/* AWAKE, if `sleep` is to do nothing. A chip without this model always sleeps in the idle mode. */
enum sleep_mode chosen_sleep_mode(machine *m)
{
    static const enum sleep_mode avrxt_modes[] = {IDLE, STANDBY, POWER_DOWN, POWER_DOWN};
    const unit *u = first_unit(m, m->part.is_modelled ? SLEEP_CONTROL : CLASSIC_SLEEP);
    if (!u)
        return IDLE;
    if (!(u->registers[0] & SLEEP_ENABLE))
        return AWAKE;
    unsigned mode = u->registers[0] >> 1 & 7;
    if (m->part.is_modelled)
        return avrxt_modes[mode & 3];
    return mode > POWER_SAVE && mode < STANDBY ? POWER_DOWN : mode; /* those two are reserved */
}

static void write_power_reduction(machine *m, unit *u, unsigned offset, uint8_t value)
{
    u->registers[offset] = value;
    set_sleep_mode(m, AWAKE);
}

const behaviour power_reduction = {.write = write_power_reduction};

uint8_t *reset_flags(machine *m)
{
    unit *u = first_unit(m, m->part.is_modelled ? RESET_CONTROL : CLASSIC_RESET);
    return u ? u->registers + RESET_FLAGS : m->firmware->bus.memory + XMEGA_RESET_FLAGS;
}

/* Here a 0 clears a flag, and on AVRxt a 1 does. */
static void write_classic_reset(machine *m, unit *u, unsigned offset, uint8_t value)
{
    (void)m;
    u->registers[offset] &= value;
}

const behaviour classic_reset = {.write = write_classic_reset};

static void write_reset(machine *m, unit *u, unsigned offset, uint8_t value)
{
    if (offset == RESET_FLAGS)
        u->registers[offset] &= (uint8_t)~value;
    else if (!is_unlocked(m, FOR_REGISTERS))
        notify_of(m, u, NOT_UNLOCKED, offset);
    else if (value & 1)
        ask_for_reset(m, SOFTWARE_RESET_FLAG);
}

const behaviour reset_controller = {.write = write_reset};

static uint8_t read_clock_status(machine *m, unit *u, unsigned offset)
{
    (void)m, (void)u, (void)offset;
    return CLOCKS_STABLE;
}

const behaviour clock_status = {.read = read_clock_status};

static uint8_t read_interrupt_status(machine *m, unit *u, unsigned offset)
{
    (void)u, (void)offset;
    return m->firmware->bus.in_handler;
}

const behaviour interrupt_status = {.read = read_interrupt_status};
