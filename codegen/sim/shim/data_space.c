/* The data space of a modelled core outside RAM, and what its instructions do to the interrupts. */
#include <stdio.h> /* for simavr's READ_SREG_INTO */

#include "firmware.h"

enum { CCP = 0x34, UNLOCKED_INSTRUCTIONS = 4 };

static uint8_t load(machine *m, uint32_t address)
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
    return is_core_port(m, address) ? m->avr->data[PORTS + address] : bus_read(m, address);
}

static void unlock(bus *b, uint8_t key)
{
    b->key = key;
    b->unlocked_for = 1 + UNLOCKED_INSTRUCTIONS; /* with the one that writes the key */
}

static void write_port(machine *m, uint32_t number, uint8_t value)
{
    m->avr->data[PORTS + number] = value;
    if (PORTS + number == SREG) {
        SET_SREG_FROM(m->avr, value);
    } else if (number == CCP) {
        unlock(&m->firmware->bus, value);
    }
}

static void store(machine *m, uint32_t address, uint8_t value)
{
    if (address - eeprom_start(m) < m->part.eeprom_bytes)
        eeprom_store(m, address - eeprom_start(m), value);
    else if (address >= REGISTER_SPACE)
        fail(m, "writes outside RAM", address);
    else if (is_core_port(m, address))
        write_port(m, address, value);
    else
        bus_write(m, address, value);
}

/* simavr would find the registers at the lowest addresses, so this load or store is done here. */
static uint32_t transfer(machine *m, instruction next, uint32_t address)
{
    avr_t *avr = m->avr;
    uint8_t *operand = avr->data + (running_opcode(m) >> 4 & 31);
    uint16_t moved = (uint16_t)(pair(avr->data + next.pointer) + next.step);
    if (next.kind == LOAD)
        *operand = load(m, address);
    else
        store(m, address, *operand);
    if (next.step)
        set_pair(avr->data + next.pointer, moved);
    avr->cycle += (uint64_t)(2 + next.extra_cycles);
    return avr->pc + 2 * next.words;
}

uint32_t modelled_step(machine *m, instruction next)
{
    bus *b = &m->firmware->bus;
    if (next.kind == LOAD || next.kind == STORE) {
        uint32_t address = address_of(m, next);
        if (!in_ram(m, address) && !in_engine(m, address))
            return transfer(m, next, address);
    } else if (next.kind == FLASH_READ || next.kind == FAR_FLASH_READ) {
        nvm_check_flash_read(m);
    }
    uint32_t target = step(m, next);
    if (next.kind == PORT_WRITE) {
        b->held_off = next.offset == SPL ? 1 + m->part.stack_pointer_lock : 0;
        if (next.offset == PORTS + CCP)
            unlock(b, m->avr->data[PORTS + CCP]);
    }
    return target;
}
