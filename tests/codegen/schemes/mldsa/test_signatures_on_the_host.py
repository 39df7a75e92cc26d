"""The portable C on this computer, where a thousand attempts take a moment."""

from random import Random

import pytest

from rlwe_ref import Poly, mldsa, mlkem
from rlwe_ref.mldsa import LEVELS
from rlwe_ref.mldsa.encodings import sk_decode, sk_encode
from rlwe_ref.mldsa.params import RING
from tests.firmware_builds import STRICT, run, sources_of
from tests.simulated import folder_of
from tests.tiers import tiered

PROGRAM = """
#include <stdio.h>
#include <string.h>
#include "mlkem512.h"
#include "p.h"

static uint8_t pk[P_PUBLICKEYBYTES], sk[P_SECRETKEYBYTES], sig[P_SIGNATUREBYTES], seed[64];

static void show(int result, const uint8_t *bytes, size_t length)
{
    printf("%d ", result);
    while (length--)
        printf("%02x", *bytes++);
    printf("\\n");
}

static int read_at(void *io, uint16_t offset, uint8_t *bytes, size_t len)
{
    memcpy(bytes, (const uint8_t *)io + offset, len);
    return 0;
}

int main(void)
{
    static uint8_t ek[MLKEM512_PUBLICKEYBYTES], dk[MLKEM512_SECRETKEYBYTES], mu[P_DIGESTBYTES];
    const uint8_t *hello = (const uint8_t *)"hello", *context = (const uint8_t *)"ctx";
    p_digest d;
    for (uint8_t i = 0; i < sizeof seed; i++)
        seed[i] = i;
    show(mlkem512_keypair_derand(ek, dk, seed), ek, sizeof ek);
    show(p_keypair_derand(pk, sk, seed), sk, sizeof sk);
    show(p_sign_derand(sig, hello, 5, context, 3, sk, seed), sig, sizeof sig);
    show(p_verify(sig, hello, 5, context, 3, pk), NULL, 0);
    if (p_digest_start(&d, pk, context, 3) || p_digest_add(&d, hello, 2) ||
        p_digest_add(&d, NULL, 0) || p_digest_add(&d, hello + 2, 3) || p_digest_end(mu, &d))
        return 1;
    show(p_verify_stream_derand_P(read_at, sig, mu, pk, seed), NULL, 0);
    show(p_verify_PF(1, 1, 1, NULL, 0, 1), NULL, 0);
#ifdef DAMAGED_KEY
    static const uint8_t damaged[] = {DAMAGED_KEY};
    show(p_sign_derand(sig, hello, 5, NULL, 0, damaged, seed), sig, sizeof sig);
#endif
    return 0;
}
"""
SANITISED = ("-O1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all")


def results_of(tmp_path, params, *flags):
    source = PROGRAM.replace("P_", f"{params.name.upper()}_").replace("p.h", f"{params.name}.h")
    (tmp_path / "main.c").write_text(source.replace("p_", f"{params.name}_"))
    folders = folder_of(params, "portable"), folder_of(mlkem.LEVELS["mlkem512"], "portable")
    includes = [f"-I{folder}" for folder in folders]
    sources = [tmp_path / "main.c", *sources_of(*folders)]
    run(
        "gcc", "-std=c99", "-pedantic", *STRICT, *flags, *includes, *sources, "-o", tmp_path / "app"
    )
    lines = run(tmp_path / "app", timeout=120).splitlines()
    return [
        (int(result), bytes.fromhex(data)) for result, _, data in (x.partition(" ") for x in lines)
    ]


@pytest.mark.parametrize(("level",), tiered([(level,) for level in LEVELS], slow=[("mldsa65",)]))
def test_it_runs_beside_ml_kem_and_equals_the_model(level, tmp_path):
    params, seed = LEVELS[level], bytes(range(64))
    ek, _ = mlkem.keypair_derand(mlkem.LEVELS["mlkem512"], seed)
    _, sk = mldsa.keypair_derand(params, seed[:32])
    signature = mldsa.sign_derand(params, b"hello", sk, seed[:32], context=b"ctx")
    # An address of 32 bits means nothing on this computer.
    wanted = [(0, ek), (0, sk), (0, signature), (0, b""), (0, b""), (-6, b"")]
    assert results_of(tmp_path, params, *SANITISED) == wanted


@pytest.mark.slow
def test_signing_with_a_damaged_t0_gives_up(tmp_path):
    """With every coefficient at an extreme, nearly every attempt has too many hints."""
    params, random = LEVELS["mldsa44"], Random(1)
    sk = sk_decode(params, mldsa.keypair_derand(params, bytes(32))[1])
    t0 = [Poly(RING, random.choices((-4095, 4096), k=params.n)) for _ in sk.t0]
    damaged = ",".join(map(str, sk_encode(params, sk._replace(t0=t0))))
    *_, last = results_of(tmp_path, params, "-O1", f"-DDAMAGED_KEY={damaged}")
    assert last == (-2, bytes(params.signature_bytes))
