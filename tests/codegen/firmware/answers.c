/*
 * Sends each call's result and outputs, for every set in sets.h. main has no variables of its own,
 * so the stack that the program takes is the library's.
 */
#include <string.h>

#include "serial.h"
#include "sets.h" /* the headers, the keys, FOR_EACH_SET, and the largest sizes */

#ifdef __AVR__
#include <avr/pgmspace.h>
#else
#define memcpy_P memcpy
#endif

static uint8_t buffer[CIPHERTEXTBYTES], message[MESSAGEBYTES], seed[32];

static void count(uint8_t *bytes, size_t length, uint8_t first, int8_t step)
{
    for (; length--; first += step)
        *bytes++ = first;
}

#define ANSWER(call, output, length) send_byte(call), send(output, length);

#define KEYPAIR(p, P)                                                                              \
    count(seed, sizeof seed, 0, 1);                                                                \
    ANSWER(p##_keypair_derand(buffer, buffer + P##_PUBLICKEYBYTES, seed), buffer,                  \
        P##_PUBLICKEYBYTES + P##_SECRETKEYBYTES)

#define ENCRYPT(function, P, key)                                                                  \
    count(seed, sizeof seed, 0x80, 1);                                                             \
    count(message, sizeof message, 0xff, -1);                                                      \
    ANSWER(function(buffer, message, key, seed), buffer, P##_CIPHERTEXTBYTES)

#define DECRYPT(function, P, key)                                                                  \
    memset(message, 0, sizeof message);                                                            \
    ANSWER(function(message, buffer, key), message, P##_MESSAGEBYTES)

#define WITH_KEYS_IN_FLASH(p, P)                                                                   \
    KEYPAIR(p, P)                                                                                  \
    ENCRYPT(p##_encrypt_derand_P, P, p##_public_key)                                               \
    DECRYPT(p##_decrypt_P, P, p##_secret_key)

#define WITH_KEYS_IN_RAM(p, P)                                                                     \
    ENCRYPT(p##_encrypt_derand, P,                                                                 \
        (const uint8_t *)memcpy_P(key, p##_public_key, P##_PUBLICKEYBYTES))                        \
    DECRYPT(p##_decrypt, P, (const uint8_t *)memcpy_P(key, p##_secret_key, P##_SECRETKEYBYTES))

uint8_t ballast_sum(void);

int main(void)
{
#ifdef HAS_BALLAST
    send_byte(ballast_sum());
#endif
    FOR_EACH_SET(WITH_KEYS_IN_FLASH)
#if KEYS_FIT_RAM
    static uint8_t key[CIPHERTEXTBYTES / 2];
    FOR_EACH_SET(WITH_KEYS_IN_RAM)
#endif
    return 0;
}
