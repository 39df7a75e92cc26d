/*
 * Joins the units to a core of simavr's. On a classic chip they take the place of its timers,
 * UARTs, watchdog, EEPROM and ADC. It keeps the pins with their interrupts, SPI, TWI and the rest.
 */
#include "firmware.h"

enum { PORT_COUNT = 0x40 };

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
    uint64_t count = m->part.is_modelled ? PORT_COUNT : earlier(m->part.ram_start - PORTS, MAX_IOs);
    for (unsigned i = 0; i < count; i++) {
        uint32_t address = address_on_chip(m, (avr_io_addr_t)(PORTS + i));
        if (!f->owners[address].unit && f->session->roles[address] == SETTING)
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

void simavr_write(machine *m, uint32_t address, uint8_t value)
{
    avr_io_write_t write = m->firmware->simavrs[address - PORTS].write;
    if (write)
        write(m->avr, (avr_io_addr_t)address, value, m->firmware->simavrs[address - PORTS].writer);
    else
        m->avr->data[address] = value;
}

static int is_replaced(const machine *m, const avr_int_vector_t *v)
{
    const struct firmware *f = m->firmware;
    unsigned number = f->owners[v->enable.reg].unit;
    return number && f->peripherals[number - 1].model != SIMAVRS_OWN;
}

/* A bit for each vector that simavr's remaining peripherals ask for. */
uint64_t simavr_requests(machine *m)
{
    uint64_t requests = 0;
    m->firmware->bus.simavrs_pending = 0;
    for (int i = 0; i < m->avr->interrupts.vector_count; i++) {
        const avr_int_vector_t *v = m->avr->interrupts.vector[i];
        if (v->pending && !is_replaced(m, v)) {
            m->firmware->bus.simavrs_pending = 1;
            requests |= (uint64_t)avr_regbit_get(m->avr, v->enable) << v->vector;
        }
    }
    return requests;
}

void simavr_acknowledge(machine *m, unsigned vector)
{
    for (int i = 0; i < m->avr->interrupts.vector_count; i++)
        if (m->avr->interrupts.vector[i]->vector == vector)
            avr_clear_interrupt(m->avr, m->avr->interrupts.vector[i]);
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

/* Its queue of interrupts only tells that one has come, since they are taken in interrupts.c. */
void simavr_settle(machine *m)
{
    avr_t *avr = m->avr;
    if (avr->cycle >= simavr_next_event(m))
        avr_cycle_timer_process(avr);
    if (avr->interrupts.pending.read != avr->interrupts.pending.write) {
        avr->interrupts.pending.read = avr->interrupts.pending.write;
        m->firmware->bus.simavrs_pending = 1;
    }
}
