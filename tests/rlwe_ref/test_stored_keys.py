import pytest
from hypothesis import given
from hypothesis import strategies as st

from rlwe_ref import InvalidKeyError, mlkem
from rlwe_ref.mlkem.stored import load_public_key, load_secret_key

PARAMS, SEED = mlkem.LEVELS["mlkem512"], bytes(range(64))
PK, SK = mlkem.keypair_derand(PARAMS, SEED)
OTHER_PK, OTHER_SK = mlkem.keypair_derand(PARAMS, SEED[::-1])


def der(tag, *parts):
    body = b"".join(parts)
    size = len(body).to_bytes((len(body).bit_length() + 7) // 8 or 1, "big")
    return bytes([tag]) + (bytes([0x80 + len(size)]) if len(body) > 127 else b"") + size + body


ALGORITHM = der(0x30, der(0x06, bytes.fromhex("608648016503040401")))
WITH_NULL = der(0x30, ALGORITHM[2:], der(0x05))
WITH_CURVE = der(0x30, ALGORITHM[2:], der(0x06, bytes.fromhex("2b6570")))


def pkcs8(inner, public_key=None):
    version = der(0x02, bytes([public_key is not None]))
    extra = der(0x81, b"\0", public_key) if public_key else b""
    return der(0x30, version, ALGORITHM, der(0x04, inner), extra)


def both(seed, expanded):
    return der(0x30, der(0x04, seed), der(0x04, expanded))


FORMS = {
    "seed": (pkcs8(der(0x80, SEED)), SEED),
    "expanded": (pkcs8(der(0x04, SK)), SK),
    "both": (pkcs8(both(SEED, SK)), SEED),
    "with its public key": (pkcs8(der(0x80, SEED), PK), SEED),
    "bare seed": (pkcs8(SEED), SEED),
    "bare seed that starts as DER does": (pkcs8(der(0x80, SEED[2:])), der(0x80, SEED[2:])),
    "seed tagged as expanded": (pkcs8(der(0x04, SEED)), SEED),
    "bare expanded": (pkcs8(SK), SK),
    "both keys in one string": (pkcs8(der(0x04, SK, PK)), SK),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_seed_and_an_expanded_key_are_never_taken_for_each_other(form):
    data, key = FORMS[form]
    expanded = key if key == SK else mlkem.keypair_derand(PARAMS, key)[1]
    assert load_secret_key(PARAMS, data).expanded_dk == expanded


def test_subject_public_key_info():
    assert load_public_key(PARAMS, der(0x30, ALGORITHM, der(0x03, b"\0", PK))).ek == PK


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (pkcs8(both(SEED, OTHER_SK)), "not from one seed"),
        (pkcs8(both(SEED, SK[:-1] + b"\0")), "not from one seed"),
        (pkcs8(der(0x80, SEED), OTHER_PK), "not from one seed"),
        (pkcs8(der(0x04, SK, OTHER_PK)), "not from one seed"),
        (pkcs8(der(0x80, SK)), "seed of the secret key has 1632 bytes"),
        (pkcs8(der(0x80, SEED[:32])), "has 32 bytes"),
        (pkcs8(b""), "has 0 bytes"),
        (OTHER_SK[:768] + SK[768:], "does not match its own public key"),
        (SK[:-64] + OTHER_SK[-64:], "hash"),
        (der(0x30, der(0x02, b"\7"), ALGORITHM, der(0x04, der(0x80, SEED))), "version"),
        (der(0x30, der(0x02, b"\0"), WITH_NULL, der(0x04, der(0x80, SEED))), "has parameters"),
        (der(0x30, der(0x02, b"\0"), WITH_CURVE, der(0x04, der(0x80, SEED))), "has parameters"),
        (der(0x30, WITH_NULL, der(0x03, b"\0", PK)), "has parameters"),
        (der(0x30, der(0x30, der(0x02, b"\1")), ALGORITHM, der(0x03, b"\0", SEED)), "certificate"),
        (der(0x30, ALGORITHM, der(0x04, SEED)), "encrypted"),
    ],
    ids=range(15),
)
def test_a_bad_container_is_refused_with_its_cause(data, cause):
    with pytest.raises(InvalidKeyError, match=cause):
        load_secret_key(PARAMS, data)


@given(st.integers(0, 27), st.integers(1, 255))
def test_a_damaged_container_gives_its_own_key_or_an_error(index, change):
    data = bytearray(FORMS["both"][0])
    data[index] ^= change
    try:
        assert load_secret_key(PARAMS, data).expanded_dk == SK
    except InvalidKeyError as error:
        assert "\n" not in str(error)
