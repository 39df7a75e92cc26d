/*
 * Models of the controllers that write the EEPROM, after their datasheets. Where the real one would
 * ignore a step or raise an error flag, the program fails, with the rule that it broke.
 *
 *   PAGED_NVM  megaAVR 0 and tinyAVR: store into the page buffer, then give a command.
 *   BYTE_NVM   AVR Dx: give a command, by way of NOCMD, and then each store writes a byte.
 *   XMEGA_NVM  XMEGA: as the first, but through address and data registers.
 */
#include "firmware.h"

enum { CTRLA, CTRLB, STATUS, INTCTRL, INTFLAGS, EEREADY = 0x01, EEBUSY = 0x02 };
enum { FLMAP_SHIFT = 4 };
enum { PAGE_WRITE = 1, PAGE_ERASE, PAGE_ERASE_WRITE, PAGE_BUFFER_CLEAR };
enum { NOCMD, NOOP, BYTE_WRITE = 0x12, BYTE_ERASE_WRITE, BYTE_ERASE = 0x18 };
enum { X_ADDR, X_DATA = 4, X_CMD = 0x0a, X_CTRLA, X_CTRLB, X_STATUS = 0x0f };
enum { X_READ = 0x06, X_LOAD = 0x33, X_ERASE_WRITE = 0x35, X_CLEAR };
enum { X_BUSY = 0x80, X_LOADED = 0x02, X_MAPPED = 0x08 };

static const struct {
    uint16_t eeprom_start, page_bytes, write_milliseconds;
} facts[] = {
    [PAGED_NVM] = {0x1400, 64, 4},
    [BYTE_NVM] = {0x1400, 1, 11},
    [XMEGA_NVM] = {0x1000, 32, 8},
};

#define CONTROLLER(m) ((m)->firmware->bus.units)
#define MODEL(m) (CONTROLLER(m)->at.model)
#define STATE(m) (&CONTROLLER(m)->nvm)

uint32_t eeprom_start(const machine *m)
{
    return facts[MODEL(m)].eeprom_start;
}

unsigned nvm_flash_section(const machine *m)
{
    return CONTROLLER(m)->registers[CTRLB] >> FLMAP_SHIFT & LAST_SECTION;
}

static void reset(machine *m, unit *u)
{
    if (MODEL(m) == BYTE_NVM)
        u->registers[CTRLB] = LAST_SECTION << FLMAP_SHIFT;
}

static int is_busy(const machine *m)
{
    return m->avr->cycle < STATE(m)->busy_until;
}

/* The processor stands still, interrupts and all, until the write has ended. */
static void bus_wait(machine *m)
{
    if (is_busy(m)) {
        m->avr->cycle = STATE(m)->busy_until;
        m->firmware->session->bus_waits++;
    }
}

/* A second load of one place leaves the AND of both. */
static void load(machine *m, uint32_t cell, uint8_t value)
{
    nvm_controller *n = STATE(m);
    unsigned place = cell % facts[MODEL(m)].page_bytes;
    n->page[place] = n->loaded >> place & 1 ? n->page[place] & value : value;
    n->loaded |= (uint64_t)1 << place;
    n->page_start = cell - place;
}

/* Python hears of one cell at a time, so that the power can fail at any. */
void nvm_write_next_cell(machine *m)
{
    nvm_controller *n = STATE(m);
    if (n->writing) {
        int place = __builtin_ctzll(n->writing);
        n->writing &= n->writing - 1;
        report_write(m, (n->page_start + place) % m->part.eeprom_bytes, n->page[place]);
    }
}

/* Only the loaded bytes change. Erasing sets a cell's bits, and writing can only clear them. */
static void program(machine *m, int erases, int writes)
{
    nvm_controller *n = STATE(m);
    const uint8_t *cells = m->firmware->session->eeprom;
    for (unsigned place = 0; place < facts[MODEL(m)].page_bytes; place++) {
        uint8_t held = erases ? 0xff : cells[(n->page_start + place) % m->part.eeprom_bytes];
        n->page[place] = writes ? held & n->page[place] : held;
    }
    n->writing = n->loaded;
    n->loaded = 0;
    n->busy_until = m->avr->cycle + m->avr->frequency / 1000 * facts[MODEL(m)].write_milliseconds;
    refresh(m, CONTROLLER(m));
    nvm_write_next_cell(m);
}

static int is_mapped(const machine *m)
{
    return MODEL(m) != XMEGA_NVM || CONTROLLER(m)->registers[X_CTRLB] & X_MAPPED;
}

uint8_t eeprom_read(machine *m, uint32_t cell)
{
    if (!is_mapped(m))
        fail(m, "reads the EEPROM while it is not mapped", cell);
    bus_wait(m);
    return m->firmware->session->eeprom[cell];
}

void eeprom_store(machine *m, uint32_t cell, uint8_t value)
{
    uint8_t command = CONTROLLER(m)->registers[CTRLA];
    if (!is_mapped(m))
        fail(m, "stores to the EEPROM while it is not mapped", cell);
    bus_wait(m);
    load(m, cell, value);
    if (MODEL(m) != BYTE_NVM)
        return;
    if (command == BYTE_WRITE || command == BYTE_ERASE_WRITE || command == BYTE_ERASE)
        program(m, command != BYTE_WRITE, command != BYTE_ERASE);
    else
        fail(m, "stores to the EEPROM before it has given NVMCTRL a write command", cell);
}

void nvm_check_flash_read(machine *m)
{
    uint8_t command = CONTROLLER(m)->registers[X_CMD];
    if (MODEL(m) == XMEGA_NVM && command != NOCMD)
        fail(m, "reads flash while NVM.CMD holds a command", command);
}

static uint8_t read_register(machine *m, unit *u, unsigned offset)
{
    if (MODEL(m) == XMEGA_NVM && offset == X_STATUS)
        return (is_busy(m) ? X_BUSY : 0) | (STATE(m)->loaded ? X_LOADED : 0);
    if (MODEL(m) != XMEGA_NVM && offset == STATUS)
        return is_busy(m) ? EEBUSY : 0;
    if (MODEL(m) != XMEGA_NVM && offset == INTFLAGS)
        return u->flags;
    return u->registers[offset];
}

static void give_command(machine *m, uint8_t *current, uint8_t command)
{
    int is_idle_command = command == NOCMD || (MODEL(m) == BYTE_NVM && command == NOOP);
    if (!is_unlocked(m, FOR_NVMCTRL))
        fail(m, "gives NVMCTRL a command without unlocking it through CCP", command);
    else if (is_idle_command)
        *current = command;
    else if (is_busy(m))
        fail(m, "gives NVMCTRL a command while it is busy", command);
    else if (MODEL(m) == BYTE_NVM && *current > NOOP && command != *current)
        fail(m, "changes NVMCTRL's command without going through NOCMD", command);
    else if (MODEL(m) == BYTE_NVM)
        *current = command;
    else if (command == PAGE_BUFFER_CLEAR)
        STATE(m)->loaded = 0;
    else if (command > PAGE_ERASE_WRITE)
        fail(m, "gives NVMCTRL a command that is not modelled", command);
    else if (!STATE(m)->loaded)
        fail(m, "gives NVMCTRL a page command before it has stored a byte", command);
    else
        program(m, command != PAGE_WRITE, command != PAGE_ERASE);
}

static void xmega_write(machine *m, uint8_t *r, unsigned offset, uint8_t value)
{
    uint32_t cell = pair(r + X_ADDR) % m->part.eeprom_bytes;
    int loads = offset == X_DATA && r[X_CMD] == X_LOAD;
    if (is_busy(m))
        fail(m, "writes to the NVM controller while it is busy", offset);
    else if (is_mapped(m) && (loads || (offset == X_CTRLA && r[X_CMD] == X_READ)))
        fail(m, "reads or loads the EEPROM by a command while it is mapped", cell);
    else if (loads)
        load(m, cell, value);
    else if (offset != X_CTRLA)
        r[offset] = value;
    else if (!is_unlocked(m, FOR_REGISTERS))
        fail(m, "starts an NVM command without unlocking it through CCP", r[X_CMD]);
    else if (r[X_CMD] == X_READ)
        r[X_DATA] = m->firmware->session->eeprom[cell];
    else if (r[X_CMD] == X_CLEAR)
        STATE(m)->loaded = 0;
    else if (r[X_CMD] == X_ERASE_WRITE)
        program(m, 1, 1);
    else
        fail(m, "starts an NVM command that is not modelled", r[X_CMD]);
}

static void write_register(machine *m, unit *u, unsigned offset, uint8_t value)
{
    if (MODEL(m) == XMEGA_NVM)
        xmega_write(m, u->registers, offset, value);
    else if (offset == CTRLA)
        give_command(m, u->registers + CTRLA, value);
    else
        u->registers[offset] = value;
}

/* The flag is set whenever no write is under way. A write goes on in any sleep mode. */
static void update(machine *m, unit *u)
{
    if (is_busy(m))
        expect_cycle(u, u->nvm.busy_until);
    u->flags = is_busy(m) ? 0 : EEREADY;
    u->enabled = MODEL(m) == XMEGA_NVM ? 0 : u->registers[INTCTRL];
}

/* Waking from any sleep mode clears the page buffer. */
static void clocks_change(machine *m, unit *u)
{
    if (MODEL(m) == PAGED_NVM)
        u->nvm.loaded = 0;
}

const behaviour nvm = {
    .reset = reset,
    .read = read_register,
    .write = write_register,
    .update = update,
    .clocks_change = clocks_change,
};
