"""The model of ML-DSA against dilithium-py, OpenSSL and its check values."""

import doctest
import hashlib
from functools import cache

import pytest
from cryptography.hazmat.primitives.asymmetric.mldsa import (
    MLDSA44PrivateKey,
    MLDSA65PrivateKey,
    MLDSA87PrivateKey,
)
from dilithium_py import ml_dsa  # type: ignore[import-untyped]
from hypothesis import given, settings
from hypothesis import strategies as st

from rlwe_ref import mldsa
from rlwe_ref.errors import AuthenticationError, InvalidKeyError, UsageError
from rlwe_ref.mldsa import LEVELS
from rlwe_ref.mldsa.params import RHO_BYTES, packed_bytes
from rlwe_ref.mldsa.rounding import decompose, use_hint

SMALLEST = LEVELS["mldsa44"]
SEEDS = st.binary(min_size=32, max_size=32)
OPENSSL = {"mldsa44": MLDSA44PrivateKey, "mldsa65": MLDSA65PrivateKey, "mldsa87": MLDSA87PrivateKey}
# The start of the SHA-256 of the public key, the secret key, the digest and the signature.
CHECK_VALUES = {
    "mldsa44": "9f107644c1084526 04bf6b9f579166a6 dfa9b153f70ce7c4 5f36633422b53648",
    "mldsa65": "d666806e11cee19a 9f1e24f47795fe50 9cd9520ecf3fcee4 7d7a67792be8ef93",
    "mldsa87": "91dc389cfaa01470 764d3e223ed90c07 8248114d9d819434 5c7bafdb1f55d561",
}


@cache
def example(level: str) -> tuple[bytes, bytes, bytes, bytes]:
    params = LEVELS[level]
    pk, sk = mldsa.keypair_derand(params, bytes(range(32)))
    signature = mldsa.sign_derand(params, b"hello", sk, bytes(range(128, 160)), context=b"ctx")
    return pk, sk, mldsa.digest(params, b"hello", pk, context=b"ctx"), signature


@pytest.mark.parametrize("level", LEVELS)
def test_check_values(level: str) -> None:
    found = " ".join(hashlib.sha256(value).hexdigest()[:16] for value in example(level))
    assert found == CHECK_VALUES[level]


@pytest.mark.parametrize("level", LEVELS)
@settings(max_examples=3, deadline=None)
@given(SEEDS, SEEDS, st.binary(max_size=300), st.binary(max_size=255))
def test_equals_dilithium_py(
    level: str, seed: bytes, rnd: bytes, message: bytes, context: bytes
) -> None:
    params, peer = LEVELS[level], getattr(ml_dsa, f"ML_DSA_{level[-2:]}")
    pk, sk = mldsa.keypair_derand(params, seed)
    assert (pk, sk) == peer.key_derive(seed)
    signature = mldsa.sign_derand(params, message, sk, rnd, context=context)
    assert signature == peer._sign_internal(sk, bytes([0, len(context)]) + context + message, rnd)
    mldsa.verify(params, signature, message, pk, context=context)


@pytest.mark.parametrize("level", LEVELS)
def test_openssl_and_the_model_accept_each_other(level: str) -> None:
    pk, _, _, signature = example(level)
    key = OPENSSL[level].from_seed_bytes(bytes(range(32)))  # type: ignore[attr-defined]
    key.public_key().verify(signature, b"hello", b"ctx")
    mldsa.verify(LEVELS[level], key.sign(b"reply", b"ctx"), b"reply", pk, context=b"ctx")


@settings(max_examples=15, deadline=None)
@given(st.integers(-SMALLEST.omega - SMALLEST.k, 40), st.integers(1, 255))
def test_a_changed_byte_is_refused(index: int, change: int) -> None:
    pk, _, mu, signature = example("mldsa44")
    changed = bytearray(signature)
    changed[index] ^= change
    with pytest.raises(AuthenticationError):
        mldsa.verify_digest(SMALLEST, bytes(changed), mu, pk)


@pytest.mark.parametrize("level", LEVELS)
def test_decompose_wraps_at_the_top(level: str) -> None:
    params = LEVELS[level]
    first, last = params.q - params.gamma2, params.high_values - 1
    assert decompose(params, first - 1) == (last, params.gamma2)
    assert decompose(params, first) == (0, -params.gamma2)
    assert [use_hint(params, True, r) for r in (first - 1, first, 0, 1)] == [0, last, last, 1]


def test_bad_input_names_its_cause() -> None:
    pk, sk, mu, signature = example("mldsa44")
    row = packed_bytes(SMALLEST.t1_bits)
    with pytest.raises(InvalidKeyError, match="polynomial 0 is 0xff"):
        mldsa.digest(SMALLEST, b"", pk[:RHO_BYTES] + b"\xff" * row + pk[RHO_BYTES + row :])
    with pytest.raises(InvalidKeyError, match="every byte of the secret key is 0x00"):
        mldsa.sign(SMALLEST, b"", bytes(len(sk)))
    with pytest.raises(InvalidKeyError, match="beyond ±2"):
        mldsa.sign(SMALLEST, b"", sk[:128] + b"\x05" + sk[129:])
    with pytest.raises(UsageError, match="context has 256 bytes"):
        mldsa.sign(SMALLEST, b"", sk, context=bytes(256))
    with pytest.raises(AuthenticationError, match="2419 bytes"):
        mldsa.verify_digest(SMALLEST, signature[:-1], mu, pk)


def test_the_docstring_runs() -> None:
    assert doctest.testmod(mldsa) == (0, 5)
