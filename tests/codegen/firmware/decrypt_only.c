/* Decrypts the ciphertext in sets.h, and defines no rlwe_randombytes. */
#include "serial.h"
#include "sets.h"

static uint8_t ciphertext[] = {CIPHERTEXT}, message[MESSAGEBYTES];

#define DECRYPT(p, P) send_byte(p##_decrypt_P(message, ciphertext, p##_secret_key));

int main(void)
{
    FOR_EACH_SET(DECRYPT)
    send(message, sizeof message);
    return 0;
}
