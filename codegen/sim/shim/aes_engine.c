/*
 * A model of XMEGA's AES engine. Where the datasheet forbids something, or would raise the ERROR
 * flag, the call fails. Decryption and the engine's interrupt are not modelled, and fail too.
 */
#include <string.h>

#include "shim.h"

enum { CTRL = ENGINE_FIRST, STATUS, STATE, KEY, INTCTRL };
enum { START = 0x80, AUTO = 0x40, RESET = 0x20, DECRYPT = 0x10, XOR = 0x04 };
#define SRIF 0x01
#define POWERED_DOWN 0x10
#define BLOCK_CYCLES 375

static uint8_t sbox[256];

static uint8_t doubled(uint8_t x)
{
    return (uint8_t)(x << 1 ^ (x >> 7) * 0x1b);
}

/* FIPS 197, Section 5.1.1: the inverse in GF(2^8), by powers of 3, and then the affine map. */
static void make_sbox(void)
{
    uint8_t powers[255] = {1};
    for (int i = 1; i < 255; i++)
        powers[i] = powers[i - 1] ^ doubled(powers[i - 1]);
    sbox[0] = 0x63;
    for (int i = 0; i < 255; i++) {
        unsigned x = powers[(255 - i) % 255], spread = x ^ x << 1 ^ x << 2 ^ x << 3 ^ x << 4;
        sbox[powers[i]] = (uint8_t)(spread ^ spread >> 8 ^ 0x63);
    }
}

/* As in the engine, the key turns into the last round key. */
static void encrypt(uint8_t *state, uint8_t *key)
{
    uint8_t constant = 1;
    for (int round = 1; round <= 10; round++, constant = doubled(constant)) {
        uint8_t shifted[16];
        for (int i = 0; i < 16; i++)
            shifted[i] = sbox[state[5 * i % 16] ^ key[5 * i % 16]];
        for (int i = 0; i < 16; i++) {
            const uint8_t *column = shifted + i / 4 * 4;
            uint8_t all = column[0] ^ column[1] ^ column[2] ^ column[3];
            uint8_t mixed = all ^ doubled(shifted[i] ^ column[(i + 1) % 4]);
            state[i] = round < 10 ? shifted[i] ^ mixed : shifted[i];
        }
        key[0] ^= constant;
        for (int i = 0; i < 16; i++)
            key[i] ^= i < 4 ? sbox[key[12 + (i + 1) % 4]] : key[i - 4];
    }
    for (int i = 0; i < 16; i++)
        state[i] ^= key[i];
}

void engine_catch_up(machine *m)
{
    aes_engine *e = &m->engine;
    if (e->running && m->avr->cycle >= e->done_at) {
        encrypt(e->state, e->key);
        e->running = 0;
        e->ready = SRIF;
    }
}

static void start(machine *m)
{
    aes_engine *e = &m->engine;
    if (e->key_accesses % 16 || e->state_accesses % 16)
        fail(m, "starts the AES engine with its key or state partly loaded or read", CTRL);
    e->running = 1;
    e->ready = 0;
    e->done_at = m->avr->cycle + BLOCK_CYCLES;
}

static void begin_access(machine *m, avr_io_addr_t address, int resets)
{
    aes_engine *e = &m->engine;
    engine_catch_up(m);
    if (m->avr->data[ENGINE_POWER] & POWERED_DOWN)
        fail(m, "uses the AES engine while it is powered down", address);
    if (e->running && address != STATUS && !resets)
        fail(m, "touches the AES engine while it runs", address);
    if (address == CTRL)
        e->key_written = e->key_read = e->state_written = e->state_read = 0;
    e->key_accesses += address == KEY;
    e->state_accesses += address == STATE;
}

static uint8_t read_register(avr_t *avr, avr_io_addr_t address, void *owner)
{
    aes_engine *e = &((machine *)owner)->engine;
    (void)avr;
    begin_access(owner, address, 0);
    switch (address) {
    case CTRL: return e->control;
    case STATUS: return e->ready;
    case STATE: e->ready = 0; return e->state[e->state_read++ % 16];
    case KEY: return e->key[e->key_read++ % 16];
    default: return 0;
    }
}

static void write_register(avr_t *avr, avr_io_addr_t address, uint8_t value, void *owner)
{
    machine *m = owner;
    aes_engine *e = &m->engine;
    int resets = address == CTRL && value & RESET;
    (void)avr;
    begin_access(m, address, resets);
    if (resets) {
        memset(e, 0, sizeof *e);
    } else if ((address == CTRL && value & DECRYPT) || (address == INTCTRL && value)) {
        fail(m, "uses a mode of the AES engine that is not modelled", address);
    } else if (address == CTRL) {
        e->control = value & (AUTO | XOR);
        if (value & START)
            start(m);
    } else if (address == STATUS) {
        e->ready &= (uint8_t)~value;
    } else if (address == KEY) {
        e->key[e->key_written++ % 16] = value;
    } else if (address == STATE) {
        uint8_t *cell = &e->state[e->state_written++ % 16];
        *cell = e->control & XOR ? *cell ^ value : value;
        if (e->control & AUTO && e->state_written % 16 == 0)
            start(m);
    }
}

static void write_power(avr_t *avr, avr_io_addr_t address, uint8_t value, void *owner)
{
    machine *m = owner;
    engine_catch_up(m);
    if (m->engine.running && value & POWERED_DOWN)
        fail(m, "powers the AES engine down while it runs", address);
    avr->data[address] = value;
}

void engine_attach(machine *m)
{
    make_sbox();
    for (avr_io_addr_t address = ENGINE_FIRST; address <= ENGINE_LAST; address++) {
        avr_register_io_read(m->avr, address, read_register, m);
        avr_register_io_write(m->avr, address, write_register, m);
    }
    avr_register_io_write(m->avr, ENGINE_POWER, write_power, m);
}

/* As an application might have left it, given 40 bytes of junk; without any, as at reset. */
void engine_leave_used(machine *m, const uint8_t *junk)
{
    aes_engine *e = &m->engine;
    memset(e, 0, sizeof *e);
    m->avr->data[ENGINE_POWER] = junk ? junk[32] & 0x1f : 0;
    if (junk) {
        memcpy(e->key, junk, 16);
        memcpy(e->state, junk + 16, 16);
        e->key_accesses = e->key_written = junk[33];
        e->state_accesses = e->state_read = junk[34];
        e->control = junk[35] & (AUTO | XOR);
        e->ready = junk[36] & SRIF;
    }
}
