/* Runs a whole program from reset, with simavr's timers, its first UART and its EEPROM. */
#include <stdlib.h>
#include <string.h>

#include <avr_eeprom.h>
#include <avr_uart.h>

#include "shim.h"

#define LOOP_FOR_EVER 0xcfff /* rjmp .-2 */

enum stop { TIME_UP, HALTED, CRASHED, SENT_BYTE, WROTE_EEPROM };

/* firmware.py mirrors this. */
typedef struct {
    uint64_t until_cycle, cycles;
    const uint8_t *input;
    uint32_t input_bytes, input_used;
    uint32_t value, address; /* of the byte just sent or written */
    uint32_t pc, lowest_sp;
} session;

struct firmware {
    avr_eeprom_t *eeprom;
    avr_uart_t *uart;
    session *now;
    enum stop stop;
    uint8_t half_written;
};

static avr_io_t *first_peripheral(avr_t *avr, const char *kind)
{
    avr_io_t *found = NULL;
    for (avr_io_t *io = avr->io_port; io; io = io->next) /* the list starts with the last */
        if (strcmp(io->kind, kind) == 0)
            found = io;
    return found;
}

static void on_output(avr_irq_t *irq, uint32_t value, void *owner)
{
    struct firmware *f = owner;
    (void)irq;
    f->now->value = value & 0xff;
    f->stop = SENT_BYTE;
}

/* simavr's own handler has just run, and has completed any write at once. */
static void on_eeprom_control(avr_t *avr, avr_io_addr_t address, uint8_t value, void *owner)
{
    struct firmware *f = owner;
    const avr_eeprom_t *e = f->eeprom;
    (void)address;
    if (value >> e->eepe.bit & 1) {
        f->now->address = avr->data[e->r_eearl] | (e->r_eearh ? avr->data[e->r_eearh] << 8 : 0);
        f->stop = WROTE_EEPROM;
    }
}

/* Returns the EEPROM's contents. */
uint8_t *firmware_attach(machine *m, uint32_t frequency, uint32_t *eeprom_bytes)
{
    struct firmware *f = m->firmware = calloc(1, sizeof *f);
    if (!f)
        abort();
    m->avr->frequency = frequency;
    f->eeprom = (avr_eeprom_t *)first_peripheral(m->avr, "eeprom");
    avr_register_io_write(m->avr, f->eeprom->r_eecr, on_eeprom_control, f);
    f->uart = (avr_uart_t *)first_peripheral(m->avr, "uart");
    if (f->uart) {
        f->uart->flags = 0; /* neither echo to the console nor sleep while polling */
        avr_irq_register_notify(f->uart->io.irq + UART_IRQ_OUTPUT, on_output, f);
    }
    *eeprom_bytes = f->eeprom->size;
    return f->eeprom->eeprom;
}

/* One byte at a time, once the receiver is on and has taken the last. simavr paces them. */
static void feed_uart(avr_t *avr, avr_uart_t *uart, session *s)
{
    if (avr_regbit_get(avr, uart->rxen) && uart->input.read == uart->input.write)
        avr_raise_irq(uart->io.irq + UART_IRQ_INPUT, s->input[s->input_used++]);
}

static uint32_t run_instruction(machine *m)
{
    avr_t *avr = m->avr;
    struct firmware *f = m->firmware;
    uint16_t opcode = avr->pc < m->part.flash_bytes ? pair(avr->flash + avr->pc) : 0xffff;
    instruction next = m->decoded[opcode];
    uint32_t far_address = pair(avr->data + 30) | (uint32_t)avr->data[RAMPZ] << 16;
    if (next.kind == INVALID || (next.kind == FAR_FLASH_READ && far_address >= m->part.flash_bytes))
        f->stop = CRASHED;
    else if (opcode == LOOP_FOR_EVER && !avr->sreg[S_I])
        f->stop = HALTED;
    if (f->stop != TIME_UP)
        return avr->pc;

    uint32_t target = step(m, next);
    if (next.kind == PORT_WRITE && (next.offset == SPL || next.offset == SPH))
        f->half_written ^= 1;
    if (!f->half_written && pair(avr->data + SPL) < f->now->lowest_sp)
        f->now->lowest_sp = pair(avr->data + SPL);
    return target;
}

/* Runs until something happens that Python wants to hear of. */
int firmware_run(machine *m, session *s)
{
    avr_t *avr = m->avr;
    struct firmware *f = m->firmware;
    f->now = s;
    f->stop = TIME_UP;
    while (f->stop == TIME_UP && avr->cycle < s->until_cycle) {
        if (s->input_used < s->input_bytes && f->uart)
            feed_uart(avr, f->uart, s);
        uint32_t target = avr->state == cpu_Running ? run_instruction(m) : avr->pc;
        avr_cycle_count_t until_next_timer = avr_cycle_timer_process(avr);
        avr->pc = target;
        if (avr->state == cpu_Sleeping && avr->sreg[S_I])
            avr->cycle += 1 + until_next_timer;
        else if (avr->state != cpu_Running)
            f->stop = avr->state == cpu_Sleeping ? HALTED : CRASHED;
        if (avr->interrupt_state)
            avr_service_interrupts(avr);
    }
    s->cycles = avr->cycle;
    s->pc = avr->pc;
    return f->stop;
}
