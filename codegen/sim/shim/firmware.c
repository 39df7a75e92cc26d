/* Runs a whole program from reset, and watches it for crashes and for its stack's depth. */
#include <stdlib.h>
#include <string.h>

#include "firmware.h"

#define LOOP_FOR_EVER 0xcfff /* rjmp .-2 */

void firmware_attach(machine *m, session *s, const peripheral *units, int count)
{
    struct firmware *f = m->firmware = calloc(1, sizeof *f);
    if (!f || count > MOST_UNITS)
        abort();
    f->session = s;
    f->unit_count = count;
    memcpy(f->peripherals, units, (size_t)count * sizeof *units);
    m->avr->frequency = s->frequency;
    s->free_ram = (int32_t)(m->ram_end - s->variables_end);
    bus_attach(m);
    bus_reset(m, POWER_ON_FLAG);
}

static void check(machine *m, instruction next)
{
    const avr_t *avr = m->avr;
    uint32_t far_address = pair(avr->data + 30) | (uint32_t)avr->data[RAMPZ] << 16;
    if (next.kind == INVALID)
        fail(m, "runs an invalid opcode", pair(avr->flash + avr->pc));
    else if (next.kind == FAR_FLASH_READ && far_address >= m->part.flash_bytes)
        fail(m, "reads outside flash", far_address);
    else if (next.kind == LOAD || next.kind == STORE) {
        uint32_t address = address_of(m, next);
        if (address >= m->ram_end && !m->part.is_modelled) /* data_space.c checks those */
            fail(m, next.kind == LOAD ? "reads outside RAM" : "writes outside RAM", address);
    }
}

static void check_target(machine *m, uint32_t target)
{
    const session *s = m->firmware->session;
    if (target == 0)
        fail(m, "jumps to the reset vector, as a call through a null pointer does", 0);
    else if (target >= s->code_end)
        fail(m, "jumps outside the program", target);
    else if (target == s->abort_entry)
        fail(m, "calls abort", target);
    else if (target == s->unhandled_interrupt_entry)
        fail(m, "takes an interrupt that has no handler", m->avr->pc);
}

/*
 * A stack pointer that was loaded from memory and lies among the variables is a task's own, as
 * under an RTOS. The size of that stack is not known, so it goes unwatched.
 */
static void follow_stack_pointer(struct firmware *f, instruction done)
{
    if (done.kind == PORT_WRITE && (done.offset == SPL || done.offset == SPH)) {
        f->is_loaded_sp = (f->half_written && f->is_loaded_sp) || f->since_load < 2;
        f->half_written ^= 1;
        f->on_other_stack |= f->is_loaded_sp;
    }
    if (done.kind == LOAD)
        f->since_load = 0;
    else if (done.kind == PORT_READ && (done.offset == SPL || done.offset == SPH))
        f->since_load = 2; /* a frame is being made from it */
    else if (f->since_load < 2)
        f->since_load++;
}

static void watch_stack(machine *m)
{
    struct firmware *f = m->firmware;
    session *s = f->session;
    const uint8_t *data = m->avr->data;
    if (f->half_written)
        return;
    uint32_t sp = pair(data + SPL), heap_end = s->heap_pointer ? pair(data + s->heap_pointer) : 0;
    int32_t room = (int32_t)(sp + 1 - (heap_end > s->variables_end ? heap_end : s->variables_end));
    if (sp >= m->ram_end)
        fail(m, "moves its stack pointer out of RAM", sp);
    if (room >= 0)
        f->on_other_stack = 0;
    if (!f->on_other_stack && room < s->free_ram)
        s->free_ram = room;
    if (s->free_ram < 0)
        fail(m, heap_end ? "has its stack meet its heap" : "has its stack meet its variables", sp);
}

/* Whether a loop with this instruction may do more than wait. */
static int leaves_a_trace(instruction done)
{
    const unsigned kinds = 1 << SYSTEM | 1 << STORE | 1 << PUSH | 1 << PORT_BIT | 1 << CALL;
    return kinds >> done.kind & 1 || (done.kind == PORT_WRITE && done.offset != SREG);
}

static uint32_t execute(machine *m, instruction next)
{
    uint8_t was_enabled = m->avr->sreg[S_I];
    uint32_t target = next.kind == SYSTEM ? run_system_instruction(m, next)
        : m->part.is_modelled             ? modelled_step(m, next)
                                          : step(m, next);
    if (m->avr->sreg[S_I] > was_enabled)
        hold_off_interrupts(&m->firmware->bus);
    return target;
}

static void run_instruction(machine *m)
{
    avr_t *avr = m->avr;
    uint16_t opcode = running_opcode(m);
    instruction next = m->decoded[opcode];
    if (opcode == LOOP_FOR_EVER) {
        if (!avr->sreg[S_I] && !m->firmware->bus.watchdog_resets) {
            m->firmware->stop = HALTED;
            return;
        }
        skip_empty_loop(m);
    }
    if (next.kind > SLOW)
        check(m, next);
    if (m->fault)
        return;
    uint32_t target = execute(m, next);
    if (next.kind == BRANCH || next.kind == CALL) /* rjmp and rcall wrap around a small flash */
        target &= m->part.flash_bytes <= 0x2000 ? m->part.flash_bytes - 1 : UINT32_MAX;
    follow_stack_pointer(m->firmware, next);
    if (m->firmware->anchor.is_valid && leaves_a_trace(next))
        m->firmware->anchor.is_valid = 0;
    if (next.kind >= PUSH) /* not after a store, which may be half of the heap's new end */
        watch_stack(m);
    check_target(m, target);
    if (!m->fault)
        avr->pc = target;
}

/* Runs until something happens that Python wants to hear of. */
enum stop firmware_run(machine *m)
{
    avr_t *avr = m->avr;
    struct firmware *f = m->firmware;
    session *s = f->session;
    f->stop = TIME_UP;
    s->sent_count = s->notice_count = 0;
    if (f->bus.serial) /* there may be more input */
        refresh(m, f->bus.serial);
    if (m->part.is_modelled)
        nvm_write_next_cell(m);
    while (f->stop == TIME_UP && !m->fault && avr->cycle < s->until_cycle) {
        if (f->bus.sleep_mode == AWAKE && !f->bus.reset_cause)
            run_instruction(m);
        if (!m->fault)
            settle(m);
    }
    if (m->fault || f->stop == HALTED)
        usart_finish(m);
    s->cycles = avr->cycle;
    s->pc = avr->pc;
    s->sleep_mode = f->bus.sleep_mode;
    s->fault = m->fault;
    s->fault_address = m->fault_address;
    return m->fault ? CRASHED : f->stop;
}

/* The flags of earlier resets stay until the program clears them. */
void restart(machine *m)
{
    struct firmware *f = m->firmware;
    uint8_t flags = *reset_flags(m) | f->bus.reset_cause;
    uint64_t now = m->avr->cycle;
    if (f->bus.serial)
        usart_cut(m, f->bus.serial);
    avr_reset(m->avr);
    m->avr->cycle = now; /* some versions of simavr count from 0 again */
    bus_reset(m, flags);
    f->half_written = f->on_other_stack = 0;
    f->stop = RESTARTED;
}
