import hashlib
import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

import rlwe_ref
from rlwe_ref import Binary, CiphertextError, InvalidKeyError, Params, Poly, RlweError, preset
from rlwe_ref.packing import pack, unpack
from rlwe_ref.sampling import sample
from rlwe_ref.scheme import decode, encode, global_polynomial, is_blank, noisy_message
from tests import known_answers as known

PARAMS = preset("rlwe256")
SEED, MESSAGE = known.encryption_seed(PARAMS), known.message(PARAMS)
PK, SK = rlwe_ref.keypair_derand(PARAMS, known.key_seed(PARAMS))
CT = rlwe_ref.encrypt_derand(PARAMS, MESSAGE, PK, SEED)


def with_coefficient(data, index, value):
    values = unpack(data, PARAMS.bits)
    values[index] = value
    return pack(values, PARAMS.bits)


@given(st.sampled_from([preset("cbd512"), Params(64, 509, Binary())]), st.data())
def test_round_trip(params, data):
    message = data.draw(st.binary(min_size=params.message_bytes, max_size=params.message_bytes))
    public_key, secret_key = rlwe_ref.keypair(params)
    ciphertext = rlwe_ref.encrypt(params, message, public_key)
    assert rlwe_ref.decrypt(params, ciphertext, secret_key) == message


def test_every_call_draws_a_fresh_seed():
    assert rlwe_ref.keypair(PARAMS) != rlwe_ref.keypair(PARAMS)
    assert rlwe_ref.encrypt(PARAMS, MESSAGE, PK) != rlwe_ref.encrypt(PARAMS, MESSAGE, PK)


def test_keypair_never_gives_a_key_that_encrypt_refuses(monkeypatch):
    toy = Params(8, 17, rlwe_ref.Gaussian(sigma="0.5"))
    seeds = (number.to_bytes(16, "little") for number in itertools.count())
    unlucky = next(seed for seed in seeds if is_blank(rlwe_ref.keypair_derand(toy, seed)[0]))
    draws = itertools.chain([unlucky], seeds)
    monkeypatch.setattr("secrets.token_bytes", lambda length: next(draws))
    assert not is_blank(rlwe_ref.keypair(toy)[0])


@pytest.mark.parametrize("name", ["rlwe256", "binlwe2", "blocks_of_4"])
def test_decryption_sees_the_noise_that_the_estimates_assume(name):
    params = known.SETS[name]
    key_seed, seed, message = (
        make(params) for make in (known.key_seed, known.encryption_seed, known.message)
    )
    r1, r2 = (sample(params, key_seed, stream) for stream in (1, 2))
    e1, e2, e3 = (sample(params, seed, stream) for stream in (3, 4, 5))
    pk, sk = rlwe_ref.keypair_derand(params, key_seed)
    noisy = noisy_message(params, rlwe_ref.encrypt_derand(params, message, pk, seed), sk)
    assert noisy == encode(params, message) + e1 * r1 + e2 * r2 + e3


def test_decoding_thresholds():
    edges = [0, 1920, 1921, 3840, 5760, 5761, 7680, 0]
    assert unpack(decode(Poly(PARAMS, edges * 32)), 1)[:8] == [0, 0, 1, 1, 1, 0, 0, 0]


def test_keys_do_not_depend_on_the_aes_length():
    params = preset("cbd512", aes_bits=128)
    public_key, secret_key = rlwe_ref.keypair(params)
    ciphertext = rlwe_ref.encrypt(preset("cbd512"), bytes(64), public_key)
    assert rlwe_ref.decrypt(params, ciphertext, secret_key) == bytes(64)


def test_the_label_is_hashed_as_utf8():
    words = unpack(hashlib.shake_128(b"\xc3\xa9").digest(4096), 16)
    expected = [word % 8192 for word in words if word % 8192 < 7681][:256]
    assert list(global_polynomial(preset("rlwe256", label="é"))) == expected


@pytest.mark.parametrize("index", [0, 255, -1])
def test_a_coefficient_of_q_is_refused_and_one_less_is_not(index):
    with pytest.raises(InvalidKeyError, match="public key has a coefficient >= q"):
        rlwe_ref.encrypt(PARAMS, MESSAGE, with_coefficient(PK, index, 7681))
    with pytest.raises(InvalidKeyError, match="secret key has a coefficient >= q"):
        rlwe_ref.decrypt(PARAMS, CT, with_coefficient(SK, index, 7681))
    with pytest.raises(CiphertextError, match="ciphertext has a coefficient >= q"):
        rlwe_ref.decrypt(PARAMS, with_coefficient(CT, index, 7681), SK)
    assert len(rlwe_ref.decrypt(PARAMS, with_coefficient(CT, index, 7680), SK)) == 32


def test_the_keys_error_comes_first():
    with pytest.raises(InvalidKeyError):
        rlwe_ref.decrypt(PARAMS, b"\xff" * 832, b"\xff" * 416)


@pytest.mark.parametrize("name", ["rlwe256", "binlwe2"])
@pytest.mark.parametrize("byte", [0, 0x11, 0xFF])
def test_a_blank_public_key_is_refused(name, byte):
    params = preset(name)
    with pytest.raises(InvalidKeyError, match="every byte"):
        rlwe_ref.encrypt(params, MESSAGE, bytes([byte]) * params.public_key_bytes)


@pytest.mark.parametrize(
    ("function", "arguments", "error", "sizes"),
    [
        (rlwe_ref.keypair_derand, (bytes(32),), RlweError, "32 .* 16"),
        (rlwe_ref.encrypt_derand, (MESSAGE, PK, b""), RlweError, "0 .* 16"),
        (rlwe_ref.encrypt, (MESSAGE[1:], PK), RlweError, "31 .* 32"),
        (rlwe_ref.encrypt, (MESSAGE, PK[1:]), InvalidKeyError, "415 .* 416"),
        (rlwe_ref.decrypt, (CT, SK + b"\n"), InvalidKeyError, "417 .* 416"),
        (rlwe_ref.decrypt, (PK, SK), CiphertextError, "416 .* 832"),
        (rlwe_ref.encrypt, ("x" * 32, PK), TypeError, "must be bytes, not str"),
    ],
    ids=range(7),
)
def test_wrong_lengths_name_both_sizes(function, arguments, error, sizes):
    with pytest.raises(error, match=sizes):
        function(PARAMS, *arguments)
