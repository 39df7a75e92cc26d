/* 72,000 bytes of an application's own flash data. One array cannot have that many. */
#include <avr/pgmspace.h>

#define LENGTH 24000
#define LAST_OF(array) pgm_read_byte_far(pgm_get_far_address(array) + LENGTH - 1)

const uint8_t first[LENGTH] PROGMEM = {[0 ... LENGTH - 1] = 1};
const uint8_t second[LENGTH] PROGMEM = {[0 ... LENGTH - 1] = 2};
const uint8_t third[LENGTH] PROGMEM = {[0 ... LENGTH - 1] = 4};

uint8_t ballast_sum(void) { return LAST_OF(first) + LAST_OF(second) + LAST_OF(third); }
