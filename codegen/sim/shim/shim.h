/* What the parts of the shim share. native.py mirrors `device` and `request`. */
#ifndef SHIM_H
#define SHIM_H

#include <stdint.h>

#include <sim_avr.h>
#include <sim_core.h>

#define DATA_SPACE 0x10000
#define SPL 0x5d
#define SPH 0x5e
#define RAMPZ 0x5b
#define EIND 0x5c

typedef struct {
    uint32_t flash_bytes, ram_start, ram_bytes;
    uint32_t has_multiplier, is_xmega;
} device;

/* opcodes.c: what has to be known of an instruction before simavr runs it. */

enum kind {
    PLAIN,      /* one word, one cycle, registers only */
    SLOW,       /* registers only, two cycles */
    INVALID,    /* reserved, or absent from this device */
    SYSTEM,     /* sleep, spm and the like, which a library has no business with */
    LOAD, STORE, PUSH, POP,
    PORT_READ, PORT_WRITE, PORT_BIT,
    FLASH_READ, FAR_FLASH_READ,
    BRANCH, SKIP, PORT_SKIP, CALL, RETURN
};

typedef struct {
    uint8_t kind, words;
    uint8_t pointer;    /* the low register of X, Y or Z, or 0 for an address in the next word */
    int8_t offset;      /* added to the pointer; for a port, its data address */
    int8_t xmega_extra; /* cycles over the ATmega's, when the operand is in SRAM */
} instruction;

instruction decode(uint16_t opcode, const device *part);

/* aes_engine.c */

#define POWER_REDUCTION 0x70
#define ENGINE_FIRST 0xc0
#define ENGINE_LAST 0xc4

typedef struct {
    uint8_t key[16], state[16];
    uint8_t key_written, key_read, state_written, state_read; /* the byte pointers */
    uint8_t key_accesses, state_accesses;                     /* modulo 16 */
    uint8_t control, ready, running;
    uint64_t done_at;
} aes_engine;

/* core.c */

typedef struct {
    avr_t *avr;
    device part;
    instruction decoded[1 << 16];
    uint8_t writable[DATA_SPACE];
    aes_engine engine;
    const char *fault; /* the first rule that the running code broke */
    uint32_t fault_address;
    struct firmware *firmware;
} machine;

void engine_attach(machine *m);
void engine_leave_used(machine *m, const uint8_t *junk);
void engine_catch_up(machine *m);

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

/* call.c */

typedef struct {
    /* What to run. */
    uint64_t max_cycles;
    uint32_t entry, code_end, stack_top, stack_floor, interrupts;
    /* Forced key streams: eight of stream_bytes each and then zeros, in place of prg_block's. */
    uint32_t start_entry, block_entries[2], stream_bytes;
    const uint8_t *streams;
    /* Optional records: cycles by word address, and the target and time of each jump. */
    uint32_t *cycles_at, *jumps, max_jumps;
    /* What came of it. */
    uint32_t jump_count, lowest_sp, pc, fault_address;
    uint64_t cycles, path;
    const char *fault;
} request;

#endif
