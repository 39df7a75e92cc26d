/* What Python sees of the shim. cffi reads this very file, so it has no preprocessor lines. */

typedef struct machine machine;

/* As `Kind` in chips/instructions.py. The checks rely on the order. */
enum kind {
    PLAIN, SLOW, INVALID, SYSTEM,
    LOAD, STORE, PUSH, POP,
    PORT_READ, PORT_WRITE, PORT_BIT,
    FLASH_READ, FAR_FLASH_READ,
    BRANCH, SKIP, PORT_SKIP, CALL, RETURN
};

/* What has to be known of an instruction before simavr runs it. */
typedef struct {
    uint8_t kind, words;
    uint8_t pointer;     /* the low register of X, Y or Z, or 0 for an address in the next word */
    int8_t offset;       /* added to the pointer; for a port, its address in simavr */
    int8_t step;         /* what the pointer moves by */
    int8_t extra_cycles; /* over simavr's, which are the ATmega's, when the operand is in SRAM */
} instruction;

/* One row of the table. The opcode's `offset_bits` are a number to add to the offset. */
typedef struct {
    uint16_t fixed_bits, value, offset_bits;
    instruction meaning;
} encoding;

typedef struct {
    uint32_t flash_bytes, ram_start, ram_bytes, eeprom_bytes;
    uint32_t mapped_flash; /* the data address from which `ld` reads flash, or 0 */
    uint8_t flash_sections; /* each as large as that window */
    uint8_t is_modelled, has_rampz, has_external_ram, has_aes_engine, stack_pointer_lock;
} device;

/* core.c */

machine *machine_open(const char *name, const device *part, const encoding *rows, int count);
void machine_close(machine *m);
uint8_t *machine_data(machine *m);
uint8_t *machine_flash(machine *m);
uint8_t *machine_writable(machine *m);
uint8_t *machine_engine(machine *m);

/* call.c */

typedef struct {
    /* What to run. */
    uint64_t max_cycles;
    uint32_t entry, code_end, stack_top, stack_floor, interrupts;
    uint32_t no_junk_in_i_flag; /* the stack check asks for more room if that flag is set */
    /* Forced key streams: eight of stream_bytes each and then zeros, in place of prg_block's. */
    uint32_t start_entry, block_entries[3], stream_bytes;
    const uint8_t *streams;
    /* Optional records: cycles by word address, and the target and time of each jump. */
    uint32_t *cycles_at, *jumps, max_jumps;
    /* An optional `observer` of shim.h, and its first argument. */
    uintptr_t observer, observer_context;
    /* What came of it. */
    uint32_t jump_count, lowest_sp, pc, fault_address;
    uint64_t cycles, path;
    const char *fault;
} request;

void machine_scramble(machine *m, uint64_t seed, uint32_t ram_end);
void machine_call(machine *m, request *r);

/* firmware.c */

/* As `Model`, `Role` and `Peripheral` in chips/peripherals.py. */
enum model {
    CLASSIC_EEPROM, CLASSIC_SLEEP, CLASSIC_RESET, CLASSIC_WATCHDOG, CLASSIC_USART, CLASSIC_ADC,
    NARROW_TIMER, WIDE_TIMER, POWER_REDUCTION, SIMAVRS_OWN,
    PAGED_NVM, BYTE_NVM, XMEGA_NVM, SLEEP_CONTROL, RESET_CONTROL, WATCHDOG, USART,
    FIRST_ADC, TINY_2_ADC, DX_ADC,
    TIMER_A, TIMER_B, TIMER_D, REAL_TIME_COUNTER, PERIODIC_TIMER,
    PORT, CLOCK_STATUS, INTERRUPT_STATUS
};

enum role { UNMODELLED, SETTING, INPUT };

typedef struct {
    uint8_t model, size, vectors[8], outlier_count, power_mask, detail;
    uint16_t base, outliers[4], power_register;
} peripheral;

/* Numbered as in SMCR. */
enum sleep_mode {
    IDLE, NOISE_REDUCTION, POWER_DOWN, POWER_SAVE, STANDBY = 6, EXTENDED_STANDBY, AWAKE
};

/* As `Finding` in sim/notices.py. */
enum finding {
    NOT_MODELLED, WAITS_UNMODELLED, WAITS_FOR_INPUT, WAITS_IN_VAIN,
    SWITCHED_OFF, NOT_UNLOCKED, EEPROM_BUSY, TRANSMITTER_FULL, OUTPUT_CUT, INPUT_MISSED
};

typedef struct {
    uint8_t finding;
    uint16_t address;
    uint32_t pc;
} notice;

enum stop { TIME_UP, HALTED, STUCK, CRASHED, HAS_NEWS, WROTE_EEPROM, RESTARTED };

typedef struct {
    /* The board and the program. */
    uint32_t frequency, code_end, variables_end;
    uint32_t heap_pointer; /* the address of malloc's, or 0 */
    uint32_t abort_entry, unhandled_interrupt_entry;
    uint8_t *eeprom;
    uint8_t roles[0x1400]; /* by address */
    /* What to do next. */
    uint64_t until_cycle;
    const uint8_t *input;
    uint32_t input_bytes, input_used;
    /* What came of it. */
    uint64_t cycles;
    uint32_t value, address; /* of the EEPROM's byte just written, which is Python's to store */
    uint32_t pc, fault_address, bus_waits;
    int32_t free_ram;
    const char *fault;
    uint8_t sent[4], sent_count;
    notice notices[16];
    uint8_t notice_count;
    /* Why it is stuck, or when it was last seen in a long wait on a unit that stands still. */
    uint64_t stalled_at;
    uint8_t sleep_mode;
    uint32_t polled;          /* the register that it reads in vain, if it is awake */
    uint32_t beyond_models;   /* a register whose setting might end the wait on a chip, or 0 */
    uint64_t enabled_vectors; /* a bit for each */
} session;

void firmware_attach(machine *m, session *s, const peripheral *units, int count);
enum stop firmware_run(machine *m);
uint8_t firmware_register(machine *m, uint32_t address);
