/* The counting that all timers share, done in one step for any length of time. */
#include "firmware.h"

/* A prescaler runs freely, so ticks fall at fixed times. The products stay within 64 bits. */
static uint64_t ticks_by(pace p, uint64_t time)
{
    if (p.ticks == 1)
        return time / p.cycles;
    return time / p.cycles * p.ticks + time % p.cycles * p.ticks / p.cycles;
}

static uint64_t time_of(pace p, uint64_t tick)
{
    if (p.ticks == 1)
        return tick * p.cycles;
    return tick / p.ticks * p.cycles + (tick % p.ticks * p.cycles + p.ticks - 1) / p.ticks;
}

/* A lap has one position for each tick. Those past the top are the way down. */
static uint32_t lap(const course *k)
{
    return k->turns_at_top && k->top ? 2 * k->top : k->top + 1;
}

static uint32_t position(const counter *c, const course *k)
{
    return k->turns_at_top && c->is_falling && c->count ? lap(k) - c->count : c->count;
}

static uint64_t ticks_to_leave(uint32_t from, uint32_t target, uint32_t length)
{
    return (target >= from ? target : target + length) - from + 1;
}

/* A count above the top runs on to the largest value, and begins its laps from 0. */
static uint64_t ticks_to_mark(const counter *c, const course *k, uint32_t count)
{
    if (c->count > k->top)
        return count >= c->count || count <= k->top ? ticks_to_leave(c->count, count, k->max + 1)
                                                    : NEVER;
    if (count > k->top)
        return NEVER;
    uint64_t rising = ticks_to_leave(position(c, k), count, lap(k));
    if (!k->turns_at_top || !count)
        return rising;
    return earlier(rising, ticks_to_leave(position(c, k), lap(k) - count, lap(k)));
}

static void advance(counter *c, const course *k, uint64_t ticks)
{
    if (c->count > k->top) {
        if (ticks <= k->max - c->count) {
            c->count += (uint32_t)ticks;
            return;
        }
        ticks -= k->max + 1 - c->count;
        c->count = 0;
    }
    uint32_t reached = (uint32_t)((position(c, k) + ticks) % lap(k));
    c->is_falling = reached > k->top;
    c->count = c->is_falling ? lap(k) - reached : reached;
}

/* Returns the flags as they are now, and expects the next one that is still clear. */
uint8_t count_on(const machine *m, unit *u, counter *c, const course *k, uint8_t flags)
{
    uint64_t seen = c->seen, soonest = NEVER;
    c->seen = u->now;
    if (!k->pace.ticks)
        return flags;
    uint64_t tick = ticks_by(k->pace, u->now), ticks = tick - ticks_by(k->pace, seen);
    for (unsigned clear = k->marked & ~flags; clear; clear &= clear - 1) {
        int number = __builtin_ctz(clear);
        uint64_t needed = ticks_to_mark(c, k, k->marks[number]);
        if (needed <= ticks)
            flags |= (uint8_t)(1 << number);
        else
            soonest = earlier(soonest, needed);
    }
    advance(c, k, ticks);
    if (soonest != NEVER)
        expect(m, u, time_of(k->pace, tick - ticks + soonest));
    return flags;
}
