/* What Python shares with the follower. cffi reads this file, so it has no preprocessor lines. */

/* What is known of one byte, or of one flag in bit 0. */
typedef struct {
    uint8_t bits;     /* those that may depend on a secret */
    uint16_t secrets; /* a bit for each secret that they may depend on */
    uint32_t written_at;
    /*
     * The two bytes of a 16-bit sum have the serials 2k and 2k + 1, and the high one has the sum's
     * bounds. That is how an index added to a table's address is known to stay inside the table.
     */
    uint32_t serial;
    uint16_t least, most;
} mark;

/* Named after the instruction table's mnemonics. */
enum operation {
    OP_UNKNOWN,
    OP_NOP, OP_MOV, OP_MOVW, OP_LDI,
    OP_ADD, OP_ADC, OP_SUB, OP_SUBI, OP_SBC, OP_SBCI, OP_CP, OP_CPI, OP_CPC,
    OP_NEG, OP_INC, OP_DEC, OP_ADIW, OP_SBIW,
    OP_AND, OP_ANDI, OP_OR, OP_ORI, OP_EOR, OP_COM,
    OP_SWAP, OP_LSR, OP_ASR, OP_ROR, OP_BSET, OP_BCLR, OP_BLD, OP_BST,
    OP_MUL, OP_MULS, OP_MULSU, OP_FMUL, OP_FMULS, OP_FMULSU,
    OP_LD, OP_LDD, OP_LDS, OP_ST, OP_STD, OP_STS, OP_PUSH, OP_POP, OP_LPM, OP_ELPM, OP_IN, OP_OUT,
    OP_CPSE, OP_SBRC, OP_SBRS, OP_BRBS, OP_BRBC,
    OP_RJMP, OP_JMP, OP_IJMP, OP_EIJMP, OP_RCALL, OP_CALL, OP_ICALL, OP_EICALL, OP_RET
};

typedef struct {
    uint8_t operation, d, r;
    uint8_t has_constant, constant; /* in place of register r */
    uint8_t bit;                    /* of a register, or of SREG */
    uint8_t pointer;                /* the low register of X, Y or Z, or 0 */
    int8_t step;                    /* what is added to the pointer */
    uint16_t offset;                /* a displacement, a data address, or a port */
    uint8_t is_plain;               /* one word, one cycle, and only registers and flags */
    uint8_t hops;                   /* a branch over one word, which is a skip in effect */
    uint8_t has_places;
    uint16_t reached_in;            /* the number of the first call that ran it, or 0 */
} decoded;

/* Memory that a secret may index. */
typedef struct {
    uint32_t start, stop, accesses;
    uint32_t is_linked; /* in flash: its entries say where to read next, so no mask bounds that */
} table;

/* What happens just before the instruction at an address. */
enum action { AT_VALUE, AT_BIT, AT_BYTES, AT_TABLE, AT_WRITER, AT_READER }; /* see marks.py */

typedef struct {
    uint32_t address, action;
    uint32_t first;  /* register */
    uint32_t amount; /* bytes, or the number of the bit */
    uint64_t bits;   /* how many secret ones it has declassified */
    table in_ram;    /* the table that it has declared */
} place;

enum breach {
    NO_BREACH, NOT_FOLLOWED, IN_BRANCH, IN_SKIP, IN_JUMP, IN_STACK_POINTER, IN_LOAD_ADDRESS,
    IN_STORE_ADDRESS, OUTSIDE_TABLES, IN_PERIPHERAL, IN_CALLBACK_REGISTER, IN_CALLBACK_BUFFER
};

typedef struct {
    decoded *program; /* by word address */
    place *places;
    table *tables; /* in flash */
    uint32_t program_words, place_count, table_count;
    uint32_t ram_start, ram_end, mapped_flash_start, return_address_bytes;

    mark registers[32], flags[8], engine, data[65536];
    uint16_t flash_secrets[65536], secrets_in_flash; /* by address, and all of them */

    uint32_t call, pc, serial;
    uint32_t optional_pc; /* an instruction that a secret may skip, already accounted for */
    uint16_t skipped_by;  /* the secrets of that skip, while it is being accounted for */

    /* Branches to turn the other way, in order, so as to enter code that no call reaches. */
    uint32_t turns[8], turn_count, turns_made;
    uint32_t familiar; /* instructions since the last one that only such a turn reaches */
    uint32_t true_calls; /* the calls up to this number were made without turns */

    uint32_t breach;
    mark culprit;
} follower;

/* Moves the marks as the instruction at `pc` is about to move the data. Nonzero on a breach. */
int follow(void *context, uint32_t pc, const uint8_t *data, const uint8_t *sreg);
