import hashlib
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kyber_py import ml_kem
from kyber_py.ml_kem.ml_kem import ML_KEM

from rlwe_ref import CiphertextError, InvalidKeyError, ParameterError, hpke, mlkem
from rlwe_ref.mlkem import auxiliary, pke
from rlwe_ref.packing import pack, unpack
from tools.drawn_sets import modules

THEIRS = {
    "mlkem512": ml_kem.ML_KEM_512,
    "mlkem768": ml_kem.ML_KEM_768,
    "mlkem1024": ml_kem.ML_KEM_1024,
}
CHECK_VALUES = {  # of pk, ct, ss and the two prepared keys
    "mlkem512": "3ae268dccc5456ac 61bc8493b2a0b32c 04756a097ead58c3 57cc56229be59d29 "
    "b21e385f650788d2",
    "mlkem768": "0b7934c83125c788 1f16e217ad23771f f50c6085b3d80663 aff102499422d40c "
    "7a1645236890575e",
    "mlkem1024": "c7b8fa0aa471d5ae ed94c4d368750d7a df873de1997bb7fe e4fc65ac9da84aa5 "
    "2c0049133a5aad17",
}
KEY_SEED, SEED = bytes(range(64)), bytes(range(0x80, 0xA0))
PARAMS = mlkem.LEVELS["mlkem512"]
PK, SK = mlkem.keypair_derand(PARAMS, KEY_SEED)
CT, SS = mlkem.encaps_derand(PARAMS, PK, SEED)
S_BYTES, Q = PARAMS.k * PARAMS.poly_bytes, PARAMS.q


def exactly(size):
    return st.binary(min_size=size, max_size=size)


def flipped(data, bit):
    return (int.from_bytes(data, "little") ^ 1 << bit).to_bytes(len(data), "little")


def holding(public_key):
    return SK[:S_BYTES] + public_key + auxiliary.h(public_key) + SK[-32:]


@pytest.mark.parametrize("name", mlkem.LEVELS)
def test_check_values(name):
    params = mlkem.LEVELS[name]
    pk, sk = mlkem.keypair_derand(params, KEY_SEED)
    prepared = mlkem.prepare_public_key(params, pk), mlkem.prepare_secret_key(params, sk)
    values = (pk, *mlkem.encaps_derand(params, pk, SEED), *prepared)
    assert [hashlib.sha256(x).hexdigest()[:16] for x in values] == CHECK_VALUES[name].split()
    sizes = params.prepared_public_key_bytes, params.prepared_secret_key_bytes
    assert tuple(map(len, prepared)) == sizes


@pytest.mark.parametrize("name", mlkem.LEVELS)
@settings(max_examples=10)
@given(exactly(64), exactly(32), st.data())
def test_equals_kyber_py(name, key_seed, seed, data):
    params, theirs = mlkem.LEVELS[name], THEIRS[name]
    pk, sk = mlkem.keypair_derand(params, key_seed)
    assert (pk, sk) == theirs.key_derive(key_seed)
    ct, ss = mlkem.encaps_derand(params, pk, seed)
    assert (ss, ct) == theirs._encaps_internal(pk, seed)
    assert mlkem.decaps(params, ct, sk) == ss
    forged = flipped(ct, data.draw(st.integers(0, 8 * len(ct) - 1)))
    assert mlkem.decaps(params, forged, sk) == theirs.decaps(sk, forged) != ss


@pytest.mark.parametrize("bit", [0, 8 * len(CT) - 1])
def test_a_forged_ciphertext_is_rejected_implicitly(bit):
    forged = flipped(CT, bit)
    assert mlkem.decaps(PARAMS, forged, SK) == hashlib.shake_256(KEY_SEED[32:] + forged).digest(32)


def test_every_call_draws_a_fresh_seed():
    assert mlkem.keypair(PARAMS) != mlkem.keypair(PARAMS)
    assert mlkem.encaps(PARAMS, PK) != mlkem.encaps(PARAMS, PK)


@pytest.mark.parametrize("d", [1, 4, 5, 10, 11])
def test_compression_rounds_as_the_standard_says(d):
    half = Fraction(1, 2)
    for x in range(Q):
        assert auxiliary.compress(d, x) == int(Fraction(x << d, Q) + half) % (1 << d)
    for y in range(1 << d):
        assert auxiliary.decompress(d, y) == int(Fraction(y * Q, 1 << d) + half)


def test_a_matrix_entry_that_needs_an_extra_block():
    seeds = (number.to_bytes(32, "little") for number in range(2000))
    rho = next(rho for rho in seeds if auxiliary.xof_blocks(rho + bytes(2)) > 3)
    theirs = THEIRS["mlkem512"]._generate_matrix_from_seed(rho)
    assert list(pke.matrix(PARAMS, rho)[0][0]) == theirs[0, 0].coeffs


def with_last_coefficient(value):
    return pack([*unpack(PK[:-32], 12)[:-1], value], 12) + PK[-32:]


@pytest.mark.parametrize(
    ("key", "cause"),
    [
        (with_last_coefficient(Q), "coefficient >= q"),
        (bytes(len(PK)), "every byte"),
        (b"\x11" * len(PK), "every byte"),
        (b"0123" * (len(PK) // 4), "is text"),
        (b"KEY 1234".ljust(len(PK), b"\0"), "is text"),
    ],
    ids=range(5),
)
def test_every_call_checks_the_public_key_alone_or_inside(key, cause):
    for call in (mlkem.encaps, mlkem.prepare_public_key):
        with pytest.raises(InvalidKeyError, match=cause):
            call(PARAMS, key)
    for call in (mlkem.check_secret_key, mlkem.prepare_secret_key):
        with pytest.raises(InvalidKeyError, match=cause):
            call(PARAMS, holding(key))
    with pytest.raises(InvalidKeyError, match=cause):
        mlkem.decaps(PARAMS, CT, holding(key))


@pytest.mark.parametrize("values", [unpack(with_last_coefficient(Q - 1)[:-32], 12), [Q - 1] * 512])
def test_extreme_keys_are_valid(values):
    key = pack(values, 12) + PK[-32:]
    assert mlkem.encaps_derand(PARAMS, key, SEED)[::-1] == (
        THEIRS["mlkem512"]._encaps_internal(key, SEED)
    )


def test_a_secret_key_is_refused_as_a_public_one():
    with pytest.raises(InvalidKeyError, match="start of a secret key"):
        mlkem.encaps(PARAMS, SK[: len(PK)])


def test_only_check_secret_key_checks_the_hash():
    damaged = flipped(SK, 8 * (len(SK) - 64))
    assert mlkem.decaps(PARAMS, CT, damaged) != SS
    with pytest.raises(InvalidKeyError, match="hash"):
        mlkem.check_secret_key(PARAMS, damaged)


def test_coefficients_of_s_are_reduced():
    lifted = [x + Q if x + Q < 4096 else x for x in unpack(SK[:S_BYTES], 12)]
    assert max(lifted) >= Q
    assert mlkem.decaps(PARAMS, CT, pack(lifted, 12) + SK[S_BYTES:]) == SS


def test_wrong_sizes_and_sets():
    with pytest.raises(InvalidKeyError, match=r"64 bytes.*1632"):
        mlkem.decaps(PARAMS, CT, KEY_SEED)
    with pytest.raises(CiphertextError, match=r"767 bytes.*768"):
        mlkem.decaps(PARAMS, CT[1:], SK)
    with pytest.raises(ParameterError, match="not in FIPS 203"):
        hpke.SecretKey(mlkem.KemParams(1, 2, 2, 10, 4), KEY_SEED)
    with pytest.raises(ParameterError, match="not in FIPS 203"):
        hpke.Sender(mlkem.KemParams(3, 2, 2, 10, 5), SS)


@pytest.mark.parametrize(
    ("numbers", "digests"),
    [
        ((1, 3, 2, 10, 4), "64953692085197cb 1a2c9e3b203f5ea0 4516eb1513abc5e0"),
        ((5, 2, 1, 11, 6), "e503877029e3bd02 00b415113c6af439 6f6c168634d84729"),
        ((3, 4, 3, 9, 3), "3b3c7cad629e6a83 695aa7d9eda89bab cf1bf3a21faad5d7"),
    ],
)
def test_check_values_of_other_modules(numbers, digests):
    params = mlkem.KemParams(*numbers)
    pk, _ = mlkem.keypair_derand(params, KEY_SEED)
    values = (pk, *mlkem.encaps_derand(params, pk, SEED))
    assert [hashlib.sha256(x).hexdigest()[:16] for x in values] == digests.split()


@settings(max_examples=6)
@given(modules, exactly(64), exactly(32))
def test_any_module_equals_kyber_py(params, key_seed, seed):
    numbers = {"k": params.k, "eta_1": params.eta1, "eta_2": params.eta2}
    theirs = ML_KEM(numbers | {"du": params.du, "dv": params.dv})
    pk, sk = mlkem.keypair_derand(params, key_seed)
    assert (pk, sk) == theirs.key_derive(key_seed)
    ct, ss = mlkem.encaps_derand(params, pk, seed)
    assert (ss, ct) == theirs._encaps_internal(pk, seed)
    assert mlkem.decaps(params, ct, sk) == theirs.decaps(sk, ct)
