/*
 * One of two Unos that agree on a secret over their serial line, with no prepared key. With OWNER
 * it makes a key pair and decapsulates. RESERVED bytes stand for Arduino's Serial.
 */
#include <avr/io.h>
#include <string.h>

#include "p.h"

#define U_BYTES (P_CIPHERTEXTBYTES - V_BYTES)

volatile uint8_t reserved[RESERVED];
volatile int result = 1;
uint8_t ss[P_SHAREDSECRETBYTES];

static void put(uint8_t byte)
{
    loop_until_bit_is_set(UCSR0A, UDRE0);
    UDR0 = byte;
}

static uint8_t get(void)
{
    loop_until_bit_is_set(UCSR0A, RXC0);
    return UDR0;
}

/* Each side computes between pieces, so the one that reads asks for as many bytes as it wants. */
static int receive(void *io, uint8_t *bytes, size_t len)
{
    (void)io;
    put((uint8_t)len);
    while (len--)
        *bytes++ = get();
    return 0;
}

static int transmit(void *io, const uint8_t *bytes, size_t len)
{
    static uint8_t wanted;
    (void)io;
    for (; len != 0; len--, wanted--) {
        if (wanted == 0)
            wanted = get();
        put(*bytes++);
    }
    return 0;
}

#ifdef OWNER
uint8_t seed[P_KEYPAIRSEEDBYTES];

static int exchange(void)
{
    int error = p_keypair_stream(transmit, NULL, seed);
    if (!error)
        error = p_keypair_stream_derand(transmit, NULL, seed);
    return error ? error : p_decaps_stream(ss, receive, NULL, seed);
}
#else
static uint8_t v[V_BYTES];

static int keep_v(void *io, const uint8_t *bytes, size_t len)
{
    size_t *passed = io;
    if (*passed >= U_BYTES)
        memcpy(v + (*passed - U_BYTES), bytes, len);
    *passed += len;
    return 0;
}

static int stop(void *io, uint8_t *bytes, size_t len)
{
    (void)io, (void)bytes, (void)len;
    return 1;
}

/* The owner cannot send its key in the middle of decapsulating, so v is made first, and u again. */
static int exchange(void)
{
    p_key_summary summary;
    uint8_t seed[P_ENCAPSSEEDBYTES], unused[P_SHAREDSECRETBYTES];
    size_t passed = 0;
    int error = p_summarize_stream(&summary, receive, NULL);
    if (!error)
        error = rlwe_randombytes(seed, sizeof seed);
    if (!error)
        error = p_encaps_stream_derand(keep_v, receive, &passed, ss, &summary, seed);
    if (error)
        return error;
    receive(NULL, unused, sizeof summary.rho);
    error = p_encaps_stream_derand(transmit, stop, NULL, unused, &summary, seed);
    return error == RLWE_ERR_IO ? transmit(NULL, v, sizeof v) : error;
}
#endif

int main(void)
{
    UBRR0 = 8;
    UCSR0B = 1 << TXEN0 | 1 << RXEN0;
    reserved[0] = 0;
    result = exchange();
    return 0;
}
