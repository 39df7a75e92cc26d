/* The three ADCs of AVRxt, as far as a program waits for them. Every input is at 0 V. */
#include "firmware.h"

enum { CTRLA, RESULT = 0x10, ENABLE = 0x01, RUNS_IN_STANDBY = 0x80, RESULT_READY = 0x01 };
enum { START = 0x01, STOP = 0x02, FREE_RUNNING = 0x02, WINDOW_MODE = 0x07 };
enum { T2_STATUS = 6, T2_FREE_RUNNING = 0x20, T2_SAMPLE_READY = 0x02, T2_SAMPLE = 0x14 };
enum { T2_START = 0x07, T2_AT_ONCE = 1, T2_ON_CHANNEL, T2_ON_NEGATIVE_CHANNEL };
enum { T2_SERIES = 0x20, T2_BURST = 0x40, T2_NEGATIVE_CHANNEL = 0x0d };

typedef struct {
    uint8_t command, enabled, flags, channel, prescaler, sample_count, sample_length;
    uint8_t window, events; /* the latter is 0 where the command chooses them */
    uint8_t first_internal_channel, least_ticks;
    uint16_t dividers[16];
} layout;

static const layout layouts[] = {
    [FIRST_ADC] = {8, 0x0a, 0x0b, 6, 2, 1, 5, 4, 9, 0x1b, 13,
                   {2, 4, 8, 16, 32, 64, 128, 256, 2, 4, 8, 16, 32, 64, 128, 256}},
    [DX_ADC] = {0x0a, 0x0c, 0x0d, 8, 2, 1, 5, 4, 0x0b, 0x40, 15,
                {2, 4, 8, 12, 16, 20, 24, 28, 32, 48, 64, 96, 128, 256, 256, 256}},
    [TINY_2_ADC] = {0x0a, 4, 5, 0x0c, 1, 9, 8, 3, 0, 0x30, 15,
                    {2, 4, 6, 8, 10, 12, 14, 16, 20, 24, 28, 32, 40, 48, 56, 64}},
};

static int is_tiny_2(const unit *u)
{
    return u->at.model == TINY_2_ADC;
}

static int is_free_running(const unit *u)
{
    return is_tiny_2(u) ? u->registers[layouts[TINY_2_ADC].sample_count] & T2_FREE_RUNNING
                        : u->registers[CTRLA] & FREE_RUNNING;
}

static uint64_t conversion_cycles(const unit *u)
{
    const layout *l = layouts + u->at.model;
    const uint8_t *r = u->registers;
    uint64_t ticks = l->least_ticks + r[l->sample_length];
    if (!is_tiny_2(u) || r[l->command] & T2_BURST)
        ticks <<= r[l->sample_count] & 0x0f;
    return ticks * l->dividers[r[l->prescaler] & 0x0f];
}

static void start(machine *m, unit *u)
{
    const layout *l = layouts + u->at.model;
    if (!(u->registers[CTRLA] & ENABLE) || u->adc.is_converting)
        return;
    if (u->registers[l->channel] >= l->first_internal_channel)
        notify_of(m, u, NOT_MODELLED, l->channel);
    u->adc.is_converting = 1;
    u->adc.done_at = u->now + conversion_cycles(u);
}

static void check_settings(machine *m, unit *u)
{
    const layout *l = layouts + u->at.model;
    const uint8_t *r = u->registers;
    if (r[l->window] & WINDOW_MODE)
        exceed_model(m, u, l->window);
    if (l->events && r[l->events])
        exceed_model(m, u, l->events);
    if (is_tiny_2(u) && ((r[l->command] & T2_START) > T2_ON_NEGATIVE_CHANNEL ||
                         (r[l->command] & (T2_BURST | T2_SERIES)) == T2_SERIES))
        exceed_model(m, u, l->command);
}

static void update(machine *m, unit *u)
{
    const layout *l = layouts + u->at.model;
    uint8_t *r = u->registers, ready = is_tiny_2(u) ? RESULT_READY | T2_SAMPLE_READY : RESULT_READY;
    if (u->adc.is_converting && u->now >= u->adc.done_at) {
        uint64_t length = conversion_cycles(u);
        r[l->flags] |= ready;
        u->adc.is_converting = !!is_free_running(u);
        u->adc.done_at = u->now - (u->now - u->adc.done_at) % length + length;
    }
    if (u->adc.is_converting && !(is_free_running(u) && r[l->flags] == ready))
        expect(m, u, u->adc.done_at);
    if (!is_tiny_2(u))
        r[l->command] = u->adc.is_converting ? START : 0;
    else if (!(r[T2_STATUS] = u->adc.is_converting) && (r[l->command] & T2_START) == T2_AT_ONCE)
        r[l->command] &= (uint8_t)~T2_START;
    check_settings(m, u);
    u->flags = r[l->flags];
    u->enabled = r[l->enabled];
}

/* Reading a result clears its flag. */
static uint8_t read_register(machine *m, unit *u, unsigned offset)
{
    int is_sample = is_tiny_2(u) && offset == T2_SAMPLE;
    if (is_sample || offset == RESULT || offset == RESULT + 1) {
        refresh(m, u);
        u->registers[layouts[u->at.model].flags] &= is_sample ? ~T2_SAMPLE_READY : ~RESULT_READY;
        refresh(m, u);
    }
    return u->registers[offset];
}

static void obey_tiny_2(machine *m, unit *u, unsigned offset)
{
    const layout *l = layouts + TINY_2_ADC;
    unsigned when = u->registers[l->command] & T2_START;
    if (offset == l->command && !when)
        u->adc.is_converting = 0;
    else if ((offset == l->command && when == T2_AT_ONCE) ||
             (offset == l->channel && when == T2_ON_CHANNEL) ||
             (offset == T2_NEGATIVE_CHANNEL && when == T2_ON_NEGATIVE_CHANNEL))
        start(m, u);
}

static void write_register(machine *m, unit *u, unsigned offset, uint8_t value)
{
    const layout *l = layouts + u->at.model;
    uint8_t *r = u->registers;
    r[offset] = offset == l->flags ? r[offset] & ~value : value;
    if (!(r[CTRLA] & ENABLE))
        u->adc.is_converting = 0;
    else if (is_tiny_2(u))
        obey_tiny_2(m, u, offset);
    else if (offset == l->command && value & STOP && u->at.model == DX_ADC)
        u->adc.is_converting = 0;
    else if (offset == l->command && value & START)
        start(m, u);
}

static int runs_in(const unit *u, enum sleep_mode mode)
{
    return runs_with_standby_bit(mode, u->registers[CTRLA] & RUNS_IN_STANDBY);
}

const behaviour adc = {
    .read = read_register,
    .write = write_register,
    .update = update,
    .runs_in = runs_in,
};
