/*
 * Interrupts and sleep. An interrupt is asked for as long as its flag and its enable bit are set.
 * There is one level of priority, and the lowest vector comes first.
 */
#include "firmware.h"

enum { RETI = 0x9518, SLEEP = 0x9588, WDR = 0x95a8 };
enum { ENTRY_CYCLES = 2, WAKING_CYCLES = 4 };

/* On a modelled core a handler runs with the flag I set, and keeps others out until its `reti`. */
static int accepts_interrupts(const machine *m)
{
    return m->avr->sreg[S_I] && !m->firmware->bus.in_handler;
}

static uint64_t requests(machine *m)
{
    const bus *b = &m->firmware->bus;
    return b->pending | (b->simavrs_pending ? simavr_requests(m) : 0);
}

/* An interrupt that is already waiting ends the sleep before any clock stops. */
static void fall_asleep(machine *m)
{
    enum sleep_mode mode = chosen_sleep_mode(m);
    if (mode != AWAKE && !(accepts_interrupts(m) && requests(m)))
        set_sleep_mode(m, mode);
}

uint32_t run_system_instruction(machine *m, instruction next)
{
    avr_t *avr = m->avr;
    uint16_t opcode = running_opcode(m);
    if (opcode == SLEEP || opcode == WDR) {
        (opcode == WDR ? kick_watchdog : fall_asleep)(m);
        avr->cycle++;
        return avr->pc + 2;
    }
    uint8_t was_enabled = avr->sreg[S_I];
    uint32_t target = step(m, next);
    if (opcode == RETI) {
        hold_off_interrupts(&m->firmware->bus);
        m->firmware->bus.in_handler = 0;
        if (m->part.is_modelled)
            avr->sreg[S_I] = was_enabled;
    }
    if (avr->state != cpu_Running)
        fail(m, "stops the simulator", avr->pc);
    return target;
}

/* On a classic chip, entering a handler clears most flags. */
static void acknowledge(machine *m, unsigned vector)
{
    EACH_UNIT(m, u)
        if (u->pending >> vector & 1) {
            for (unsigned bit = 0; u->model->acknowledge && bit < sizeof u->at.vectors; bit++)
                if (u->at.vectors[bit] == vector) {
                    refresh(m, u);
                    u->model->acknowledge(u, (uint8_t)(1 << bit));
                    refresh(m, u);
                }
            return;
        }
    simavr_acknowledge(m, vector);
}

static void enter_handler(machine *m, unsigned vector)
{
    avr_t *avr = m->avr;
    bus *b = &m->firmware->bus;
    m->firmware->anchor.is_valid = 0;
    if (b->sleep_mode != AWAKE) {
        set_sleep_mode(m, AWAKE);
        avr->cycle += WAKING_CYCLES;
    }
    int pushed = _avr_push_addr(avr, avr->pc);
    avr->pc = avr->vector_size * vector;
    if (m->part.is_modelled) {
        avr->cycle += ENTRY_CYCLES;
        b->in_handler = 1;
    } else {
        avr->cycle += (uint64_t)(ENTRY_CYCLES + pushed);
        avr->sreg[S_I] = 0;
        acknowledge(m, vector);
    }
    refresh_due(m);
}

static void attend(machine *m)
{
    bus *b = &m->firmware->bus;
    uint64_t asked = accepts_interrupts(m) && !b->held_off && !b->unlocked_for ? requests(m) : 0;
    if (b->reset_cause) {
        if (m->firmware->stop != WROTE_EEPROM) /* which Python has to hear of first */
            restart(m);
    } else if (asked) {
        enter_handler(m, (unsigned)__builtin_ctzll(asked));
    } else if (b->sleep_mode != AWAKE && !b->held_off && !b->unlocked_for) {
        if (m->avr->sreg[S_I] || b->watchdog_resets)
            sleep_on(m);
        else
            stop_for(m, HALTED);
    }
}

void settle(machine *m)
{
    bus *b = &m->firmware->bus;
    if (b->unlocked_for | b->held_off) {
        b->unlocked_for -= b->unlocked_for > 0;
        b->held_off -= b->held_off > 0;
    }
    if (m->avr->cycle >= simavr_next_event(m))
        simavr_run_events(m);
    if (m->avr->cycle >= b->next_event)
        refresh_due(m);
    if (b->pending | b->simavrs_pending | b->reset_cause | (b->sleep_mode ^ AWAKE))
        attend(m);
}
