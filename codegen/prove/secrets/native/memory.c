/* How marks pass through loads and stores. */
#include "rules.h"

enum { RAMPZ = 0x5b };                                                 /* in the simulator's data */
enum { AES_CTRL = 0xc0, AES_STATE = 0xc2, AES_KEY, AES_RESET = 0x20 }; /* XMEGA's */

/* The addresses that a pointer may hold, and its secret bits. */
typedef struct {
    unsigned least, most, bits, secrets;
} addresses;

static addresses held_in(const follower *f, unsigned pointer, const uint8_t *data)
{
    const mark low = f->registers[pointer], high = f->registers[pointer + 1];
    const unsigned bits = low.bits | high.bits << 8, now = pair(data + pointer);
    if (bits && low.serial && low.serial % 2 == 0 && high.serial == low.serial + 1)
        return (addresses){high.least, high.most, bits, low.secrets | high.secrets};
    return (addresses){now & ~bits, now | bits, bits, low.secrets | high.secrets};
}

/* Those that an instruction may access. It also steps the pointer. */
static addresses accessed(follower *f, const decoded *next, const uint8_t *data)
{
    if (!next->pointer)
        return (addresses){next->offset, next->offset, 0, 0};
    addresses at = held_in(f, next->pointer, data);
    const unsigned now = pair(data + next->pointer), step = (unsigned)next->step;
    if (step && at.bits) {
        unsigned bits = at.bits | (((now & ~at.bits) + step) ^ ((now | at.bits) + step));
        mark low = marked(bits, at.secrets), high = marked(bits >> 8, at.secrets);
        if (at.least + step <= 0xffff && at.most + step <= 0xffff) {
            low.serial = f->serial += 2, high.serial = f->serial + 1;
            high.least = (uint16_t)(at.least + step), high.most = (uint16_t)(at.most + step);
        }
        put(f, &f->registers[next->pointer], low, 0xff);
        put(f, &f->registers[next->pointer + 1], high, 0xff);
    } else if (step) {
        f->registers[next->pointer].serial = f->registers[next->pointer + 1].serial = 0;
    }
    const unsigned offset = next->offset - (unsigned)(next->step < 0);
    at.least += offset, at.most += offset;
    return at;
}

static int holds(table *t, addresses at)
{
    const int is_inside = t->start <= at.least && at.least <= at.most && at.most < t->stop;
    t->accesses += (uint32_t)is_inside;
    return is_inside;
}

static mark whole_byte(unsigned secrets)
{
    return marked(secrets ? 0xff : 0, secrets);
}

/* A secret may choose among the bytes of one declared table, whatever its value is. */
static int is_confined(follower *f, addresses at, enum breach otherwise)
{
    for (place *p = f->places; p != f->places + f->place_count; p++)
        if (p->action == AT_TABLE && holds(&p->in_ram, at))
            return 1;
    forbid(f, whole_byte(at.secrets), otherwise);
    return 0;
}

static mark from_table_in_ram(follower *f, addresses at)
{
    if (is_confined(f, at, IN_LOAD_ADDRESS))
        for (unsigned address = at.least; address <= at.most; address++)
            at.secrets |= f->data[address].secrets;
    return whole_byte(at.secrets);
}

/* Each byte within reach ends up as its old value or the new one, and a secret says which. */
static void to_table_in_ram(follower *f, addresses at, mark value)
{
    if (!is_confined(f, at, IN_STORE_ADDRESS))
        return;
    for (mark *cell = &f->data[at.least]; cell <= &f->data[at.most]; cell++)
        put(f, cell, whole_byte(cell->secrets | value.secrets | at.secrets), 0xff);
}

mark from_data(follower *f, const decoded *next, const uint8_t *data)
{
    const addresses at = accessed(f, next, data);
    const uint16_t address = (uint16_t)at.least;
    if (at.bits)
        return from_table_in_ram(f, at);
    if (address >= f->ram_end) /* the window shows the first or the second 32 KiB */
        return whole_byte(f->flash_secrets[address - f->mapped_flash_start] |
                          f->flash_secrets[address]);
    if (address >= f->ram_start)
        return f->data[address];
    return whole_byte(address == AES_STATE || address == AES_KEY ? f->engine.secrets : 0);
}

/* The simulator has already refused every peripheral but the AES engine and its power switch. */
void to_data(follower *f, const decoded *next, const uint8_t *data)
{
    const mark value = f->registers[next->r];
    const addresses at = accessed(f, next, data);
    const uint16_t address = (uint16_t)at.least;
    if (at.bits) {
        to_table_in_ram(f, at, value);
    } else if (address >= f->ram_start) {
        put(f, &f->data[address], value, 0xff);
    } else if (address == AES_STATE || address == AES_KEY) {
        put(f, &f->engine, whole_byte(f->engine.secrets | value.secrets), 0xff);
    } else {
        forbid(f, value, IN_PERIPHERAL);
        if (address == AES_CTRL && data[next->r] & AES_RESET)
            f->engine = marked(0, 0);
    }
}

/*
 * Nothing shows that a linked table keeps another secret's reads inside it. They would take the
 * same time anywhere, though, so it is enough to suppose that they find every secret in flash.
 */
mark from_flash(follower *f, const decoded *next, const uint8_t *data)
{
    const unsigned page = next->operation == OP_ELPM ? data[RAMPZ] << 16 : 0;
    const unsigned now = page + pair(data + next->pointer);
    addresses at = accessed(f, next, data);
    if (!at.bits)
        return whole_byte(page ? 0 : f->flash_secrets[at.least]);
    at.least += page, at.most += page;
    for (table *t = f->tables; t != f->tables + f->table_count; t++) {
        if (holds(t, at))
            return whole_byte(at.secrets);
        if (t->is_linked && holds(t, (addresses){now, now, 0, 0}))
            return whole_byte(at.secrets | f->secrets_in_flash);
    }
    forbid(f, whole_byte(at.secrets), OUTSIDE_TABLES);
    return whole_byte(at.secrets);
}
