/* One call that draws its own seed. With a single caller, -flto is the most tempted to inline. */
#include "serial.h"
#include "sets.h"

static uint8_t buffer[CIPHERTEXTBYTES], message[MESSAGEBYTES];

#define KEYPAIR(p, P) send_byte(p##_keypair(buffer, buffer + P##_PUBLICKEYBYTES));
#define ENCRYPT(p, P) send_byte(p##_encrypt_P(buffer, message, p##_public_key));

int main(void)
{
    FOR_EACH_SET(CALL)
    send(buffer, sizeof buffer);
    send(message, sizeof message);
    return 0;
}
