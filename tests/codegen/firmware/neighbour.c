/*
 * Draws a seed beside a program that uses the EEPROM too, and leaves what happened in variables.
 * With BUSY_TIMER, a handler reads one cell at uneven times, and now and then counts in another.
 */
#include <avr/eeprom.h>
#include <avr/interrupt.h>

#include "binlwe2_randombytes.h"

enum { SETTING_CELL = 4, COUNTER_CELL = 5, SETTING = 0x5a };

uint8_t seed[32];
volatile uint8_t result = 1, misreads, count, before[4], after[4];
volatile uint16_t reads;

#ifdef NVMCTRL
#define CELL(number) (*(volatile uint8_t *)(MAPPED_EEPROM_START + (number)))
#define COMMAND(code) _PROTECTED_WRITE_SPM(NVMCTRL.CTRLA, code)
#define IS_READY (!(NVMCTRL.STATUS & NVMCTRL_EEBUSY_bm))
#define READ(cell) CELL(cell)
#if EEPROM_PAGE_SIZE == 1
#define WRITE(cell, value) do { \
    COMMAND(0); COMMAND(NVMCTRL_CMD_EEERWR_gc); CELL(cell) = value; } while (0)
#else
#define WRITE(cell, value) do { \
    CELL(cell) = value; COMMAND(NVMCTRL_CMD_PAGEERASEWRITE_gc); } while (0)
#endif
#define TIMER_vect TCB0_INT_vect
#define START_TIMER() (TCB0.CCMP = 200, TCB0.INTCTRL = TCB_CAPT_bm, TCB0.CTRLA = TCB_ENABLE_bm)
#define AGAIN_IN(cycles) (TCB0.INTFLAGS = TCB_CAPT_bm, TCB0.CCMP = 255, TCB0.CNT = 255 - (cycles))
#else
#define IS_READY eeprom_is_ready()
#define READ(cell) eeprom_read_byte((uint8_t *)cell)
#define WRITE(cell, value) eeprom_write_byte((uint8_t *)cell, value)
#define TIMER_vect TIMER0_OVF_vect
#define START_TIMER() (TIMSK0 = _BV(TOIE0), TCCR0B = _BV(CS00))
#define AGAIN_IN(cycles) (TCNT0 = -(cycles), TIFR0 = _BV(TOV0))
#endif

#ifdef BUSY_TIMER
ISR(TIMER_vect)
{
    static uint16_t chance = 1;
    chance = chance * 25173 + 13849;
    if (IS_READY) {
        misreads += READ(SETTING_CELL) != SETTING;
        if (++reads % 32 == 0)
            WRITE(COUNTER_CELL, ++count);
    }
    AGAIN_IN(50 + (chance >> 10));
}
#endif

#ifdef VARIABLE_BYTES
uint8_t EEMEM stored[VARIABLE_BYTES];
#endif

static void note_registers(volatile uint8_t *copy)
{
#ifdef NVMCTRL
    copy[0] = NVMCTRL.CTRLA;
#elif defined(NVM_CMD)
    copy[0] = NVM_CTRLB;
#else
    copy[0] = EECR, copy[1] = EEARL, copy[2] = EEARH, copy[3] = EEDR;
#endif
}

int main(void)
{
#ifdef VARIABLE_BYTES
    before[0] = READ((uint16_t)stored);
#endif
#ifdef PREPARE
    PREPARE;
#endif
#ifdef BUSY_TIMER
    START_TIMER();
    sei();
#endif
    note_registers(before);
    result = rlwe_randombytes(seed, sizeof seed);
    cli();
    note_registers(after);
    return 0;
}
