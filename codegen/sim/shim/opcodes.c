/* Classifies opcodes, after Microchip's AVR Instruction Set Manual. simavr executes them. */
#include "shim.h"

enum { X = 26, Y = 28, Z = 30 };

static instruction of_kind(enum kind kind)
{
    return (instruction){.kind = kind, .words = 1};
}

static instruction if_present(int present, instruction found)
{
    return present ? found : of_kind(INVALID);
}

/* XMEGA saves a cycle on a plain store, and spends one on a load that computes its address. */
static instruction memory(int stores, uint8_t pointer, int8_t offset)
{
    int computed = offset != 0 || pointer == 0;
    int8_t extra = (int8_t)(stores ? computed - 1 : computed);
    return (instruction){stores ? STORE : LOAD, pointer ? 1 : 2, pointer, offset, extra};
}

static instruction port(enum kind kind, unsigned number, int8_t xmega_extra)
{
    return (instruction){kind, 1, 0, (int8_t)(number + 0x20), xmega_extra};
}

static instruction call(uint8_t words)
{
    return (instruction){.kind = CALL, .words = words, .xmega_extra = -1};
}

/* 1001 00sd dddd xxxx */
static instruction transfer(uint16_t opcode, const device *part)
{
    int stores = opcode & 0x200;
    switch (opcode & 15) {
    case 0: return memory(stores, 0, 0);
    case 1: return memory(stores, Z, 0);
    case 2: return memory(stores, Z, -1);
    case 4: case 5: return if_present(!stores, of_kind(FLASH_READ));
    case 6: case 7:
        return if_present(!stores && part->flash_bytes > 0x10000, of_kind(FAR_FLASH_READ));
    case 9: return memory(stores, Y, 0);
    case 10: return memory(stores, Y, -1);
    case 12: case 13: return memory(stores, X, 0);
    case 14: return memory(stores, X, -1);
    case 15:
        return stores ? (instruction){.kind = PUSH, .words = 1, .xmega_extra = -1} : of_kind(POP);
    default: return of_kind(INVALID);
    }
}

/* 1001 010x xxxx xxxx */
static instruction one_operand(uint16_t opcode, const device *part)
{
    int has_call = part->flash_bytes > 0x2000, has_eind = part->flash_bytes > 0x20000;
    switch (opcode) {
    case 0x9409: return of_kind(BRANCH);
    case 0x9419: return if_present(has_eind, of_kind(BRANCH));
    case 0x9509: return call(1);
    case 0x9519: return if_present(has_eind, call(1));
    case 0x9508: return of_kind(RETURN);
    case 0x95c8: return of_kind(FLASH_READ);
    case 0x95d8: return if_present(part->flash_bytes > 0x10000, of_kind(FAR_FLASH_READ));
    case 0x9518: case 0x9588: case 0x9598: case 0x95a8: case 0x95e8: return of_kind(SYSTEM);
    }
    switch (opcode & 15) {
    case 4: case 9: case 11: return of_kind(INVALID);
    case 8: return if_present(!(opcode & 0x100), of_kind(PLAIN));
    case 12: case 13: return if_present(has_call, (instruction){.kind = BRANCH, .words = 2});
    case 14: case 15: return if_present(has_call, call(2));
    default: return of_kind(PLAIN);
    }
}

instruction decode(uint16_t opcode, const device *part)
{
    unsigned high = opcode >> 8;
    if (high == 0x00)
        return if_present(opcode == 0, of_kind(PLAIN));
    if (high == 0x02 || high == 0x03 || (high & 0xfc) == 0x9c)
        return if_present(part->has_multiplier, of_kind(SLOW));
    if ((high & 0xfc) == 0x10)
        return of_kind(SKIP); /* cpse */
    if ((high & 0xd0) == 0x80) {
        int8_t displacement = (int8_t)((opcode & 7) | (opcode >> 7 & 0x18) | (opcode >> 8 & 0x20));
        return memory(opcode & 0x200, opcode & 8 ? Y : Z, displacement);
    }
    if ((high & 0xfc) == 0x90)
        return transfer(opcode, part);
    if ((high & 0xfe) == 0x94)
        return one_operand(opcode, part);
    if ((high & 0xfe) == 0x96)
        return of_kind(SLOW); /* adiw, sbiw */
    if ((high & 0xfc) == 0x98)
        return port(high & 1 ? PORT_SKIP : PORT_BIT, opcode >> 3 & 31, high & 1 ? 1 : -1);
    if ((high & 0xf0) == 0xb0)
        return port(high & 8 ? PORT_WRITE : PORT_READ, (opcode & 15) | (opcode >> 5 & 0x30), 0);
    if ((high & 0xf0) == 0xc0 || (high & 0xf8) == 0xf0)
        return of_kind(BRANCH);
    if ((high & 0xf0) == 0xd0)
        return call(1);
    if (high >= 0xf8)
        return if_present(!(opcode & 8), of_kind(high >= 0xfc ? SKIP : PLAIN));
    return of_kind(PLAIN);
}
