"""Hypothesis drives generated code through the public `Simulator`, as a user's own tests would."""

import hashlib
import itertools
import shutil

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rlwe_ref
from codegen import GeneratorError, Simulator
from codegen.interface import Result
from rlwe_ref import (
    Binomial,
    NttPoly,
    Params,
    Poly,
    Ring,
    RingParams,
    RlweError,
    hpke,
    mldsa,
    mlkem,
)
from tests.calls import called
from tests.simulated import MEGA, folder_of, library_of, simulator_of
from tests.strategies import vectors

SET, KEM = Params(32, 12289, Binomial(8)), mlkem.LEVELS["mlkem512"]
ONES, SEED = [1] * SET.n, bytes(range(16))


def polys(ring):
    return vectors(ring.n, ring.q).map(lambda values: Poly(ring, values))


def of_length(length):
    return st.binary(min_size=length, max_size=length)


@given(polys(SET), polys(SET))
def test_kernels_take_polynomials_and_give_lists(a, b):
    chip = simulator_of(SET)
    assert chip.call("ntt", a=a).outputs == {"a": list(a.ntt())}
    assert chip.call("poly_mul", a=a.centred(), b=np.array(list(b))).outputs == {"r": list(a * b)}
    assert chip.call("poly_store", a=a).outputs == {"values": a.centred()}
    assert chip.call("poly_load", values=a).outputs == {"a": list(a)}
    assert chip.call("poly_unpack", in_=a.pack()).outputs == {"a": list(a)}
    assert chip.call("poly_get", a=a, i=np.int64(31)).result == a[31]
    product = chip.call("pointwise_P", a=a, packed=b.pack()).outputs["r"]
    assert product == list(NttPoly(SET, a) * NttPoly(SET, b))


@pytest.mark.slow
@pytest.mark.parametrize(
    "params", [RingParams(16, 251, small=1), RingParams(16, 8380417, small=2)], ids=str
)
@given(data=st.data())
def test_a_rings_signed_values(params, data):
    chip, a = simulator_of(params), data.draw(polys(params.ring))
    s = data.draw(st.lists(st.integers(-1, 1), min_size=16, max_size=16))
    assert chip.call("poly_mul_small", a=a, s=s).outputs["r"] == list(a * Poly(params.ring, s))
    assert chip.call("poly_store", a=a).outputs["values"] == a.centred()
    assert chip.call("poly_get", a=a, i=0).result == a[0]


@given(of_length(16), of_length(SET.message_bytes))
def test_the_scheme_matches_the_model(seed, message):
    chip, (pk, sk) = simulator_of(SET), rlwe_ref.keypair_derand(SET, seed)
    assert chip.call("keypair_derand", seed=seed).outputs == {"pk": pk, "sk": sk}
    ct = chip.call("rlwe_encrypt_P", msg=message, pk=pk, seed=SEED).outputs["ct"]
    assert ct == rlwe_ref.encrypt_derand(SET, message, pk, SEED)
    assert chip.call("decrypt", ct=ct, sk=sk).outputs == {"msg": message}


def test_a_call_that_draws_gets_fresh_randomness():
    first, second = (simulator_of(SET).call("keypair").outputs["sk"] for _ in range(2))
    assert first != second


def test_cycles_and_stack_are_those_that_bench_would_count():
    call = simulator_of(SET).call("keypair_derand", seed=SEED)
    run = called(library_of(SET, "fast", MEGA), "keypair_derand", SEED)
    assert (call.cycles, call.stack_bytes) == (run.cycles, run.stack_bytes)


def test_an_error_of_the_c_function_is_its_result():
    call = simulator_of(SET).call("encrypt", msg=bytes(4), pk=bytes(SET.public_key_bytes))
    assert (call.result, call.result.name) == (-2, "ERR_KEY")


@settings(max_examples=5)
@given(st.lists(st.binary(max_size=200), max_size=3), st.integers(0, 200))
def test_a_state_passes_from_call_to_call(pieces, length):
    chip = simulator_of(KEM)
    state = chip.call("shake128_start").outputs["s"]
    for piece in pieces:
        state = chip.call("shake_absorb", s=state, bytes=piece).outputs["s"]
    digest = chip.call("shake_squeeze", s=state, len=length).outputs["out"]
    assert digest == hashlib.shake_128(b"".join(pieces)).digest(length)


@settings(max_examples=5)
@given(st.binary(max_size=40), st.binary(max_size=8))
def test_what_the_device_seals_opens_in_python(message, info):
    chip, secret = simulator_of(KEM), bytes(range(32))
    sender = chip.call("sender_start", ss=secret, info=info).outputs["s"]
    sealed = chip.call("seal", s=sender, msg=message).outputs
    assert hpke.Receiver(KEM, secret, info=info).open(sealed["number"], sealed["out"]) == message


def test_a_callbacks_stream_is_bytes():
    chip, seed = simulator_of(KEM), bytes(range(64))
    pk, _ = mlkem.keypair_derand(KEM, seed)
    assert chip.call("keypair_stream_derand", seed=seed).outputs == {"pk": pk}
    ct, secret = mlkem.encaps(KEM, pk)
    assert chip.call("decaps_stream", ct=ct, seed=seed).outputs == {"ss": secret}


@given(polys(Ring(256, 3329)))
def test_an_internal_function_takes_arrays_in_order(a):
    chip, words = simulator_of(KEM), np.array(list(a), np.int16)
    assert chip.call("ntt", words).outputs[0].tolist() == list(a.ntt())
    assert chip.call("encode", bytearray(384), words.tobytes()).outputs == {0: a.pack()}
    assert words.tolist() == list(a)
    shared = chip.call("encode", words, words).outputs
    assert shared[0].tobytes()[:384] == shared[1].tobytes()[:384] == a.pack()


def test_an_internal_function_takes_numbers():
    chip = simulator_of(KEM)
    assert chip.call("copy_if", b"\1", bytearray(b"old"), b"new", 2).outputs == {1: b"ned"}
    assert chip.call("copy_if", b"\1", bytearray(b"old"), b"new", np.uint8(1)).outputs == {
        1: b"nld"
    }


@pytest.mark.slow
def test_a_signature_verifies_from_flash():
    params = mldsa.LEVELS["mldsa44"]
    pk, sk = mldsa.keypair_derand(params, bytes(32))
    inputs = {"sig": mldsa.sign(params, b"image", sk, context=b"c"), "msg": b"image", "pk": pk}
    chip = simulator_of(params)
    assert chip.call("verify_PF", **inputs, context=b"c").result == Result.OK
    assert chip.call("verify_PF", **inputs).result == Result.ERR_AUTH


MISTAKES = {
    "no function nt; did you mean ntt": lambda chip: chip.call("nt"),
    "name must be text": lambda chip: chip.call(3),
    "ntt takes its inputs by name: a": lambda chip: chip.call("ntt", ONES),
    "ntt has no input b; it takes a": lambda chip: chip.call("ntt", b=ONES),
    "has no input r; it takes a, b": lambda chip: chip.call("poly_add", r=ONES, a=ONES, b=ONES),
    "poly_add needs b": lambda chip: chip.call("poly_add", a=ONES),
    "a of ntt must have 32 values, and has 31": lambda chip: chip.call("ntt", a=ONES[1:]),
    "must have 32 values, and has more": lambda chip: chip.call("ntt", a=itertools.count()),
    "value 0 of a of ntt must be an integer": lambda chip: chip.call("ntt", a=[0.5] * 32),
    "must be 32 integers, not bytes": lambda chip: chip.call("ntt", a=bytes(32)),
    "is modulo 97, and not 12289": lambda chip: chip.call("ntt", a=Poly(Ring(32, 97), ONES)),
    "i of poly_get must be from 0 to 31, not 32": lambda chip: chip.call("poly_get", a=ONES, i=32),
    "from -32,768 to 32,767, not 40000": lambda chip: chip.call("poly_load", values=[40000] * 32),
    "has 15 bytes, and must have 16": lambda chip: chip.call("keypair_derand", seed=SEED[1:]),
    "must be bytes, not str": lambda chip: chip.call("keypair_derand", seed="0" * 16),
    "prg_start is internal": lambda chip: chip.call("prg_start", state=b""),
    "argument 0 of rlwe_prg_start must be bytes": lambda chip: chip.call("prg_start", [1]),
    "is of int64": lambda chip: chip.call("prg_start", np.zeros(4, np.int64)),
    "from -32,768 to 65,535": lambda chip: chip.call("prg_start", 1 << 16),
    "is not a path": lambda _: Simulator(SET),
    "has no manifest.json": lambda _: Simulator("no such folder"),
    "no simulator for z80": lambda _: Simulator(folder_of(SET, "fast"), "z80"),
    "flags must be text": lambda _: Simulator(folder_of(SET, "fast"), cflags=["-O2"]),
}


@pytest.mark.parametrize("message", MISTAKES)
def test_a_mistake_is_named(message):
    with pytest.raises(RlweError) as caught:
        MISTAKES[message](simulator_of(SET))
    assert message in str(caught.value).replace("'", "")


@pytest.mark.parametrize(
    ("size", "message"), [(20_000, "needs .* of RAM"), (1 << 16, "0 to 65,535")]
)
def test_more_than_the_chip_holds_is_refused(size, message):
    chip = simulator_of(KEM)
    with pytest.raises(GeneratorError, match=message):
        chip.call("shake_absorb", s=chip.call("shake128_start").outputs["s"], bytes=bytes(size))


def test_a_buffer_that_is_too_short_is_caught():
    with pytest.raises(GeneratorError, match=r"mlkem512_ntt (reads|writes)"):
        simulator_of(KEM).call("ntt", np.zeros(100, np.int16))


def test_the_folder_is_built_as_it_is_on_disk(tmp_path):
    folder = shutil.copytree(folder_of(SET, "fast"), tmp_path / "work")
    source = folder / "rlwe_ntt.S"
    source.write_text(source.read_text().replace("\nrlwe_ntt:\n", "\nrlwe_ntt:\nnop\n"))
    before, after = (chip.call("ntt", a=ONES) for chip in (simulator_of(SET), Simulator(folder)))
    assert (after.outputs, after.cycles) == (before.outputs, before.cycles + 1)
