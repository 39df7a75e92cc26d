/*
 * Joins the units to a core of simavr's. On a classic chip they take the place of its timers,
 * UARTs, watchdog, EEPROM and ADC. It keeps the pins with their interrupts, SPI, TWI and the rest.
 */
#include "firmware.h"

/* On a modelled core, simavr still finds the ports at PORTS. */
static uint32_t address_on_chip(const machine *m, avr_io_addr_t address)
{
    return m->part.is_modelled ? address - PORTS : address;
}

static uint8_t on_read(avr_t *avr, avr_io_addr_t address, void *m)
{
    (void)avr;
    return bus_read(m, address_on_chip(m, address));
}

static void on_write(avr_t *avr, avr_io_addr_t address, uint8_t value, void *m)
{
    (void)avr;
    bus_write(m, address_on_chip(m, address), value);
}

void hook_registers(machine *m)
{
    struct firmware *f = m->firmware;
    uint64_t count = m->part.is_modelled ? PORT_COUNT : earlier(m->part.ram_start - PORTS, HOOKS);
    for (unsigned i = 0; i < count; i++) {
        uint32_t address = address_on_chip(m, (avr_io_addr_t)(PORTS + i));
        if (m->part.is_modelled ? is_core_port(m, address) : address >= RAMPZ && address <= SREG)
            continue;
        f->simavrs[i].read = m->avr->io[i].r.c, f->simavrs[i].reader = m->avr->io[i].r.param;
        f->simavrs[i].write = m->avr->io[i].w.c, f->simavrs[i].writer = m->avr->io[i].w.param;
        m->avr->io[i].r.c = on_read, m->avr->io[i].r.param = m;
        m->avr->io[i].w.c = on_write, m->avr->io[i].w.param = m;
    }
}

uint8_t simavr_read(machine *m, uint32_t address)
{
    avr_io_read_t read = m->firmware->simavrs[address - PORTS].read;
    void *reader = m->firmware->simavrs[address - PORTS].reader;
    return read ? read(m->avr, (avr_io_addr_t)address, reader) : m->avr->data[address];
}

static void look_for_requests(machine *m)
{
    m->firmware->bus.simavrs_pending |= avr_has_pending_interrupts(m->avr) != 0;
}

void simavr_write(machine *m, uint32_t address, uint8_t value)
{
    avr_io_write_t write = m->firmware->simavrs[address - PORTS].write;
    if (write)
        write(m->avr, (avr_io_addr_t)address, value, m->firmware->simavrs[address - PORTS].writer);
    else
        m->avr->data[address] = value;
    look_for_requests(m);
}

void list_vectors(machine *m)
{
    struct firmware *f = m->firmware;
    for (unsigned i = 0; i < MOST_VECTORS; i++) {
#ifdef MAX_VECTOR_COUNT /* versions after 1.7 */
        avr_int_vector_t *vector = m->avr->interrupts.vectors[i];
#else
        avr_int_vector_t *vector = m->avr->interrupts.vector[i];
#endif
        unsigned owner = vector ? f->owners[vector->enable.reg].unit : 0;
        if (vector && (!owner || f->peripherals[owner - 1].model == SIMAVRS_OWN))
            f->simavrs_vectors[f->vector_count++] = vector;
    }
}

/* A bit for each vector that simavr's remaining peripherals ask for. */
uint64_t simavr_requests(machine *m)
{
    struct firmware *f = m->firmware;
    uint64_t requests = 0;
    f->bus.simavrs_pending = 0;
    for (int i = 0; i < f->vector_count; i++) {
        const avr_int_vector_t *vector = f->simavrs_vectors[i];
        if (vector->pending) {
            f->bus.simavrs_pending = 1;
            requests |= (uint64_t)avr_regbit_get(m->avr, vector->enable) << vector->vector;
        }
    }
    return requests;
}

void simavr_acknowledge(machine *m, unsigned number)
{
    for (int i = 0; i < m->firmware->vector_count; i++)
        if (m->firmware->simavrs_vectors[i]->vector == number)
            avr_clear_interrupt(m->avr, m->firmware->simavrs_vectors[i]);
}

void simavr_run_events(machine *m)
{
    avr_cycle_timer_process(m->avr);
    look_for_requests(m);
}

uint64_t simavr_next_event(const machine *m)
{
    return m->avr->cycle_timers.timer ? m->avr->cycle_timers.timer->when : NEVER;
}

void simavr_postpone(machine *m, uint64_t cycles)
{
    for (avr_cycle_timer_slot_p slot = m->avr->cycle_timers.timer; slot; slot = slot->next)
        slot->when += cycles;
}
