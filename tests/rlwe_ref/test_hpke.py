import copy
import hashlib
import json
import pickle
import subprocess
import sys
from pathlib import Path

import pytest
from cryptography.hazmat.primitives import hpke as theirs
from cryptography.hazmat.primitives.asymmetric.mlkem import MLKEM768PrivateKey
from hypothesis import given, settings
from hypothesis import strategies as st

from rlwe_ref import hpke, mlkem
from rlwe_ref.hpke import AuthenticationError, Receiver, Sender, UsageError

PARAMS, KEY_SEED = mlkem.LEVELS["mlkem768"], bytes(range(64))
SS = SALT = bytes(range(32))
OPTIONS = {"info": b"info", "psk": bytes(range(32)), "psk_id": b"id"}
CHECK_VALUES = {  # of message 1, and of the first reply
    "mlkem512": ["a4780db9a85d1062", "8a8df398b91408ff"],
    "mlkem768": ["bd75c0a42e552c8d", "f7d260dcf60e092f"],
    "mlkem1024": ["5fe11ccb7f549d21", "efc5f2fed736e6ec"],
}


def ends(params=PARAMS, shared_secret=SS):
    return Sender(params, shared_secret, **OPTIONS), Receiver(params, shared_secret, **OPTIONS)


def encapsulated(params):
    public_key, _ = mlkem.keypair_derand(params, KEY_SEED)
    return public_key, *mlkem.encaps_derand(params, public_key, bytes(range(0x80, 0xA0)))


@pytest.mark.parametrize("name", mlkem.LEVELS)
def test_check_values(name):
    params = mlkem.LEVELS[name]
    sender, receiver = ends(params, encapsulated(params)[2])
    sender.seal(b"")
    sealed = [end.seal(b"hello", b"aad") for end in (sender, receiver.reply_sender_derand(SALT))]
    assert [number for number, _ in sealed] == [1, 0]
    assert [hashlib.sha256(data).hexdigest()[:16] for _, data in sealed] == CHECK_VALUES[name]


@settings(max_examples=15)
@given(st.binary(max_size=200), st.binary(max_size=300))
def test_base_mode_both_ways_with_cryptography(message, info):
    suite = theirs.Suite(theirs.KEM.MLKEM768, theirs.KDF.SHAKE256, theirs.AEAD.CHACHA20_POLY1305)
    key, size = MLKEM768PrivateKey.from_seed_bytes(KEY_SEED), PARAMS.ciphertext_bytes
    public_key, secret_key = mlkem.keypair_derand(PARAMS, KEY_SEED)
    enc, shared_secret = mlkem.encaps(PARAMS, public_key)
    _, sealed = Sender(PARAMS, shared_secret, info=info).seal(message)
    assert suite.decrypt(enc + sealed, key, info=info) == message
    answer = suite.encrypt(message, key.public_key(), info=info)
    receiver = Receiver(PARAMS, mlkem.decaps(PARAMS, answer[:size], secret_key), info=info)
    assert receiver.open(0, answer[size:]) == message


@pytest.mark.slow
@pytest.mark.parametrize("name", mlkem.LEVELS)
def test_psk_mode_and_export_both_ways_with_npms_hpke(name):
    params, packages = mlkem.LEVELS[name], Path(sys.prefix, "hpke-peer")
    assert packages.is_dir(), "run `make test-all`, which installs the peer"
    public_key, enc, shared_secret = encapsulated(params)
    sender, _ = ends(params, shared_secret)
    messages = [bytes(range(length % 256)) for length in range(258)]  # a number has two bytes
    request = {
        **OPTIONS,
        "level": params.k * params.n,
        "seed": KEY_SEED,
        "public_key": public_key,
        "enc": enc,
        "sealed": [sender.seal(message, b"aad")[1] for message in messages],
        "aad": b"aad",
        "context": b"context",
        "length": 300,
    }
    answer = json.loads(
        subprocess.check_output(
            ["node", Path(__file__).with_name("hpke_peer.mjs"), packages],
            input=json.dumps(request, default=bytes.hex).encode(),
        )
    )
    assert answer["exported"] == sender.export(b"context", 300).hex()
    _, secret_key = mlkem.keypair_derand(params, KEY_SEED)
    _, receiver = ends(params, mlkem.decaps(params, bytes.fromhex(answer["enc"]), secret_key))
    sealed = map(bytes.fromhex, answer["sealed"])
    assert [receiver.open(i, data, b"aad") for i, data in enumerate(sealed)] == messages


def test_messages_may_be_lost_but_never_repeated_or_late():
    sender, receiver = ends()
    first, second, third = (sender.seal(bytes([i])) for i in range(3))
    for forged in ((9, second[1]), (-1, second[1]), (1 << 96 | 1, second[1]), (1, bytes(15))):
        with pytest.raises(AuthenticationError):
            receiver.open(*forged)
    with pytest.raises(AuthenticationError):
        receiver.open(*second, aad=b"other")
    assert receiver.open(*second) == b"\1"
    for stale in (first, second):
        with pytest.raises(AuthenticationError, match="repeated"):
            receiver.open(*stale)
    assert receiver.open(*third) == b"\2"


def test_the_number_never_wraps():
    sender, receiver = ends()
    first = sender.seal(b"first")
    sender._next = 2**32 - 1
    assert receiver.open(*sender.seal(b"last")) == b"last"
    for _ in range(2):
        with pytest.raises(UsageError, match="all its numbers"):
            sender.seal(b"one more")
    with pytest.raises(AuthenticationError):
        receiver.open(*first)


def test_each_reply_has_its_own_salt_and_keys():
    sender, receiver = ends()
    (salt, replier), (other_salt, _) = receiver.reply_sender(), receiver.reply_sender()
    reply = replier.seal(b"command")
    for wrong in (sender.reply_receiver(other_salt), receiver):
        with pytest.raises(AuthenticationError):
            wrong.open(*reply)
    assert sender.reply_receiver(salt).open(*reply) == b"command"
    with pytest.raises(UsageError, match="no exporter"):
        replier.export(b"", 32)


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, pickle.dumps])
def test_a_sender_cannot_be_copied_or_stored(duplicate):
    with pytest.raises(UsageError, match="copy"):
        duplicate(ends()[0])


@pytest.mark.parametrize(
    ("shared_secret", "options"),
    [
        (bytes(32), {}),
        (SS[1:], {}),
        (SS, {"psk": SS}),
        (SS, {"psk_id": b"id"}),
        (SS, {"psk": SS[1:], "psk_id": b"id"}),
        (SS, {"psk": b"\xff" * 32, "psk_id": b"id"}),
        (SS, {"info": bytes(65536)}),
    ],
    ids=range(7),
)
def test_misuse(shared_secret, options):
    with pytest.raises(UsageError):
        Sender(PARAMS, shared_secret, **options)


@pytest.mark.parametrize("name", mlkem.LEVELS)
@pytest.mark.parametrize("is_expanded", [False, True])
def test_the_library_agrees_with_the_model(name, is_expanded):
    """The library's calls for the bare KEM are private, so a release of it may change them."""
    params = mlkem.LEVELS[name]
    public_key, enc, shared_secret = encapsulated(params)
    expanded = mlkem.keypair_derand(params, KEY_SEED)[1]
    key = hpke.SecretKey(params, expanded if is_expanded else KEY_SEED)
    assert (key.public_key, key.decaps(enc)) == (public_key, shared_secret)
    assert key.decaps(enc[::-1]) == mlkem.decaps(params, enc[::-1], expanded)
    enc, shared_secret = hpke.PublicKey(params, public_key).encaps()
    assert mlkem.decaps(params, enc, expanded) == shared_secret
