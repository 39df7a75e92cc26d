/* The units of a chip: which register is whose, whose clock runs, and whose event comes next. */
#include <string.h>

#include "firmware.h"

static const behaviour *const behaviours[] = {
    [CLASSIC_EEPROM] = &classic_eeprom,
    [CLASSIC_SLEEP] = &plain_memory,
    [CLASSIC_RESET] = &classic_reset,
    [CLASSIC_WATCHDOG] = &classic_watchdog,
    [CLASSIC_USART] = &usart,
    [CLASSIC_ADC] = &classic_adc,
    [NARROW_TIMER] = &classic_timer,
    [WIDE_TIMER] = &classic_timer,
    [POWER_REDUCTION] = &power_reduction,
    [SIMAVRS_OWN] = &plain_memory,
    [PAGED_NVM] = &nvm,
    [BYTE_NVM] = &nvm,
    [XMEGA_NVM] = &nvm,
    [SLEEP_CONTROL] = &plain_memory,
    [RESET_CONTROL] = &reset_controller,
    [WATCHDOG] = &watchdog,
    [USART] = &usart,
    [FIRST_ADC] = &adc,
    [TINY_2_ADC] = &adc,
    [DX_ADC] = &adc,
    [TIMER_A] = &timer_a,
    [TIMER_B] = &timer_b,
    [TIMER_D] = &timer_d,
    [REAL_TIME_COUNTER] = &real_time_counter,
    [PERIODIC_TIMER] = &periodic_timer,
    [PORT] = &port,
    [CLOCK_STATUS] = &clock_status,
    [INTERRUPT_STATUS] = &interrupt_status,
};

static void own(struct firmware *f, unsigned address, int index, unsigned offset)
{
    f->owners[address].unit = (uint8_t)(1 + index);
    f->owners[address].offset = (uint8_t)offset;
}

void bus_attach(machine *m)
{
    struct firmware *f = m->firmware;
    for (int i = 0; i < f->unit_count; i++) {
        const peripheral *p = f->peripherals + i;
        for (unsigned offset = 0; offset < p->size; offset++)
            own(f, p->base + offset, i, offset);
        for (unsigned n = 0; n < p->outlier_count; n++)
            own(f, p->outliers[n], i, OUTLIER + n);
    }
    hook_registers(m);
    if (!m->part.is_modelled)
        list_vectors(m);
}

void bus_reset(machine *m, uint8_t flags)
{
    struct firmware *f = m->firmware;
    memset(&f->bus, 0, sizeof f->bus);
    f->bus.sleep_mode = AWAKE;
    EACH_UNIT(m, u) {
        u->at = f->peripherals[u - f->bus.units];
        u->model = behaviours[u->at.model];
        u->synchronised_at = m->avr->cycle;
        u->is_clocked = 1;
    }
    *reset_flags(m) = flags;
    EACH_UNIT(m, u)
        if (u->model->reset)
            u->model->reset(m, u);
    refresh_all(m);
}

unit *first_unit(machine *m, enum model model)
{
    EACH_UNIT(m, u)
        if (u->at.model == model)
            return u;
    return NULL;
}

static unit *owner_of(machine *m, uint32_t address)
{
    unsigned number = m->firmware->owners[address].unit;
    return number ? m->firmware->bus.units + number - 1 : NULL;
}

static void synchronise(const machine *m, unit *u)
{
    if (u->is_clocked)
        u->now += m->avr->cycle - u->synchronised_at;
    u->synchronised_at = m->avr->cycle;
}

/* A unit without a clock keeps its flags, but asks for no interrupt until it has one again. */
static void update(machine *m, unit *u)
{
    synchronise(m, u);
    u->due = NEVER;
    u->pending = u->exceeds_at = 0;
    if (u->model->update)
        u->model->update(m, u);
    for (unsigned bits = u->is_clocked ? u->flags & u->enabled : 0; bits; bits &= bits - 1)
        u->pending |= (uint64_t)1 << u->at.vectors[__builtin_ctz(bits)];
}

static void gather(machine *m)
{
    uint64_t next_event = NEVER, pending = 0;
    EACH_UNIT(m, u) {
        next_event = earlier(next_event, u->due);
        pending |= u->pending;
    }
    m->firmware->bus.next_event = next_event;
    m->firmware->bus.pending = pending & ~(uint64_t)1; /* vector 0 stands for none */
    m->firmware->anchor.is_valid = 0;
}

void refresh(machine *m, unit *u)
{
    update(m, u);
    gather(m);
}

void refresh_due(machine *m)
{
    EACH_UNIT(m, u)
        if (u->due <= m->avr->cycle)
            update(m, u);
    gather(m);
}

void refresh_all(machine *m)
{
    EACH_UNIT(m, u)
        update(m, u);
    gather(m);
}

/* It also follows a change of PRR. Most units run while the core is awake or idle, and no more. */
void set_sleep_mode(machine *m, enum sleep_mode mode)
{
    m->firmware->bus.sleep_mode = (uint8_t)mode;
    EACH_UNIT(m, u) {
        const unit *power = u->at.power_mask ? owner_of(m, u->at.power_register) : NULL;
        u->is_switched_off = power && power->registers[0] & u->at.power_mask &&
            !(u->model->ignores_power_reduction && u->model->ignores_power_reduction(u));
        int runs = u->model->runs_in ? u->model->runs_in(u, mode) : mode == AWAKE || mode == IDLE;
        int is_clocked = runs && !u->is_switched_off;
        if (is_clocked != u->is_clocked || u->model->clocks_change) {
            synchronise(m, u);
            u->is_clocked = (uint8_t)is_clocked;
            if (u->model->clocks_change)
                u->model->clocks_change(m, u);
            if (u->model->update)
                update(m, u);
        }
    }
    gather(m);
}

static uint8_t read_unowned(machine *m, uint32_t address)
{
    struct firmware *f = m->firmware;
    uint8_t value = m->part.is_modelled ? f->bus.memory[address] : simavr_read(m, address);
    if (f->session->roles[address] == UNMODELLED) {
        notify(m, NOT_MODELLED, address);
        count_poll(m, address, value, WAITS_UNMODELLED);
    } else if (f->session->roles[address] == INPUT) {
        count_poll(m, address, value, WAITS_FOR_INPUT);
    }
    return value;
}

static void write_unowned(machine *m, uint32_t address, uint8_t value)
{
    if (m->firmware->session->roles[address] == UNMODELLED)
        notify(m, NOT_MODELLED, address);
    if (m->part.is_modelled)
        m->firmware->bus.memory[address] = value;
    else
        simavr_write(m, address, value);
}

/* A unit that PRR has switched off can be neither read nor written. */
uint8_t bus_read(machine *m, uint32_t address)
{
    unit *u = owner_of(m, address);
    unsigned offset = m->firmware->owners[address].offset;
    uint8_t value = 0;
    if (u && u->is_switched_off) {
        notify(m, SWITCHED_OFF, address);
    } else if (!u || u->at.model == SIMAVRS_OWN) {
        return read_unowned(m, address);
    } else {
        value = u->model->read ? u->model->read(m, u, offset) : u->registers[offset];
    }
    if (u->exceeds_at)
        count_poll(m, address, value, WAITS_UNMODELLED);
    else if (u->model != &port)
        skip_wait(m, address, value, u);
    return value;
}

void bus_write(machine *m, uint32_t address, uint8_t value)
{
    unit *u = owner_of(m, address);
    unsigned offset = m->firmware->owners[address].offset;
    if (u && u->is_switched_off) {
        notify(m, SWITCHED_OFF, address);
    } else if (!u || u->at.model == SIMAVRS_OWN) {
        write_unowned(m, address, value);
    } else if (u->model->write) {
        update(m, u);
        u->model->write(m, u, offset, value);
        refresh(m, u);
    } else {
        u->registers[offset] = value;
    }
}

uint8_t firmware_register(machine *m, uint32_t address)
{
    const unit *u = owner_of(m, address);
    if (u && u->is_switched_off)
        return 0;
    if (u && u->at.model != SIMAVRS_OWN)
        return u->registers[m->firmware->owners[address].offset];
    return m->part.is_modelled ? m->firmware->bus.memory[address] : m->avr->data[address];
}
