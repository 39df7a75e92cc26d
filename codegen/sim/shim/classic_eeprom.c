/* The EEPROM of the classic chips. The cell changes at once, and the write then takes its time. */
#include "firmware.h"

enum { EECR, EEDR, EEARL, EEARH };
enum { EERE = 0x01, EEPE = 0x02, EEMPE = 0x04, EERIE = 0x08, MODE = 0x30 };
enum { ERASE_AND_WRITE = 0x00, ERASE_ONLY = 0x10, WRITE_ONLY = 0x20 };
enum { WHOLE_MICROSECONDS = 3400, HALF_MICROSECONDS = 1800 };
enum { OPEN_CYCLES = 4, HALT_FOR_READ = 4, HALT_FOR_WRITE = 2 };

/* Its times are cycles, since a write goes on in any sleep mode. */
static void keep_until(const machine *m, unit *u, uint8_t bit, uint64_t cycle)
{
    if (m->avr->cycle < cycle)
        expect_cycle(u, cycle);
    else
        u->registers[EECR] &= (uint8_t)~bit;
}

/* The interrupt has no flag: it is asked for as long as no write is under way. */
static void update(machine *m, unit *u)
{
    keep_until(m, u, EEPE, u->eeprom.busy_until);
    keep_until(m, u, EEMPE, u->eeprom.open_until);
    u->flags = u->registers[EECR] & EEPE ? 0 : 0xff;
    u->enabled = u->registers[EECR] & EERIE ? 0xff : 0;
}

static uint32_t chosen_cell(const machine *m, const unit *u)
{
    return pair(u->registers + EEARL) % m->part.eeprom_bytes;
}

static void start_write(machine *m, unit *u)
{
    uint32_t cell = chosen_cell(m, u);
    uint8_t mode = u->registers[EECR] & MODE;
    uint8_t held = mode == WRITE_ONLY ? m->firmware->session->eeprom[cell] : 0xff;
    uint64_t microseconds = mode == ERASE_AND_WRITE ? WHOLE_MICROSECONDS : HALF_MICROSECONDS;
    report_write(m, cell, mode == ERASE_ONLY ? held : held & u->registers[EEDR]);
    u->registers[EECR] |= EEPE;
    u->eeprom.busy_until = m->avr->cycle + microseconds * m->avr->frequency / 1000000;
    m->avr->cycle += HALT_FOR_WRITE;
}

/* EEPE starts a write only within four cycles of setting EEMPE. */
static void write_control(machine *m, unit *u, uint8_t value)
{
    uint8_t old = u->registers[EECR], orders = ones_written(m, value);
    uint8_t settings = old & EEPE ? EERIE : EERIE | MODE;
    u->registers[EECR] = (old & ~settings) | (value & settings) | (orders & EEMPE);
    if (orders & ~old & EEMPE)
        u->eeprom.open_until = m->avr->cycle + OPEN_CYCLES + 1;
    if (old & EEPE) {
        if (orders & EERE || (orders & EEPE && old & EEMPE))
            notify_of(m, u, EEPROM_BUSY, EECR);
    } else if (orders & EEPE && old & EEMPE) {
        start_write(m, u);
    } else if (orders & EEPE) {
        notify_of(m, u, NOT_UNLOCKED, EECR);
    } else if (orders & EERE) {
        u->registers[EEDR] = m->firmware->session->eeprom[chosen_cell(m, u)];
        m->avr->cycle += HALT_FOR_READ;
    }
}

static void write_register(machine *m, unit *u, unsigned offset, uint8_t value)
{
    if (offset == EECR)
        write_control(m, u, value);
    else if (offset == EEDR || !(u->registers[EECR] & EEPE))
        u->registers[offset] = value;
    else if (value != u->registers[offset]) /* the address is locked during a write */
        notify_of(m, u, EEPROM_BUSY, offset);
}

const behaviour classic_eeprom = {
    .write = write_register, .update = update, .runs_in = runs_in_noise_reduction,
};
