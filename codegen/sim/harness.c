/*
 * Linked with a generated folder: what Python cannot reach by calling its symbols. The compiler's
 * command line defines HEADER, and the prefix as LOWER_PREFIX and UPPER_PREFIX, each ending in _.
 */
#include HEADER

#define JOIN(a, b) a##b
#define EXPANDED(a, b) JOIN(a, b)
#define p(name) EXPANDED(LOWER_PREFIX, name)
#define P(name) EXPANDED(UPPER_PREFIX, name)
#define KEPT __attribute__((used, externally_visible))

KEPT int harness_n(void) { return P(N); }
KEPT unsigned harness_q(void) { return P(Q); }
KEPT int harness_public_key_bytes(void) { return P(PUBLICKEYBYTES); }
KEPT int harness_secret_key_bytes(void) { return P(SECRETKEYBYTES); }
KEPT int harness_ciphertext_bytes(void) { return P(CIPHERTEXTBYTES); }
KEPT int harness_message_bytes(void) { return P(MESSAGEBYTES); }
KEPT int harness_seed_bytes(void) { return P(SEEDBYTES); }
KEPT int harness_stack_bytes(void) { return P(STACKBYTES); }

/* The inline functions, with a source of randomness that gives `seed` and returns `status`. */
static const uint8_t *next_seed;
static int next_status;

int rlwe_randombytes(uint8_t *out, size_t len)
{
    while (len--)
        *out++ = *next_seed++;
    return next_status;
}

KEPT int harness_keypair(uint8_t *pk, uint8_t *sk, const uint8_t *seed, int status)
{
    next_seed = seed, next_status = status;
    return p(keypair)(pk, sk);
}

KEPT int harness_encrypt(
    uint8_t *ct, const uint8_t *msg, const uint8_t *pk, const uint8_t *seed, int status)
{
    next_seed = seed, next_status = status;
    return p(encrypt)(ct, msg, pk);
}

KEPT int harness_encrypt_P(
    uint8_t *ct, const uint8_t *msg, const uint8_t *pk, const uint8_t *seed, int status)
{
    next_seed = seed, next_status = status;
    return p(encrypt_P)(ct, msg, pk);
}

#if HAS_KERNELS
KEPT int harness_poly_bytes(void) { return sizeof(p(poly)); }

/* A polynomial's layout is private, so values go in and out through its accessors. */
KEPT void harness_poly_set(p(poly) *a, const uint16_t *values)
{
    for (uint16_t i = 0; i < P(N); i++)
        p(poly_set)(a, i, values[i]);
}

KEPT void harness_poly_get(uint16_t *values, const p(poly) *a)
{
    for (uint16_t i = 0; i < P(N); i++)
        values[i] = p(poly_get)(a, i);
}
#endif

/* Weak, so that an extra source can bring its own. */
__attribute__((weak)) int main(void)
{
    return 0;
}
