/*
 * The USARTs of both families, in their asynchronous mode. One is the serial port: the first of a
 * classic chip, and on AVRxt the first to be enabled. A byte is out when its frame has ended.
 * Input waits until the receiver is on and the last byte has been read.
 */
#include "firmware.h"

enum { RECEIVED = 0x80, ALL_SENT = 0x40, HAS_ROOM = 0x20 };
enum { TWO_STOP_BITS = 0x08, PARITY = 0x20, OTHER_MODES = 0xc0 }; /* in the format */
enum { UBRRL = 4, U2X = 0x02, MPCM = 0x01, UCSZ2 = 0x04 };         /* classic */
enum { RXDATAH = 1, BAUD = 8, BAUD_SCALE = 64, SPEED = 0x06, DOUBLE_SPEED = 0x02 };
enum { SFDEN = 0x10, FRAME_BEGUN = 0x10, OTHER_ENABLES = 0x0c };

typedef struct {
    uint8_t received, sent, status, enabled, control, format; /* registers */
    uint8_t receiver_on, transmitter_on, size_shift;
} layout;

static const layout layouts[] = {
    [CLASSIC_USART] = {6, 6, 0, 1, 1, 2, 0x10, 0x08, 1},
    [USART] = {0, 2, 4, 5, 6, 7, 0x80, 0x40, 0},
};

#define AT(u, name) ((u)->registers[layouts[(u)->at.model].name])
#define IS_ON(u, part) (AT(u, control) & layouts[(u)->at.model].part##_on)

static int is_classic(const unit *u)
{
    return u->at.model == CLASSIC_USART;
}

static uint8_t flag_bits(const unit *u)
{
    return RECEIVED | ALL_SENT | HAS_ROOM | (is_classic(u) ? 0 : FRAME_BEGUN);
}

static void reset(machine *m, unit *u)
{
    AT(u, status) = HAS_ROOM;
    AT(u, format) = (uint8_t)(3 << layouts[u->at.model].size_shift);
    if (is_classic(u) && !m->firmware->bus.serial)
        m->firmware->bus.serial = u;
}

static unsigned data_bits(const unit *u)
{
    if ((is_classic(u) ? AT(u, control) : AT(u, format)) & UCSZ2)
        return 9;
    return 5 + (AT(u, format) >> layouts[u->at.model].size_shift & 3);
}

static uint8_t cut_to_size(const unit *u, uint8_t byte)
{
    return (uint8_t)(byte & ((1u << data_bits(u)) - 1));
}

static uint64_t frame_cycles(const unit *u)
{
    uint8_t format = AT(u, format);
    uint64_t bits = 2 + data_bits(u) + !!(format & PARITY) + !!(format & TWO_STOP_BITS);
    if (is_classic(u))
        return bits * (AT(u, status) & U2X ? 8 : 16) * (1 + (pair(u->registers + UBRRL) & 0xfff));
    unsigned samples = (AT(u, control) & SPEED) == DOUBLE_SPEED ? 8 : 16;
    return 1 + bits * samples * pair(u->registers + BAUD) / BAUD_SCALE;
}

static void deliver(machine *m, const unit *u, uint8_t byte)
{
    session *s = m->firmware->session;
    if (u == m->firmware->bus.serial) {
        s->sent[s->sent_count++] = byte;
        stop_for(m, HAS_NEWS);
    }
}

/* One byte may wait while another is shifted out. Both go even if the transmitter is disabled. */
static void end_frame(machine *m, unit *u)
{
    if (!u->usart.is_cut)
        deliver(m, u, u->usart.shifting);
    u->usart.is_cut = 0;
    u->usart.shifting = u->usart.waiting;
    u->usart.sent_at = AT(u, status) & HAS_ROOM ? 0 : u->usart.sent_at + frame_cycles(u);
    AT(u, status) |= u->usart.sent_at ? HAS_ROOM : ALL_SENT;
}

static void transmit(machine *m, unit *u, uint8_t byte)
{
    if (!IS_ON(u, transmitter))
        return;
    if (u != m->firmware->bus.serial)
        notify_of(m, u, NOT_MODELLED, layouts[u->at.model].sent);
    if (!(AT(u, status) & HAS_ROOM)) {
        notify_of(m, u, TRANSMITTER_FULL, layouts[u->at.model].sent);
    } else if (u->usart.sent_at) {
        u->usart.waiting = cut_to_size(u, byte);
        AT(u, status) &= (uint8_t)~HAS_ROOM;
    } else {
        u->usart.shifting = cut_to_size(u, byte);
        u->usart.sent_at = u->now + frame_cycles(u);
    }
}

/* A reset or a stopped clock spoils the frame that is on the line. */
void usart_cut(machine *m, unit *u)
{
    if (u->usart.sent_at) {
        u->usart.is_cut = 1;
        notify_of(m, u, OUTPUT_CUT, layouts[u->at.model].sent);
    }
}

/* The program has ended, and what it has handed over would still go out. */
void usart_finish(machine *m)
{
    unit *u = m->firmware->bus.serial;
    while (u && u->is_clocked && u->usart.sent_at)
        end_frame(m, u);
}

/* The sender does not know that the chip sleeps, so its time goes by cycles. */
static void receive(machine *m, unit *u)
{
    session *s = m->firmware->session;
    int is_ready = IS_ON(u, receiver) && !u->is_switched_off && !(AT(u, status) & RECEIVED);
    if (!is_ready || s->input_used == s->input_bytes) {
        u->usart.arrives_at = 0;
        return;
    }
    if (u->usart.arrives_at && m->avr->cycle >= u->usart.arrives_at) {
        uint8_t byte = s->input[s->input_used++];
        if (u->usart.is_unheard) {
            notify_of(m, u, INPUT_MISSED, layouts[u->at.model].received);
        } else {
            AT(u, received) = cut_to_size(u, byte);
            AT(u, status) |= RECEIVED;
        }
        u->usart.arrives_at = 0;
        receive(m, u);
        return;
    }
    if (!u->usart.arrives_at) {
        u->usart.arrives_at = m->avr->cycle + frame_cycles(u);
        u->usart.is_unheard = 0;
        if (u->is_clocked && m->firmware->bus.sleep_mode == STANDBY)
            AT(u, status) |= FRAME_BEGUN;
    }
    u->usart.is_unheard |= !u->is_clocked;
    expect_cycle(u, u->usart.arrives_at);
}

static void update(machine *m, unit *u)
{
    const layout *l = layouts + u->at.model;
    while (u->usart.sent_at && u->now >= u->usart.sent_at)
        end_frame(m, u);
    if (u->usart.sent_at)
        expect(m, u, u->usart.sent_at);
    if (u == m->firmware->bus.serial)
        receive(m, u);
    else if (IS_ON(u, receiver))
        exceed_model(m, u, l->control);
    if (AT(u, format) & OTHER_MODES || data_bits(u) > 8)
        exceed_model(m, u, l->format);
    if (!is_classic(u) && AT(u, enabled) & OTHER_ENABLES)
        exceed_model(m, u, l->enabled);
    u->flags = AT(u, status) & flag_bits(u);
    u->enabled = AT(u, enabled) & flag_bits(u);
}

/* Whether input, should any come, would be noticed. */
int is_listening(machine *m, int is_polled)
{
    const unit *u = m->firmware->bus.serial;
    int interrupts = m->avr->sreg[S_I] && !m->firmware->bus.in_handler;
    return u && u->is_clocked && IS_ON(u, receiver) &&
        (is_polled || (interrupts && u->enabled & (RECEIVED | FRAME_BEGUN)));
}

static uint8_t read_register(machine *m, unit *u, unsigned offset)
{
    uint8_t value = u->registers[offset];
    if (offset == layouts[u->at.model].received && AT(u, status) & RECEIVED) {
        AT(u, status) &= (uint8_t)~RECEIVED;
        refresh(m, u);
    }
    return !is_classic(u) && offset == RXDATAH ? AT(u, status) & RECEIVED : value;
}

static void write_register(machine *m, unit *u, unsigned offset, uint8_t value)
{
    const layout *l = layouts + u->at.model;
    uint8_t settings = is_classic(u) ? U2X | MPCM : 0, cleared = value & (ALL_SENT | FRAME_BEGUN);
    if (offset == l->status)
        AT(u, status) = (AT(u, status) & flag_bits(u) & ~cleared) | (value & settings);
    else if (offset == l->sent)
        transmit(m, u, value);
    else if (offset != l->received)
        u->registers[offset] = value;
    if (!IS_ON(u, receiver)) /* which empties its buffer */
        AT(u, status) &= (uint8_t)~RECEIVED;
    if (!m->firmware->bus.serial && (IS_ON(u, receiver) || IS_ON(u, transmitter)))
        m->firmware->bus.serial = u;
}

/* The other two flags stay until the handler has seen to their cause. */
static void acknowledge(unit *u, uint8_t flag)
{
    AT(u, status) &= (uint8_t)~(flag & ALL_SENT);
}

/* With SFDEN, the start of a frame gives the receiver its clock in standby. */
static int runs_in(const unit *u, enum sleep_mode mode)
{
    return runs_with_standby_bit(mode, !is_classic(u) && AT(u, control) & SFDEN);
}

static void clocks_change(machine *m, unit *u)
{
    uint8_t mode = m->firmware->bus.sleep_mode;
    if (!u->is_clocked || (mode != AWAKE && mode != IDLE))
        usart_cut(m, u);
}

const behaviour usart = {
    .reset = reset,
    .read = read_register,
    .write = write_register,
    .update = update,
    .acknowledge = acknowledge,
    .runs_in = runs_in,
    .clocks_change = clocks_change,
};
