/* What the parts of the shim share. */
#ifndef SHIM_H
#define SHIM_H

#include <stdint.h>

#include <sim_avr.h>
#include <sim_core.h>

#include "api.h"

/* simavr keeps the registers at data address 0 and the ports from PORTS, whatever the core. */
#define DATA_SPACE 0x10000
#define PORTS 0x20
#define RAMPZ 0x5b
#define EIND 0x5c
#define SPL 0x5d
#define SPH 0x5e
#define SREG 0x5f

/* Sees each instruction that has passed the checks, before it runs. Nonzero stops the call. */
typedef int observer(void *context, uint32_t pc, const uint8_t *data, const uint8_t *sreg);

/* aes_engine.c */

#define ENGINE_POWER 0x70
#define ENGINE_FIRST 0xc0
#define ENGINE_LAST 0xc4

typedef struct {
    uint8_t key[16], state[16];
    uint8_t key_written, key_read, state_written, state_read; /* the byte pointers */
    uint8_t key_accesses, state_accesses;                     /* modulo 16 */
    uint8_t control, ready, running;
    uint64_t done_at;
} aes_engine;

void engine_attach(machine *m);
void engine_leave_used(machine *m, const uint8_t *junk);
void engine_catch_up(machine *m);

/* core.c */

struct machine {
    avr_t *avr;
    device part;
    instruction decoded[1 << 16];
    uint32_t ram_end;
    uint8_t writable[DATA_SPACE];
    aes_engine engine;
    const char *fault; /* the first rule that the running code broke */
    uint32_t fault_address;
    struct firmware *firmware;
};

/* Runs one instruction and returns the address of the next. */
uint32_t step(machine *m, instruction next);

static inline void fail(machine *m, const char *what, uint32_t address)
{
    if (!m->fault) {
        m->fault = what;
        m->fault_address = address;
    }
}

static inline uint16_t pair(const uint8_t *bytes)
{
    return (uint16_t)(bytes[0] | bytes[1] << 8);
}

/* The data address of the load or store that is about to run. */
static inline uint16_t address_of(const machine *m, instruction next)
{
    const avr_t *avr = m->avr;
    const uint8_t *base = next.pointer ? avr->data + next.pointer : avr->flash + avr->pc + 2;
    return (uint16_t)(pair(base) + next.offset);
}

static inline int in_ram(const machine *m, uint32_t address)
{
    return address >= m->part.ram_start && address < m->ram_end;
}

static inline int in_mapped_flash(const machine *m, uint32_t address)
{
    return m->part.mapped_flash && address >= m->part.mapped_flash;
}

static inline int in_engine(const machine *m, uint32_t address)
{
    return m->part.has_aes_engine &&
        (address == ENGINE_POWER || (address >= ENGINE_FIRST && address <= ENGINE_LAST));
}

/* Flash larger than the window is mapped a section at a time. A reset picks the last. */
#define LAST_SECTION 3

static inline uint8_t mapped_byte(const machine *m, uint32_t address, unsigned section)
{
    uint32_t window = DATA_SPACE - m->part.mapped_flash;
    section %= m->part.flash_sections;
    return m->avr->flash[section * window + address - m->part.mapped_flash];
}

#endif
