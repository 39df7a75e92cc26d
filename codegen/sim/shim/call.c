/* Calls one function. Each instruction is checked before it runs, so wild code harms nothing. */
#include <string.h>

#include "shim.h"

#define INTERRUPT_FRAME 40 /* a return address, SREG and all 32 registers, with a little more */

typedef struct {
    uint32_t entry_sp;     /* the live stack ends here, below the return address */
    uint8_t half_written;  /* SPL or SPH, while the other half still has its old value */
    uint8_t held_off;      /* instructions that run before an interrupt can be taken */
    uint8_t power;         /* what the bits of the other peripherals must be */
    uint32_t block, block_sp;
    uint32_t stream, stream_used;
} watch;

static uint64_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return *state ^ *state >> 29;
}

/*
 * Fills RAM, the registers and the flags with junk. Seed 0 leaves the peripherals as at reset. Seed 2
 * fills RAM with zeros, which chance would seldom put beside a buffer.
 */
void machine_scramble(machine *m, uint64_t seed, uint32_t ram_end)
{
    avr_t *avr = m->avr;
    uint64_t state = seed, junk[12];
    for (uint32_t address = m->part.ram_start; address < ram_end; address += 8) {
        uint64_t bytes = next_random(&state) * (seed != 2);
        memcpy(avr->data + address, &bytes, 8);
    }
    for (int i = 0; i < 12; i++)
        junk[i] = next_random(&state);
    memcpy(avr->data, junk, 32);
    for (int flag = 0; flag < 8; flag++)
        avr->sreg[flag] = junk[4] >> (40 + flag) & 1;
    avr->data[1] = avr->data[RAMPZ] = avr->data[EIND] = 0;
    m->ram_end = ram_end;
    avr->ramend = DATA_SPACE - 1; /* the checks here replace simavr's */
    memset(m->writable + m->part.ram_start, 0, ram_end - m->part.ram_start);
    if (m->part.has_aes_engine)
        engine_leave_used(m, seed ? (const uint8_t *)(junk + 5) : NULL);
}

static void check_access(machine *m, const watch *w, instruction next)
{
    avr_t *avr = m->avr;
    uint16_t address = address_of(m, next);
    if (m->part.has_external_ram && next.pointer == 30 && avr->data[RAMPZ])
        fail(m, "reaches external memory, since RAMPZ is not zero", address);
    if (in_engine(m, address)) {
        avr->cycle -= next.kind == LOAD; /* only SRAM has a wait state */
        return;
    }
    if (next.kind == LOAD && !in_ram(m, address) && in_mapped_flash(m, address)) {
        avr->data[address] = mapped_byte(m, address, LAST_SECTION);
        avr->cycle++; /* the least that the manual allows */
        return;
    }
    int on_live_stack = address > pair(avr->data + SPL) && address <= w->entry_sp;
    if (!in_ram(m, address))
        fail(m, next.kind == LOAD ? "reads outside RAM" : "writes outside RAM", address);
    else if (next.kind == STORE && !m->writable[address] && !on_live_stack)
        fail(m, "writes outside its outputs and the live stack", address);
}

static void check_port(machine *m, watch *w, instruction next)
{
    uint8_t port = (uint8_t)next.offset;
    if (port != SPL && port != SPH && port != SREG && !(port == RAMPZ && m->avr->rampz))
        fail(m, "touches a peripheral", port);
    if (next.kind != PORT_WRITE)
        return;
    if (port == SPL || port == SPH)
        w->half_written = w->half_written && w->half_written != port ? 0 : port;
    if (m->part.stack_pointer_lock)
        w->held_off = port == SPL ? m->part.stack_pointer_lock : 0;
}

static void check(machine *m, watch *w, instruction next)
{
    const uint8_t *data = m->avr->data;
    uint32_t z = pair(data + 30);
    switch (next.kind) {
    case INVALID: fail(m, "runs an invalid opcode", pair(m->avr->flash + m->avr->pc)); break;
    case SYSTEM: fail(m, "runs a system instruction", pair(m->avr->flash + m->avr->pc)); break;
    case LOAD: case STORE: check_access(m, w, next); break;
    case PORT_READ: case PORT_WRITE: case PORT_BIT: case PORT_SKIP: check_port(m, w, next); break;
    case PUSH: case POP: case CALL: case RETURN:
        if (w->half_written)
            fail(m, "uses a stack pointer that is half changed", pair(data + SPL));
        break;
    case FAR_FLASH_READ: z |= (uint32_t)data[RAMPZ] << 16; /* fall through */
    case FLASH_READ:
        if (z >= m->part.flash_bytes)
            fail(m, "reads outside flash", z);
        break;
    }
}

/*
 * What a handler does to the interrupted code: it overwrites the bytes below the stack pointer, and
 * switches the power of peripherals that share the AES engine's register.
 */
static void interrupt(machine *m, const request *r, watch *w)
{
    uint32_t sp = pair(m->avr->data + SPL);
    if (w->held_off) {
        w->held_off--;
    } else if (m->avr->sreg[S_I] && w->half_written) {
        fail(m, "lets an interrupt in while the stack pointer is half changed", sp);
    } else if (m->avr->sreg[S_I]) {
        uint32_t room = sp + 1 - r->stack_floor;
        uint32_t length = room < INTERRUPT_FRAME ? room : INTERRUPT_FRAME;
        memset(m->avr->data + sp + 1 - length, (int)(m->avr->cycle * 73 & 255), length);
        if (m->part.has_aes_engine) {
            uint8_t switched = (w->power ^ (w->power + 1)) & 0x0f;
            w->power ^= switched;
            m->avr->data[ENGINE_POWER] ^= switched;
        }
    }
}

static int begins_block(const request *r, uint32_t pc)
{
    for (size_t i = 0; i < sizeof r->block_entries / sizeof *r->block_entries; i++)
        if (pc == r->block_entries[i])
            return 1;
    return 0;
}

/* The real prg_block runs, and its block is replaced as it returns. */
static void force_streams(machine *m, const request *r, watch *w)
{
    avr_t *avr = m->avr;
    uint32_t sp = pair(avr->data + SPL);
    if (w->block && sp > w->block_sp && !w->half_written) {
        const uint8_t *stream = r->streams + w->stream * r->stream_bytes;
        for (uint32_t i = w->block; i < w->block + 16 && in_ram(m, i); i++)
            avr->data[i] = w->stream_used < r->stream_bytes ? stream[w->stream_used++] : 0;
        w->block = 0;
    }
    if (avr->pc == r->start_entry) {
        w->stream = avr->data[22] % 8;
        w->stream_used = 0;
    } else if (!w->block && begins_block(r, avr->pc)) {
        w->block = pair(avr->data + 24);
        w->block_sp = sp;
    }
}

/* A skip over one single-cycle word takes two cycles either way, and is not part of the path. */
static void record_jump(machine *m, request *r, instruction next, uint32_t target)
{
    avr_t *avr = m->avr;
    if (next.kind == SKIP && m->decoded[pair(avr->flash + avr->pc + 2)].kind == PLAIN)
        return;
    r->path = (r->path ^ target ^ avr->cycle << 24) * 0x9e3779b97f4a7c15u;
    r->path ^= r->path >> 32;
    if (r->jump_count < r->max_jumps) {
        uint32_t *entry = r->jumps + 3 * r->jump_count++;
        entry[0] = avr->pc, entry[1] = target, entry[2] = (uint32_t)avr->cycle;
    }
}

static void check_stack(machine *m, request *r, const watch *w, uint32_t target)
{
    uint32_t sp = pair(m->avr->data + SPL);
    if (w->half_written)
        return;
    if (sp < r->lowest_sp)
        r->lowest_sp = sp;
    if (sp + 1 < r->stack_floor)
        fail(m, "overflows the stack", sp);
    else if (target == 0 ? sp != r->stack_top : sp > w->entry_sp)
        fail(m, "leaves the stack pointer wrong", sp);
}

/* The function returns to address 0. */
void machine_call(machine *m, request *r)
{
    avr_t *avr = m->avr;
    m->fault = NULL;
    avr->state = cpu_Running;
    avr->cycle = 0;
    avr->pc = r->entry;
    avr->sreg[S_I] = r->interrupts || (avr->sreg[S_I] && !r->no_junk_in_i_flag);
    _avr_sp_set(avr, (uint16_t)r->stack_top);
    _avr_push_addr(avr, 0);
    watch w = {.entry_sp = pair(avr->data + SPL), .power = avr->data[ENGINE_POWER]};
    const uint8_t enabled_at_entry = avr->sreg[S_I];
    observer *const observe = (observer *)r->observer;
    const int is_watched = r->interrupts || r->streams;
    r->lowest_sp = w.entry_sp;

    for (;;) {
        uint32_t pc = avr->pc;
        uint64_t began = avr->cycle;
        uint8_t was_enabled = avr->sreg[S_I];
        instruction next = m->decoded[pair(avr->flash + pc)];
        if (is_watched) {
            if (r->interrupts)
                interrupt(m, r, &w);
            if (r->streams)
                force_streams(m, r, &w);
        }
        if (next.kind > SLOW)
            check(m, &w, next);
        if (observe && !m->fault && observe((void *)r->observer_context, pc, avr->data, avr->sreg))
            fail(m, "is stopped by its observer", 0);
        if (m->fault)
            break;
        uint32_t target = step(m, next);
        if (r->cycles_at)
            r->cycles_at[pc / 2] += (uint32_t)(avr->cycle - began);
        if (avr->sreg[S_I] > was_enabled && !w.held_off)
            w.held_off = 1; /* as in hardware; simavr's own interrupts would wait for two */
        if (next.kind >= PUSH) {
            check_stack(m, r, &w, target);
            if (next.kind >= BRANCH)
                record_jump(m, r, next, target);
            if (avr->cycle > r->max_cycles)
                fail(m, "hangs", 0);
        }
        if (target >= r->code_end || (target == 0 && next.kind != RETURN))
            fail(m, "jumps outside the program", target);
        if (m->fault || target == 0)
            break;
        avr->pc = target;
    }

    if (avr->sreg[S_I] != enabled_at_entry)
        fail(m, "changes the interrupt flag", SREG);
    if (m->part.has_aes_engine) {
        engine_catch_up(m);
        if (m->engine.running)
            fail(m, "leaves the AES engine running", ENGINE_FIRST);
        if ((avr->data[ENGINE_POWER] ^ w.power) & ~0x10)
            fail(m, "switches the power of another peripheral", ENGINE_POWER);
    }
    r->cycles = avr->cycle;
    r->pc = avr->pc;
    r->fault = m->fault;
    r->fault_address = m->fault_address;
}
