/* What the parts that run a whole program share. */
#ifndef FIRMWARE_H
#define FIRMWARE_H

#include "shim.h"
#include "unit.h"

#define MOST_UNITS 32
#define HOOKS 280 /* simavr has handlers for so many addresses, from PORTS on */
#define MOST_VECTORS 64
#define PORT_COUNT 0x40 /* the registers that `in` and `out` reach */
#define REGISTER_SPACE (sizeof ((session *)0)->roles)

/* All of the peripherals and the interrupt logic that a reset clears. */
typedef struct {
    unit units[MOST_UNITS], *serial;
    uint8_t memory[REGISTER_SPACE]; /* on a modelled core, the registers that have no unit */
    uint64_t next_event;
    uint64_t pending;        /* a bit for each vector that a unit asks for */
    uint8_t simavrs_pending; /* whether one of its own peripherals may ask for one */
    uint8_t sleep_mode, in_handler, held_off;
    uint8_t key, unlocked_for; /* what CCP was given, and for how many more instructions */
    uint8_t watchdog_resets;   /* so a program that stands still has not ended */
    uint8_t reset_cause;       /* a flag of the reset that is about to happen, or 0 */
} bus;

/* The state at a read of a register, to recognise a loop that comes back to it unchanged. */
typedef struct {
    uint8_t is_valid, value, reads_usart, reads_busy_unit;
    uint32_t pc;
    uint64_t cycle;
    uint8_t registers[32], flags[8], stack_pointer[2];
} anchor;

/* Reads of one register by one instruction, with one result. */
typedef struct {
    uint64_t since, cycles_in_vain;
    uint32_t pc, count;
    uint8_t value;
} poll;

struct firmware {
    session *session;
    enum stop stop;
    uint8_t half_written, since_load, is_loaded_sp, on_other_stack;
    peripheral peripherals[MOST_UNITS];
    int unit_count;
    struct {
        uint8_t unit, offset; /* the unit counts from 1, and 0 is none */
    } owners[REGISTER_SPACE];
    struct {
        avr_io_read_t read;
        avr_io_write_t write;
        void *reader, *writer;
    } simavrs[HOOKS]; /* its own handlers, on a classic chip */
    avr_int_vector_t *simavrs_vectors[MOST_VECTORS];
    int vector_count;
    bus bus;
    anchor anchor;
    uint16_t noticed[REGISTER_SPACE]; /* a bit for each finding */
    poll polls[REGISTER_SPACE];
};

#define EACH_UNIT(m, u) \
    for (unit *u = (m)->firmware->bus.units; \
         u < (m)->firmware->bus.units + (m)->firmware->unit_count; u++)

static inline uint64_t earlier(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint16_t running_opcode(const machine *m)
{
    return pair(m->avr->flash + m->avr->pc);
}

/* Python hears of it when this instruction has ended. */
static inline void stop_for(machine *m, enum stop why)
{
    if (m->firmware->stop == TIME_UP || m->firmware->stop == HAS_NEWS)
        m->firmware->stop = why;
}

static inline void report_write(machine *m, uint32_t cell, uint8_t value)
{
    m->firmware->session->address = cell;
    m->firmware->session->value = value;
    m->firmware->stop = WROTE_EEPROM;
}

/* bus.c: the units' registers, clocks and events. */
void bus_attach(machine *m);
void bus_reset(machine *m, uint8_t reset_flags);
uint8_t bus_read(machine *m, uint32_t address);
void bus_write(machine *m, uint32_t address, uint8_t value);
unit *first_unit(machine *m, enum model model);
void refresh(machine *m, unit *u);
void refresh_due(machine *m);
void refresh_all(machine *m);
void set_sleep_mode(machine *m, enum sleep_mode mode);

/* interrupts.c. After each instruction, `settle` lets time pass and takes interrupts. */
uint32_t run_system_instruction(machine *m, instruction next);
void settle(machine *m);

static inline void hold_off_interrupts(bus *b)
{
    if (b->held_off < 2)
        b->held_off = 2; /* this instruction and the next */
}

/* waits.c */
void notify(machine *m, enum finding finding, uint32_t address);
void count_poll(machine *m, uint32_t address, uint8_t value, enum finding finding);
void skip_wait(machine *m, uint32_t address, uint8_t value, const unit *u);
void skip_empty_loop(machine *m);
void sleep_on(machine *m);

/* classic.c: what remains of simavr's peripherals. */
void hook_registers(machine *m);
void list_vectors(machine *m);
void simavr_run_events(machine *m);
uint8_t simavr_read(machine *m, uint32_t address);
void simavr_write(machine *m, uint32_t address, uint8_t value);
uint64_t simavr_requests(machine *m);
void simavr_acknowledge(machine *m, unsigned number);
uint64_t simavr_next_event(const machine *m);
void simavr_postpone(machine *m, uint64_t cycles);

/* data_space.c: of a modelled core. */
uint32_t modelled_step(machine *m, instruction next);

/* simavr holds these, so that `in` and `out` reach them without a detour. */
static inline int is_core_port(const machine *m, uint32_t address)
{
    return address < PORT_COUNT && !m->firmware->owners[address].unit &&
        m->firmware->session->roles[address] == SETTING;
}

/* Whether CCP has just been given this key. A protected register ignores any other write. */
enum { FOR_NVMCTRL = 0x9d, FOR_REGISTERS = 0xd8 };

static inline int is_unlocked(const machine *m, uint8_t key)
{
    return m->firmware->bus.unlocked_for && m->firmware->bus.key == key;
}

/* system.c. Both families have the first two flags in the same place. */
enum { POWER_ON_FLAG = 0x01, WATCHDOG_FLAG = 0x08, SOFTWARE_RESET_FLAG = 0x10 };
uint8_t *reset_flags(machine *m);
enum sleep_mode chosen_sleep_mode(machine *m);

static inline void ask_for_reset(machine *m, uint8_t cause)
{
    m->firmware->bus.reset_cause = cause;
}

/* firmware.c */
void restart(machine *m);

/* watchdog.c, usart.c and classic_adc.c */
void kick_watchdog(machine *m);
void usart_finish(machine *m);
void usart_cut(machine *m, unit *u);
int is_listening(machine *m, int is_polled);
void trigger_adc(machine *m, unsigned timer, uint8_t risen_flags);

/* nvm.c. The controller is always the first unit. */
uint32_t eeprom_start(const machine *m);
uint8_t eeprom_read(machine *m, uint32_t cell);
void eeprom_store(machine *m, uint32_t cell, uint8_t value);
void nvm_check_flash_read(machine *m);
unsigned nvm_flash_section(const machine *m);
void nvm_write_next_cell(machine *m);

/* For the models: the unit is to be updated at this cycle, whether or not it has a clock. */
static inline void expect_cycle(unit *u, uint64_t cycle)
{
    u->due = earlier(u->due, cycle);
}

/* The same for a later time on the unit's own clock. */
static inline void expect(const machine *m, unit *u, uint64_t time)
{
    if (u->is_clocked)
        expect_cycle(u, m->avr->cycle + (time - u->now));
}

static inline uint32_t address_in(const unit *u, unsigned offset)
{
    return offset < OUTLIER ? u->at.base + offset : u->at.outliers[offset - OUTLIER];
}

static inline void notify_of(machine *m, const unit *u, enum finding finding, unsigned offset)
{
    notify(m, finding, address_in(u, offset));
}

/* The register asks for something that the model lacks, and that might wake a chip. */
static inline void exceed_model(machine *m, unit *u, unsigned offset)
{
    notify_of(m, u, NOT_MODELLED, offset);
    u->exceeds_at = (uint8_t)(1 + offset);
}

/* For a register in which a 1 is an order: `sbi` and `cbi` write their own bit only. */
static inline uint8_t ones_written(const machine *m, uint8_t value)
{
    uint16_t opcode = running_opcode(m);
    return m->decoded[opcode].kind == PORT_BIT ? value & 1 << (opcode & 7) : value;
}

#endif
