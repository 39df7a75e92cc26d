"""The device refuses the keys that the model refuses, in every shape of ring."""

import random

import pytest

from codegen.checking import verify
from codegen.interface import Result
from codegen.kernels.key_checks import NoiseProbe
from codegen.verify.effort import Effort
from rlwe_ref import PRESETS, Binary, Binomial, Gaussian, Params, Poly, keypair_derand
from rlwe_ref.mistaken_keys import tells_keys_apart
from rlwe_ref.ntt import transform_of
from tests.simulated import MEGA, failures, folder_of, library_of

FUSED, PAIRS = Params(64, 7681, Binomial(2)), Params(256, 3329, Binomial(2))
FOURS, WIDE = Params(128, 193, Binomial(1)), Params(128, 64513, Binomial(4))


@pytest.mark.parametrize("params", [PRESETS["rlwe256"], FUSED, PAIRS, FOURS, WIDE], ids=str)
def test_a_witness_is_a_block_of_the_inverse_added_up(params):
    assert tells_keys_apart(params)
    n, q, transform = params.n, params.q, transform_of(params)
    probe = NoiseProbe.of(transform, params.noise.bound)
    values = random.Random(q).choices(range(q), k=n)
    key, size = list(Poly(params, values).ntt()), n // len(probe.exponents)
    for k in range(probe.witnesses):
        weights = [probe.weights[k * e % len(probe.weights)] for e in probe.exponents]
        witness = sum(weights[i // size] * value for i, value in enumerate(key))
        assert witness % q == sum(values[k * size :][: transform.block_size]) % q


@pytest.mark.parametrize("profile", ["fast", "me", "portable"])
def test_a_secret_key_does_not_pass_for_a_public_one(profile):
    library, rng = library_of(FUSED, profile, MEGA), random.Random(1)
    for _ in range(4):
        pk, sk = keypair_derand(FUSED, rng.randbytes(16))
        for name in ("encrypt_derand", "encrypt_derand_P"):
            inputs = {"msg": rng.randbytes(8), "seed": rng.randbytes(16)}
            refused = library.invoke(name, inputs | {"pk": sk})
            assert (refused.result, any(refused.outputs["ct"])) == (Result.ERR_KEY, False)
            assert library.invoke(name, inputs | {"pk": pk}).result == Result.OK


def test_no_real_key_of_a_toy_ring_is_refused():
    """Here the secret is often zero, and the public key is then the transform of noise."""
    params = Params(8, 7681, Gaussian(sigma="0.5"))
    library = library_of(params, "fast", MEGA)
    pairs = [keypair_derand(params, bytes([seed]) * 16) for seed in range(60)]
    keys = [pk for pk, sk in pairs if not any(sk) and len(set(pk)) > 1]
    assert keys
    for pk in keys:
        assert (
            library.invoke("encrypt_derand", {"msg": b"m", "pk": pk, "seed": bytes(16)}).result == 0
        )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("params", "profile"),
    [
        *((FOURS, profile) for profile in ("fast", "hs", "portable")),
        *((WIDE, profile) for profile in ("fast", "me", "portable")),
        (PAIRS, "fast"),
        (Params(512, 256, Binary()), "me"),
    ],
    ids=str,
)
def test_the_device_agrees_with_the_model(params, profile):
    findings = list(verify(folder_of(params, profile), MEGA, Effort.QUICK, only={"error results"}))
    assert "error results" in [finding.check for finding in findings]
    assert failures(findings) == {}
