/* A program that waits: time is skipped up to the next event, and a wait without end is told of. */
#include <string.h>

#include "firmware.h"

enum { LONGEST_SKIPPED_LOOP = 64, EMPTY_LOOP_CYCLES = 2 };
/* A wait is a tenth of a second of equal reads, which are on average at most so far apart. */
enum { LEAST_POLLS = 100, LONGEST_POLLING_LOOP = 400, WAITS_IN_A_SECOND = 10 };

/* Python hears of each finding once for each register. */
void notify(machine *m, enum finding finding, uint32_t address)
{
    struct firmware *f = m->firmware;
    session *s = f->session;
    if (f->noticed[address] >> finding & 1 ||
        s->notice_count == sizeof s->notices / sizeof *s->notices)
        return;
    f->noticed[address] |= (uint16_t)(1 << finding);
    s->notices[s->notice_count++] = (notice){(uint8_t)finding, (uint16_t)address, m->avr->pc};
    stop_for(m, HAS_NEWS);
}

/* For a register that might change on a chip and will not here. */
void count_poll(machine *m, uint32_t address, uint8_t value, enum finding finding)
{
    poll *p = m->firmware->polls + address;
    uint64_t lasted = m->avr->cycle - p->since;
    m->firmware->anchor.is_valid = 0;
    if (p->pc != m->avr->pc || p->value != value ||
        lasted > (uint64_t)LONGEST_POLLING_LOOP * (p->count + LEAST_POLLS))
        *p = (poll){.since = m->avr->cycle, .pc = m->avr->pc, .value = value};
    else if (++p->count >= LEAST_POLLS && lasted >= m->avr->frequency / WAITS_IN_A_SECOND)
        notify(m, finding, address);
}

static uint64_t next_event(const machine *m)
{
    return earlier(m->firmware->bus.next_event, simavr_next_event(m));
}

/* No further than Python has asked, since input may come meanwhile. */
static uint64_t cycles_until(const machine *m, uint64_t event)
{
    uint64_t end = earlier(event, m->firmware->session->until_cycle);
    return end > m->avr->cycle ? end - m->avr->cycle : 0;
}

static void describe_wait(machine *m, uint32_t polled)
{
    session *s = m->firmware->session;
    s->polled = polled;
    s->beyond_models = 0;
    s->enabled_vectors = 0;
    EACH_UNIT(m, u) {
        if (u->exceeds_at && u->is_clocked)
            s->beyond_models = address_in(u, u->exceeds_at - 1u);
        for (unsigned bit = 0; bit < sizeof u->at.vectors; bit++)
            if (u->enabled >> bit & 1 && u->at.vectors[bit])
                s->enabled_vectors |= (uint64_t)1 << u->at.vectors[bit];
    }
}

static void report_stuck(machine *m, uint32_t polled)
{
    describe_wait(m, polled);
    stop_for(m, STUCK);
}

/* Only whole turns of the loop are skipped, so every cycle count stays as it would have been. */
static void skip_turns(machine *m, uint64_t turn_cycles)
{
    uint64_t cycles = cycles_until(m, next_event(m));
    if (cycles)
        m->avr->cycle += (cycles - 1) / turn_cycles * turn_cycles;
}

void skip_empty_loop(machine *m)
{
    const bus *b = &m->firmware->bus;
    if (!b->held_off && !b->unlocked_for)
        skip_turns(m, EMPTY_LOOP_CYCLES);
}

static int is_back_at(const machine *m, const anchor *a, uint8_t value)
{
    return a->value == value && !memcmp(a->registers, m->avr->data, sizeof a->registers) &&
        !memcmp(a->flags, m->avr->sreg, sizeof a->flags) &&
        !memcmp(a->stack_pointer, m->avr->data + SPL, sizeof a->stack_pointer);
}

/* Interrupts go on, and a handler might still start the unit. After a second that is unlikely. */
static void count_wait_in_vain(machine *m, uint32_t address, uint64_t cycles)
{
    poll *p = m->firmware->polls + address;
    p->cycles_in_vain += cycles;
    if (p->cycles_in_vain >= m->avr->frequency) {
        describe_wait(m, address);
        m->firmware->session->stalled_at = m->avr->cycle;
        notify(m, WAITS_IN_VAIN, address);
    }
}

static void skip_loop(machine *m, const anchor *a, uint32_t address)
{
    uint64_t turn_cycles = m->avr->cycle - a->cycle;
    int is_in_vain = !a->reads_busy_unit && !is_listening(m, a->reads_usart);
    if (is_in_vain && next_event(m) == NEVER) {
        report_stuck(m, address);
        return;
    }
    skip_turns(m, turn_cycles);
    if (is_in_vain)
        count_wait_in_vain(m, address, m->avr->cycle - a->cycle);
}

static void set_anchor(const machine *m, anchor *a, uint8_t value)
{
    const avr_t *avr = m->avr;
    *a = (anchor){.is_valid = 1, .value = value, .pc = avr->pc, .cycle = avr->cycle};
    memcpy(a->registers, avr->data, sizeof a->registers);
    memcpy(a->flags, avr->sreg, sizeof a->flags);
    memcpy(a->stack_pointer, avr->data + SPL, sizeof a->stack_pointer);
}

/*
 * Called for each read of a unit. Any store, event or interrupt makes the anchor invalid. A loop
 * that comes back to it with the same registers will therefore go on so until the next event.
 */
void skip_wait(machine *m, uint32_t address, uint8_t value, const unit *u)
{
    anchor *a = &m->firmware->anchor;
    poll *p = m->firmware->polls + address;
    int is_recent = a->is_valid && m->avr->cycle - a->cycle <= LONGEST_SKIPPED_LOOP;
    if (p->value != value)
        *p = (poll){.value = value};
    if (!is_recent || a->pc == m->avr->pc) {
        if (is_recent && is_back_at(m, a, value))
            skip_loop(m, a, address);
        set_anchor(m, a, value);
    }
    a->reads_usart |= u->model == &usart;
    a->reads_busy_unit |= u->due != NEVER || u->is_armed;
}

/* In all modes but idle, the peripherals that are left to simavr have no clock. */
void sleep_on(machine *m)
{
    const bus *b = &m->firmware->bus;
    uint64_t event = b->sleep_mode == IDLE ? next_event(m) : b->next_event;
    if (event == NEVER && !is_listening(m, 0)) {
        report_stuck(m, 0);
    } else if (m->firmware->stop == TIME_UP) {
        uint64_t cycles = cycles_until(m, event);
        m->avr->cycle += cycles;
        if (b->sleep_mode != IDLE)
            simavr_postpone(m, cycles);
    }
}
