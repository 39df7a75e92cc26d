/*
 * A unit is one peripheral, and its model says how it behaves. Nothing happens in a unit between
 * its events, so it is only updated when one is due or the program touches it.
 */
#ifndef UNIT_H
#define UNIT_H

#include "shim.h"

#define NEVER UINT64_MAX
#define OUTLIER 0x40 /* the offset of the first register that lies apart from the rest */
#define MOST_PAGE_BYTES 64

/* counter.c */

/* So many ticks in so many cycles. Without ticks, a counter stands still. */
typedef struct {
    uint64_t ticks, cycles;
} pace;

/* How a counter runs. Flag number n is set when it leaves marks[n], if `marked` has that bit. */
typedef struct {
    pace pace;
    uint32_t top, max, marks[8];
    uint8_t marked, turns_at_top;
} course;

typedef struct {
    uint64_t seen; /* the unit's time, when the count was right */
    uint32_t count;
    uint8_t is_falling;
} counter;

typedef struct {
    uint8_t page[MOST_PAGE_BYTES];
    uint64_t loaded, writing; /* a bit for each byte of the page */
    uint32_t page_start;
    uint64_t busy_until;
} nvm_controller;

typedef struct {
    peripheral at;
    const struct behaviour *model;
    uint8_t registers[OUTLIER + 4];
    /* Its own time is in cycles, and passes only while it has a clock. */
    uint64_t now, synchronised_at, due;
    uint8_t is_clocked, is_switched_off;
    uint8_t is_armed; /* another unit may start it */
    /* What `update` leaves: its interrupts, by the bits of `at.vectors`. */
    uint8_t flags, enabled, exceeds_at;
    uint64_t pending;
    union {
        struct {
            counter counter, second_counter;
            uint8_t latch; /* for the other byte of a 16-bit register */
        } timer;
        struct {
            uint64_t sent_at, arrives_at; /* the first is its own time; 0 is no byte */
            uint8_t shifting, waiting, is_cut, is_unheard;
        } usart;
        struct {
            uint64_t done_at;
            uint8_t is_converting, is_warm, selection;
        } adc;
        struct {
            uint64_t kicked_at, open_until;
            uint8_t has_window;
        } watchdog;
        struct {
            uint64_t busy_until, open_until;
        } eeprom;
        nvm_controller nvm;
    };
} unit;

/* Any may be NULL. Registers then act as memory, and the clock runs in the idle mode only. */
typedef struct behaviour {
    void (*reset)(machine *m, unit *u);
    uint8_t (*read)(machine *m, unit *u, unsigned offset);
    void (*write)(machine *m, unit *u, unsigned offset, uint8_t value);
    void (*update)(machine *m, unit *u); /* up to now; it then expects its next event */
    void (*acknowledge)(unit *u, uint8_t flag); /* its interrupt's handler is entered */
    int (*runs_in)(const unit *u, enum sleep_mode mode);
    int (*ignores_power_reduction)(const unit *u);
    void (*clocks_change)(machine *m, unit *u);
} behaviour;

extern const behaviour classic_eeprom, classic_watchdog, classic_adc, classic_timer;
extern const behaviour classic_reset, power_reduction, reset_controller, plain_memory;
extern const behaviour nvm, watchdog, usart, adc, port, clock_status, interrupt_status;
extern const behaviour timer_a, timer_b, timer_d, real_time_counter, periodic_timer;

uint8_t count_on(const machine *m, unit *u, counter *c, const course *k, uint8_t flags);

static inline void mark(course *k, unsigned flag_number, uint32_t count)
{
    k->marks[flag_number] = count;
    k->marked |= (uint8_t)(1 << flag_number);
}

static inline int runs_always(const unit *u, enum sleep_mode mode)
{
    (void)u, (void)mode;
    return 1;
}

static inline int runs_with_standby_bit(enum sleep_mode mode, int is_set)
{
    return mode == AWAKE || mode == IDLE || (mode == STANDBY && is_set);
}

/* The ADC and the EEPROM of a classic chip. */
static inline int runs_in_noise_reduction(const unit *u, enum sleep_mode mode)
{
    (void)u;
    return mode == AWAKE || mode == IDLE || mode == NOISE_REDUCTION;
}

static inline void set_pair(uint8_t *bytes, uint32_t value)
{
    bytes[0] = (uint8_t)value, bytes[1] = (uint8_t)(value >> 8);
}

#endif
