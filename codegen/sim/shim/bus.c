/*
 * A whole program on a modelled core: its data space outside RAM, its interrupts and its sleep.
 * Interrupts have one level, and the lowest vector comes first.
 */
#include <stdio.h>
#include <string.h>

#include "firmware.h"

enum { CCP = 0x34, PORT_COUNT = 0x40, RESET_FLAGS = 0x40, SOFTWARE_RESET, SLEEP_CONTROL = 0x50 };
enum { CORE_END = 0x80, PINS_START = 0x400, PINS_END = 0x600 }; /* which may act as plain memory */
enum { RETI = 0x9518, VECTOR_BYTES = 4, ENTRY_CYCLES = 2, UNLOCKED_INSTRUCTIONS = 4 };
enum { POWER_ON_FLAG = 0x01, SOFTWARE_RESET_FLAG = 0x10, CLOCKS_STABLE = 0xfe };

static const uint8_t register_bytes[] = {
    [USART] = 0x10, [TIMER_A] = 0x40, [TIMER_B] = 0x10, [PERIODIC_TIMER] = 0x20,
    [CLOCK] = 1, [PAGED_NVM] = 0x10, [BYTE_NVM] = 0x10, [XMEGA_NVM] = 0x20,
};

static int is_timer(const unit *u)
{
    return u->at.model >= TIMER_A && u->at.model <= PERIODIC_TIMER;
}

void bus_reset(machine *m)
{
    struct firmware *f = m->firmware;
    memset(&f->bus, 0, sizeof f->bus);
    f->bus.registers[RESET_FLAGS] = f->stop == RESTARTED ? SOFTWARE_RESET_FLAG : POWER_ON_FLAG;
    for (int i = 0; i < f->unit_count; i++) {
        unit *u = f->bus.units + i;
        *u = (unit){f->peripherals[i], f->bus.registers + f->peripherals[i].base, .due = NEVER};
        if (is_timer(u))
            timer_reset(u);
    }
    nvm_reset(m);
}

static unit *unit_at(machine *m, uint32_t address)
{
    for (int i = 0; i < m->firmware->unit_count; i++) {
        unit *u = m->firmware->bus.units + i;
        if (address - u->at.base < register_bytes[u->at.model])
            return u;
    }
    if (address >= CORE_END && (address < PINS_START || address >= PINS_END))
        m->firmware->session->unmodelled[address / 16] = 1;
    return NULL;
}

static uint8_t bus_read(machine *m, uint32_t address)
{
    if (address - eeprom_start(m) < m->part.eeprom_bytes)
        return eeprom_read(m, address - eeprom_start(m));
    if (in_mapped_flash(m, address))
        return m->avr->cycle++, mapped_byte(m, address, nvm_flash_section(m));
    if (address >= REGISTER_SPACE)
        return fail(m, "reads outside RAM", address), 0;
    if (address + PORTS == SREG) {
        READ_SREG_INTO(m->avr, m->avr->data[SREG]);
    }
    if (address < PORT_COUNT)
        return m->avr->data[PORTS + address];
    unit *u = unit_at(m, address);
    if (!u)
        return m->firmware->bus.registers[address];
    if (u->at.model == CLOCK)
        return CLOCKS_STABLE;
    return (u->at.model == USART ? usart_read : is_timer(u) ? timer_read : nvm_read)(
        m, u, address - u->at.base);
}

static void unlock(bus *b, uint8_t key)
{
    b->key = key;
    b->unlocked_for = 1 + UNLOCKED_INSTRUCTIONS; /* with the one that writes the key */
}

static void write_port(machine *m, uint32_t port, uint8_t value)
{
    m->avr->data[PORTS + port] = value;
    if (PORTS + port == SREG) {
        SET_SREG_FROM(m->avr, value);
    } else if (port == CCP) {
        unlock(&m->firmware->bus, value);
    }
}

static void bus_write(machine *m, uint32_t address, uint8_t value)
{
    unit *u;
    if (address - eeprom_start(m) < m->part.eeprom_bytes)
        eeprom_store(m, address - eeprom_start(m), value);
    else if (address >= REGISTER_SPACE)
        fail(m, "writes outside RAM", address);
    else if (address < PORT_COUNT)
        write_port(m, address, value);
    else if (address == SOFTWARE_RESET)
        m->firmware->awaits_reset = value & 1 && is_unlocked(m, FOR_REGISTERS);
    else if (address == RESET_FLAGS)
        m->firmware->bus.registers[address] &= (uint8_t)~value;
    else if (!(u = unit_at(m, address)))
        m->firmware->bus.registers[address] = value;
    else if (u->at.model != CLOCK)
        (u->at.model == USART ? usart_write : is_timer(u) ? timer_write : nvm_write)(
            m, u, address - u->at.base, value);
}

/* simavr would find the registers at the lowest addresses, so this load or store is done here. */
static uint32_t transfer(machine *m, instruction next, uint32_t address)
{
    avr_t *avr = m->avr;
    uint8_t *operand = avr->data + (pair(avr->flash + avr->pc) >> 4 & 31);
    uint16_t moved = (uint16_t)(pair(avr->data + next.pointer) + next.step);
    if (next.kind == LOAD)
        *operand = bus_read(m, address);
    else
        bus_write(m, address, *operand);
    if (next.step)
        avr->data[next.pointer] = (uint8_t)moved, avr->data[next.pointer + 1] = moved >> 8;
    avr->cycle += (uint64_t)(2 + next.extra_cycles);
    m->firmware->bus.next_event = 0; /* it may have raised or ended an interrupt */
    return avr->pc + 2 * next.words;
}

uint32_t bus_step(machine *m, instruction next)
{
    avr_t *avr = m->avr;
    bus *b = &m->firmware->bus;
    if (next.kind == LOAD || next.kind == STORE) {
        uint32_t address = address_of(m, next);
        if (!in_ram(m, address) && !in_engine(m, address))
            return transfer(m, next, address);
    } else if (next.kind == FLASH_READ || next.kind == FAR_FLASH_READ) {
        nvm_check_flash_read(m);
    }
    uint8_t was_enabled = avr->sreg[S_I], is_reti = pair(avr->flash + avr->pc) == RETI;
    uint32_t target = step(m, next);
    if (next.kind == PORT_WRITE) {
        b->held_off = next.offset == SPL ? 1 + m->part.stack_pointer_lock : 0;
        if (next.offset == PORTS + CCP)
            unlock(b, avr->data[PORTS + CCP]);
    }
    if (is_reti) /* here a handler runs with the flag set, and reti leaves it alone */
        avr->sreg[S_I] = was_enabled, b->in_handler = 0;
    if ((is_reti || avr->sreg[S_I] > was_enabled) && b->held_off < 2)
        b->held_off = 2; /* this instruction and the next */
    if (avr->state == cpu_Sleeping && !(b->registers[SLEEP_CONTROL] & 1))
        avr->state = cpu_Running;
    return target;
}

static void update_units(machine *m)
{
    bus *b = &m->firmware->bus;
    b->next_event = NEVER;
    b->vector = 0;
    for (unit *u = b->units; u < b->units + m->firmware->unit_count; u++) {
        uint8_t vector = u->at.model == USART ? usart_update(m, u)
            : is_timer(u)                     ? timer_update(m, u)
                                              : 0;
        if (vector && (!b->vector || vector < b->vector))
            b->vector = vector;
    }
}

void bus_resume(machine *m)
{
    m->firmware->bus.next_event = 0; /* there may be more input */
    nvm_write_next_cell(m);
}

void bus_settle(machine *m)
{
    avr_t *avr = m->avr;
    struct firmware *f = m->firmware;
    bus *b = &f->bus;
    if (f->awaits_reset) {
        restart(m, avr_reset);
        bus_reset(m);
    }
    b->unlocked_for -= b->unlocked_for > 0;
    b->held_off -= b->held_off > 0;
    if (avr->cycle >= b->next_event)
        update_units(m);
    if (b->vector && avr->sreg[S_I] && !b->in_handler && !b->held_off && !b->unlocked_for) {
        avr->cycle += ENTRY_CYCLES;
        _avr_push_addr(avr, avr->pc);
        avr->pc = VECTOR_BYTES * b->vector;
        avr->state = cpu_Running;
        b->in_handler = 1;
    } else if (avr->state == cpu_Sleeping && !avr->sreg[S_I]) {
        f->stop = HALTED;
    } else if (avr->state == cpu_Sleeping && !b->held_off) {
        sleep_until(m, b->next_event);
    }
}
