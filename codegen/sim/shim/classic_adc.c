/*
 * The ADC of the classic chips. All pins are at 0 V and the supply at 3.3 V. A unit's `detail` is
 * the channel of the bandgap, with which a program measures its battery.
 */
#include "firmware.h"

enum { ADCL, ADCH, ADCSRA, ADCSRB, ADMUX };
enum { ADEN = 0x80, ADSC = 0x40, ADATE = 0x20, ADIF = 0x10, ADIE = 0x08, PRESCALER = 0x07 };
enum { INTERNAL_REFERENCE = 0x80, REFERENCE = 0xc0, ADLAR = 0x20, CHANNEL = 0x1f };
enum { PIN_CHANNELS = 8, SMALL_CHIPS_BANDGAP = 0x0e };
enum { TRIGGER = 0x07, FREE_RUNNING = 0, FIRST_TIMER_TRIGGER = 3, LAST_TIMER_TRIGGER = 6 };
enum { FIRST_TICKS = 25, USUAL_TICKS = 13, FULL_SCALE = 1023 };
enum { BANDGAP_MILLIVOLTS = 1100, HIGH_REFERENCE_MILLIVOLTS = 2560, SUPPLY_MILLIVOLTS = 3300 };

static uint64_t conversion_cycles(const unit *u)
{
    unsigned shift = u->registers[ADCSRA] & PRESCALER;
    return (uint64_t)(u->adc.is_warm ? USUAL_TICKS : FIRST_TICKS) << (shift ? shift : 1);
}

static void start(machine *m, unit *u, uint64_t time)
{
    uint8_t *r = u->registers;
    unsigned channel = r[ADMUX] & CHANNEL;
    if (!(r[ADCSRA] & ADEN) || r[ADCSRA] & ADSC)
        return;
    if (channel >= PIN_CHANNELS && (channel | 1) != (u->at.detail | 1u)) /* the next is ground */
        notify_of(m, u, NOT_MODELLED, ADMUX);
    r[ADCSRA] |= ADSC;
    u->adc.selection = r[ADMUX];
    u->adc.done_at = time + conversion_cycles(u);
    u->adc.is_warm = 1;
}

static unsigned reading(const unit *u)
{
    uint8_t selection = u->adc.selection;
    int has_high_reference = u->at.detail != SMALL_CHIPS_BANDGAP;
    unsigned reference = !(selection & INTERNAL_REFERENCE)          ? SUPPLY_MILLIVOLTS
        : has_high_reference && (selection & REFERENCE) == REFERENCE ? HIGH_REFERENCE_MILLIVOLTS
                                                                     : BANDGAP_MILLIVOLTS;
    return (selection & CHANNEL) == u->at.detail ? FULL_SCALE * BANDGAP_MILLIVOLTS / reference : 0;
}

static int is_triggered_by(const unit *u, unsigned trigger)
{
    return u->registers[ADCSRA] & ADATE && (u->registers[ADCSRB] & TRIGGER) == trigger;
}

static void update(machine *m, unit *u)
{
    uint8_t *r = u->registers;
    unsigned trigger = r[ADCSRB] & TRIGGER;
    int is_free_running = is_triggered_by(u, FREE_RUNNING);
    if (r[ADCSRA] & ADSC && u->now >= u->adc.done_at) {
        set_pair(r + ADCL, reading(u) << (r[ADMUX] & ADLAR ? 6 : 0));
        r[ADCSRA] = (r[ADCSRA] | ADIF) & (uint8_t)~ADSC;
        if (is_free_running)
            start(m, u, u->now - (u->now - u->adc.done_at) % conversion_cycles(u));
    }
    /* Once the flag is set, running freely changes nothing but the result. */
    if (r[ADCSRA] & ADSC && !(is_free_running && r[ADCSRA] & ADIF))
        expect(m, u, u->adc.done_at);
    int is_timer = trigger >= FIRST_TIMER_TRIGGER && trigger <= LAST_TIMER_TRIGGER;
    if (r[ADCSRA] & ADATE && !is_free_running && !is_timer)
        exceed_model(m, u, ADCSRB);
    u->is_armed = r[ADCSRA] & ADEN && r[ADCSRA] & ADATE && is_timer;
    u->flags = !!(r[ADCSRA] & ADIF);
    u->enabled = !!(r[ADCSRA] & ADIE);
}

static uint8_t read_register(machine *m, unit *u, unsigned offset)
{
    if (offset <= ADCH)
        refresh(m, u);
    return u->registers[offset];
}

static void write_register(machine *m, unit *u, unsigned offset, uint8_t value)
{
    uint8_t *r = u->registers;
    if (offset == ADCSRA) {
        uint8_t kept = (value & ADEN ? ADSC : 0) | (~value & ADIF);
        r[ADCSRA] = (r[ADCSRA] & kept) | (value & ~(ADSC | ADIF));
        u->adc.is_warm &= !!(value & ADEN);
        if (value & ADSC)
            start(m, u, u->now);
    } else if (offset > ADCH) {
        r[offset] = value;
    }
}

/* A conversion begins when the chosen flag of a timer rises. */
void trigger_adc(machine *m, unsigned timer, uint8_t risen_flags)
{
    static const struct {
        uint8_t timer, flag;
    } sources[] = {{0, 0x02}, {0, 0x01}, {1, 0x04}, {1, 0x01}};
    unit *u = first_unit(m, CLASSIC_ADC);
    for (unsigned i = 0; u && u->is_clocked && i < sizeof sources / sizeof *sources; i++)
        if (is_triggered_by(u, FIRST_TIMER_TRIGGER + i) && sources[i].timer == timer &&
            sources[i].flag & risen_flags) {
            refresh(m, u);
            start(m, u, u->now);
            refresh(m, u);
        }
}

static void acknowledge(unit *u, uint8_t flag)
{
    (void)flag;
    u->registers[ADCSRA] &= (uint8_t)~ADIF;
}

/* Falling asleep in the idle or the noise reduction mode starts a conversion. */
static void clocks_change(machine *m, unit *u)
{
    if (u->is_clocked && m->firmware->bus.sleep_mode != AWAKE)
        start(m, u, u->now);
}

const behaviour classic_adc = {
    .read = read_register,
    .write = write_register,
    .update = update,
    .acknowledge = acknowledge,
    .runs_in = runs_in_noise_reduction,
    .clocks_change = clocks_change,
};
