/* Where marks may not go, and where they are taken off. */
#include "rules.h"

enum { Z = 30, STACK_POINTER = 0x5d };              /* in the simulator's data */
enum { PORT_SPL = 0x3d, PORT_SPH, PORT_SREG };      /* as `in` and `out` number them */
static void reach(const follower *f, decoded *instruction)
{
    if (!instruction->reached_in)
        instruction->reached_in = (uint16_t)f->call;
}

static void forbid_pair(follower *f, unsigned low, enum breach breach)
{
    forbid(f, f->registers[low], breach);
    forbid(f, f->registers[low + 1], breach);
}

static mark from_port(const follower *f, unsigned port)
{
    unsigned bits = 0, secrets = 0;
    for (unsigned flag = 0; port == PORT_SREG && flag < 8; flag++)
        bits |= f->flags[flag].bits << flag, secrets |= f->flags[flag].secrets;
    return marked(bits, secrets);
}

static void to_port(follower *f, unsigned port, mark value)
{
    if (port != PORT_SREG)
        forbid(f, value, port == PORT_SPL || port == PORT_SPH ? IN_STACK_POINTER : IN_PERIPHERAL);
    for (unsigned flag = 0; port == PORT_SREG && flag < 8; flag++)
        put(f, &f->flags[flag], marked(value.bits >> flag & 1, value.secrets), 1);
}

/* Passing over one single-cycle word takes as long as running it. All that it writes is marked. */
static void skip(follower *f, mark condition, const uint8_t *data, const uint8_t *sreg,
                 enum breach breach)
{
    decoded *optional = &f->program[f->pc / 2 + 1];
    if (!condition.bits)
        return;
    if (!optional->is_plain) {
        forbid(f, condition, breach);
        return;
    }
    f->skipped_by = condition.secrets;
    follow_registers(f, optional, data, sreg);
    f->skipped_by = 0;
    f->optional_pc = f->pc + 2;
    reach(f, optional);
}

static void follow_others(follower *f, const decoded *next, const uint8_t *data,
                          const uint8_t *sreg)
{
    mark *const target = &f->registers[next->d];
    const mark source = f->registers[next->r];
    const uint16_t sp = (uint16_t)pair(data + STACK_POINTER);
    switch (next->operation) {
    case OP_LD: case OP_LDD: case OP_LDS: put(f, target, from_data(f, next, data), 0xff); break;
    case OP_ST: case OP_STD: case OP_STS: to_data(f, next, data); break;
    case OP_PUSH: put(f, &f->data[sp], source, 0xff); break;
    case OP_POP: put(f, target, f->data[(uint16_t)(sp + 1)], 0xff); break;
    case OP_LPM: case OP_ELPM: put(f, target, from_flash(f, next, data), 0xff); break;
    case OP_IN: put(f, target, from_port(f, next->offset), 0xff); break;
    case OP_OUT: to_port(f, next->offset, source); break;
    case OP_CPSE: {
        mark either = marked(target->bits | source.bits, target->secrets | source.secrets);
        skip(f, next->d == next->r ? marked(0, 0) : either, data, sreg, IN_SKIP);
        break;
    }
    case OP_SBRC: case OP_SBRS:
        skip(f, marked(source.bits >> next->bit & 1, source.secrets), data, sreg, IN_SKIP);
        break;
    case OP_BRBS: case OP_BRBC:
        if (next->hops)
            skip(f, f->flags[next->bit], data, sreg, IN_BRANCH);
        else
            forbid(f, f->flags[next->bit], IN_BRANCH);
        break;
    case OP_RJMP: case OP_JMP: break;
    case OP_IJMP: case OP_EIJMP: forbid_pair(f, Z, IN_JUMP); break;
    case OP_ICALL: case OP_EICALL: forbid_pair(f, Z, IN_JUMP); /* fall through */
    case OP_RCALL: case OP_CALL:
        for (unsigned i = 0; i < f->return_address_bytes; i++)
            f->data[(uint16_t)(sp - i)] = marked(0, 0);
        break;
    case OP_RET:
        for (unsigned i = 1; i <= f->return_address_bytes; i++)
            forbid(f, f->data[(uint16_t)(sp + i)], IN_JUMP);
        break;
    default: f->breach = NOT_FOLLOWED;
    }
}

static void declassify(place *p, mark *cell, unsigned bits)
{
    uint32_t written_at = cell->written_at;
    p->bits += (unsigned)__builtin_popcount(cell->bits & bits);
    *cell = marked(cell->bits & ~bits, cell->secrets);
    cell->written_at = written_at;
}

/* A callback is the user's code, which may save any register on the stack and leave it there. */
static void enter_callback(follower *f, place *p, const uint8_t *data)
{
    for (unsigned i = 0; i < 32; i++)
        forbid(f, f->registers[i], IN_CALLBACK_REGISTER);
    for (unsigned i = 0; i < 8; i++)
        forbid(f, f->flags[i], IN_CALLBACK_REGISTER);
    for (unsigned i = 0; i < pair(data + p->first - 2); i++) { /* the length follows the pointer */
        mark *cell = &f->data[(uint16_t)(pair(data + p->first) + i)];
        if (p->action == AT_WRITER)
            declassify(p, cell, 0xff);
        forbid(f, *cell, IN_CALLBACK_BUFFER);
    }
}

static void visit(follower *f, place *p, const uint8_t *data)
{
    switch (p->action) {
    case AT_BIT: declassify(p, &f->registers[p->first], 1u << p->amount); break;
    case AT_VALUE:
        for (unsigned i = 0; i < p->amount; i++)
            declassify(p, &f->registers[p->first + i], 0xff);
        break;
    case AT_BYTES:
        forbid_pair(f, p->first, IN_LOAD_ADDRESS);
        for (unsigned i = 0; i < p->amount; i++)
            declassify(p, &f->data[(uint16_t)(pair(data + p->first) + i)], 0xff);
        break;
    case AT_TABLE: {
        const unsigned start = pair(data + p->first), stop = start + p->amount;
        forbid_pair(f, p->first, IN_LOAD_ADDRESS);
        /* Only within SRAM do all loads take equally long. */
        if (start >= f->ram_start && stop <= f->ram_end)
            p->in_ram.start = start, p->in_ram.stop = stop;
        break;
    }
    default: enter_callback(f, p, data);
    }
}

int follow(void *context, uint32_t pc, const uint8_t *data, const uint8_t *sreg)
{
    follower *f = context;
    const int is_accounted_for = f->optional_pc && pc == f->optional_pc;
    const int is_repeated = pc == f->pc;
    f->optional_pc = 0;
    f->pc = pc;
    if (is_accounted_for)
        return 0;
    if (pc / 2 + 1 >= f->program_words)
        return (int)(f->breach = NOT_FOLLOWED);
    decoded *next = &f->program[pc / 2];
    /* A detour often ends in abort(), whose jump to itself would run until the limit of cycles. */
    if (f->turn_count && is_repeated && next->operation == OP_RJMP)
        return 1;
    reach(f, next);
    for (uint32_t i = 0; next->has_places && i < f->place_count; i++)
        if (f->places[i].address == pc)
            visit(f, &f->places[i], data);
    if (!follow_registers(f, next, data, sreg))
        follow_others(f, next, data, sreg);
    forbid(f, f->flags[FLAG_I], IN_PERIPHERAL);
    return f->breach || (f->turn_count && steer(f, next, (uint8_t *)data, (uint8_t *)sreg));
}
