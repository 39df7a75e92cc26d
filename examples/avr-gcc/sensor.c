/*
 * Every few seconds, seals the state of port B to a public key and sends it as a line of hex, at
 * 9600 baud. This is HPKE's base mode: anyone with the public key can make such a line, or send a
 * recorded one again. The Sensor sketch of the Arduino library prevents both.
 */
#include <avr/io.h>
#include <avr/pgmspace.h>
#include <stdlib.h>
#include <string.h>
#include <util/delay.h>

#define BAUD 9600
#include <util/setbaud.h>

#include "link.h"
#include KEY_HEADER

/* This only stops a build that has no chance. A call that lacks stack returns RLWE_ERR_STACK. */
_Static_assert(LINK_ENCAPSSTREAMSTACKBYTES <= RAMEND - RAMSTART + 1,
    "this device has too little RAM for the set");

static void open_serial(void)
{
    UBRR0 = UBRR_VALUE;
    UCSR0A = USE_2X << U2X0;
    UCSR0B = 1 << TXEN0;
}

static void send(char character)
{
    loop_until_bit_is_set(UCSR0A, UDRE0);
    UDR0 = character;
}

static void send_text(const char *in_flash)
{
    while (pgm_read_byte(in_flash))
        send(pgm_read_byte(in_flash++));
}

static void send_hex(const uint8_t *bytes, size_t length)
{
    static const char digits[] PROGMEM = "0123456789abcdef";
    for (; length--; bytes++) {
        send(pgm_read_byte(&digits[*bytes >> 4]));
        send(pgm_read_byte(&digits[*bytes & 15]));
    }
}

/* The KEM's ciphertext is never in RAM: each piece leaves as it is made. */
static int send_piece(void *io, const uint8_t *bytes, size_t length)
{
    (void)io;
    send_hex(bytes, length);
    return 0;
}

static void wipe(void *bytes, size_t length)
{
    for (volatile uint8_t *next = bytes; length--;)
        *next++ = 0;
}

/* Not inlined, so that the sender takes no stack while the KEM does. */
__attribute__((noinline)) static int send_reading(uint8_t *secret)
{
    char text[sizeof "port B: 255"];
    strcpy_P(text, PSTR("port B: "));
    utoa(PINB, text + strlen(text), 10);
    size_t length = strlen(text);

    link_sender sender;
    uint8_t sealed[sizeof text + LINK_TAGBYTES];
    uint32_t number;
    int result = link_sender_start(&sender, NULL, secret, NULL);
    if (result == RLWE_OK)
        result = link_seal(sealed, &number, &sender, (const uint8_t *)text, length, NULL, 0);
    if (result == RLWE_OK)
        send_hex(sealed, length + LINK_TAGBYTES);
    wipe(&sender, sizeof sender);
    return result;
}

int main(void)
{
    open_serial();
    for (;;) {
        uint8_t secret[LINK_SHAREDSECRETBYTES];
        int result = link_encaps_stream_P(send_piece, NULL, secret, &link_prepared_public_key);
        if (result == RLWE_OK)
            result = send_reading(secret);
        wipe(secret, sizeof secret);

        if (result == RLWE_ERR_RANDOM)
            send_text(PSTR("no random seed: provision the EEPROM"));
        else if (result == RLWE_ERR_STACK)
            send_text(PSTR("too little RAM is left for the stack"));
        else if (result != RLWE_OK)
            send_text(PSTR("the public key is not valid"));
        send_text(PSTR("\r\n"));
        _delay_ms(1000);
    }
}
