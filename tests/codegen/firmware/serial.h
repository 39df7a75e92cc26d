/* Raw bytes out of an AVR's first UART, or to standard output elsewhere. */
#include <stddef.h>
#include <stdint.h>

#ifdef __AVR__
#include <avr/io.h>
#ifdef UDR0
#define UART(before, after) before##0##after
#else
#define UART(before, after) before##1##after
#endif

static void send_byte(uint8_t byte)
{
    UART(UCSR, B) = 1 << UART(TXEN, );
    while (!(UART(UCSR, A) & 1 << UART(UDRE, )))
        ;
    UART(UDR, ) = byte;
}
#else
#include <stdio.h>
#define send_byte(byte) putchar((uint8_t)(byte))
#endif

static inline void send(const uint8_t *bytes, size_t length)
{
    while (length--)
        send_byte(*bytes++);
}
