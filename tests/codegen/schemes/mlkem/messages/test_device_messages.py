"""HPKE on the device: against `cryptography`, its ceilings, and faults that `verify` must find."""

import shutil
from random import Random

import pytest
from cryptography.hazmat.primitives import hpke
from cryptography.hazmat.primitives.asymmetric.mlkem import MLKEM768PrivateKey

from codegen.checking import load
from codegen.interface import Result
from codegen.schemes import scheme_of
from codegen.schemes.mlkem.messages.cases import Cases, in_place
from codegen.schemes.mlkem.messages.context import Context, State
from codegen.schemes.mlkem.messages.verification import MessagesVerification
from codegen.sim.arguments import In, InOut, Long, Out
from codegen.verify.effort import Effort
from codegen.verify.outcomes import simulated
from codegen.verify.session import Session, Status
from rlwe_ref.hpke.schedule import Keys
from rlwe_ref.mlkem import LEVELS
from tests.simulated import MEGA, folder_of, library_of

PARAMS = LEVELS["mlkem768"]
KEYS = Keys(bytes(range(32)), bytes(range(12)))


@pytest.fixture(params=["fast", "portable"])
def library(request):
    return library_of(PARAMS, request.param, MEGA)


def test_both_ways_with_cryptography(library):
    suite = hpke.Suite(hpke.KEM.MLKEM768, hpke.KDF.SHAKE256, hpke.AEAD.CHACHA20_POLY1305)
    key, message = MLKEM768PrivateKey.from_seed_bytes(bytes(range(64))), Random(0).randbytes(99)
    ss, enc = key.public_key().encapsulate()
    sender = library.invoke("sender_start", {"ss": ss, "info": b"info"}).outputs["s"]
    sealed = library.invoke("seal", {"s": sender, "msg": message}).outputs["out"]
    assert suite.decrypt(enc + sealed, key, info=b"info") == message

    theirs = suite.encrypt(message, key.public_key())
    enc, sealed = theirs[: len(enc)], theirs[len(enc) :]
    receiver = library.invoke("receiver_start", {"ss": key.decapsulate(enc)}).outputs["r"]
    opened = library.invoke("open", {"r": receiver, "number": 0, "in": sealed})
    assert (opened.result, opened.outputs["msg"]) == (Result.OK, message)


def test_the_block_counter_carries_into_its_second_byte(library):
    session = Session(library, Effort.QUICK)
    assert session.against_model(map(in_place, Cases(session).message(256 * 64 + 1))) == 2


def test_the_ceilings():
    library = library_of(PARAMS, "fast", MEGA)
    for length, ceiling in ((32, 32_000), (1024, 340_000)):
        for case in Cases(Session(library, Effort.QUICK)).message(length):
            assert simulated(library, case)[1].cycles <= ceiling
    kem = ("keypair_derand", "encaps_derand", "decaps")
    messages = [function.name for function in scheme_of(PARAMS).messages.external]
    assert library.flash_bytes(*kem, *messages) - library.flash_bytes(*kem) <= 4_250


def test_an_output_that_is_null_is_refused():
    sender, library = Context(KEYS, State.SENDING).pack(), library_of(PARAMS, "fast", MEGA)
    run = library.call("seal", Out(16), 0, InOut(sender), 0, 0, 0, 0)
    assert (run.result, run.outputs) == (Result.ERR_USAGE, (bytes(16), sender))
    receiver, sealed = Context(KEYS, State.RECEIVING).pack(), In(KEYS.seal(0, b"x", b""))
    for call in (
        ("seal", 0, Out(4), InOut(sender), 0, 0, 0, 0),
        ("open", 0, InOut(receiver), Long(0), sealed, 17, 0, 0),
        ("export", 0, 1, In(bytes(range(64))), 0, 0),
    ):
        assert library.call(*call).result == Result.ERR_USAGE


SHIFTED = """
#include "mlkem768.h"
int seal_shifted(uint8_t *buffer, mlkem768_sender *s, int shift)
{
    uint32_t number;
    return mlkem768_seal(buffer + 32 + shift, &number, s, buffer + 32, 20, NULL, 0);
}
"""


def test_an_output_that_would_overtake_its_input_is_refused(tmp_path):
    folder = shutil.copytree(folder_of(PARAMS, "me"), tmp_path / "edited")
    with (folder / "mlkem768_hpke.c").open("a") as source:
        source.write(SHIFTED)
    target, buffer = load(folder, MEGA).target, bytes(range(100))
    for shift in (-20, -1, 0, 1, 19, 20):
        sender = InOut(Context(KEYS, State.SENDING).pack())
        run = target.call("seal_shifted", InOut(buffer), sender, shift % 2**16)
        wanted = (Result.OK, KEYS.seal(0, buffer[32:52], b""))
        wanted = (Result.ERR_USAGE, bytes(36)) if 0 < shift < 20 else wanted
        assert (run.result, run.outputs[0][32 + shift :][:36]) == wanted


FAULTS = {
    "no final reduction": ("_poly1305.S", "bst     word0, 2", "clt", "Poly1305 carries"),
    "a lost carry in subtracting p": (
        "_poly1305.S",
        "adc     \\higher, r1",
        "nop",
        "Poly1305 carries",
    ),
    "a short comparison": ("_hpke.c", "TAGBYTES; i != 0", "TAGBYTES; i != 1", "forged messages"),
    "a wrapping number": ("_hpke.c", "if (next == 0)", "if (0)", "message numbers"),
    "a short blank check": (
        "_hpke.c",
        "(length--)\n        differences",
        "(--length)\n        differences",
        "misuse",
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize(("suffix", "right", "wrong", "check"), FAULTS.values(), ids=FAULTS)
def test_verify_finds(tmp_path, suffix, right, wrong, check):
    folder = shutil.copytree(folder_of(PARAMS, "me"), tmp_path / "edited")
    source = folder / f"mlkem768{suffix}"
    assert source.read_text().count(right) == 1
    source.write_text(source.read_text().replace(right, wrong))
    session = Session(load(folder, MEGA), Effort.NORMAL)
    finding = session.run(check, MessagesVerification(PARAMS).checks(Effort.NORMAL)[check])
    assert finding.status is Status.FAILED
