"""A public call refuses whatever it cannot take, and does so with RlweError."""

from typing import NamedTuple

import numpy as np
import pytest

import rlwe_ref
from codegen import sams2_plan
from rlwe_ref import Binomial, NttPoly, Params, Poly, RlweError, hpke, mlkem

TOY, LEVEL, SECRET = Params(8, 17, Binomial(1)), mlkem.LEVELS["mlkem768"], bytes(range(32))
PK, SK = rlwe_ref.keypair_derand(TOY, SECRET[:16])
EK, DK = mlkem.keypair_derand(LEVEL, SECRET * 2)
CT, A = mlkem.encaps_derand(LEVEL, EK, SECRET)[0], Poly(TOY, range(8))
SENDER, RECEIVER = hpke.Sender(LEVEL, SECRET), hpke.Receiver(LEVEL, SECRET)
_, FIRST_SEALED = hpke.Sender(LEVEL, SECRET).seal(b"m")
JUNK = {
    "None": None,
    "text": "text",
    "byte": b"\1",
    "negative": -1,
    "fraction": 1.5,
    "nan": float("nan"),
    "huge": 10**5000,
    "empty": [],
    "texts": ["x"] * 8,
    "object": object(),
    "set": TOY,
    "level": LEVEL,
    "poly": A,
}


class Also(NamedTuple):
    """A valid argument, and the names of the junk that is valid in its place too."""

    value: object
    names: str = ""


SET, KEM, RING = Also(TOY, "set"), Also(LEVEL, "level"), Also(TOY, "set poly")
OPERAND = Also(A, "negative huge poly")
BYTES, AES_BITS, LABEL = Also(b"m", "byte"), Also(128, "None"), Also("x", "text")
CALLS = [
    (lambda n, q, e, a, s: Params(n, q, e, aes_bits=a, label=s), 8, 17, TOY.noise, AES_BITS, LABEL),
    (lambda name, a, s: rlwe_ref.preset(name, aes_bits=a, label=s), "cbd512", AES_BITS, LABEL),
    (lambda sigma: rlwe_ref.Gaussian(sigma=sigma), Also("3.2", "fraction")),
    (Binomial, 1),
    (lambda params, rank: rlwe_ref.estimate(params, rank=rank), Also(TOY, "set level"), 1),
    (rlwe_ref.keypair, SET),
    (rlwe_ref.keypair_derand, SET, SECRET[:16]),
    (rlwe_ref.encrypt, SET, BYTES, PK),
    (rlwe_ref.encrypt_derand, SET, BYTES, PK, SECRET[:16]),
    (rlwe_ref.decrypt, SET, PK * 2, SK),
    (rlwe_ref.sample, SET, SECRET[:16], 1),
    (rlwe_ref.sample_uniform, SET, SECRET[:16], 1),
    (Poly, RING, Also(range(8), "poly")),
    (NttPoly.unpack, RING, PK),
    (A.__add__, OPERAND),
    (A.__sub__, OPERAND),
    (A.__rsub__, OPERAND),
    (A.__mul__, OPERAND),
    (A.__truediv__, Also(3, "negative huge")),  # A itself has no inverse
    (A.__rmul__, Also(3, "negative huge")),
    (mlkem.keypair_derand, KEM, SECRET * 2),
    (mlkem.encaps_derand, KEM, EK, SECRET),
    (mlkem.decaps, KEM, CT, DK),
    (mlkem.check_secret_key, KEM, DK),
    (mlkem.prepare_public_key, KEM, EK),
    (mlkem.prepare_secret_key, KEM, DK),
    (hpke.PublicKey, KEM, EK),
    (lambda params, key, ct: hpke.SecretKey(params, key).decaps(ct), KEM, SECRET * 2, CT),
    (lambda p, s, i, k: hpke.Sender(p, s, info=i, psk=k, psk_id=b"1"), KEM, SECRET, BYTES, SECRET),
    (SENDER.export, BYTES, 1),
    (SENDER.reply_receiver, SECRET),
    (RECEIVER.open, *SENDER.seal(b"m"), b""),
    (SENDER.seal, BYTES, BYTES),
]


def accepts(function, arguments):
    try:
        function(*arguments)
    except RlweError:
        return False
    return True


@pytest.mark.parametrize("call", CALLS, ids=lambda call: call[0].__qualname__)
def test_junk_is_refused(call):
    function, *given = call
    places = [each if isinstance(each, Also) else Also(each) for each in given]
    arguments = [place.value for place in places]
    for index, place in enumerate(places):
        before, after = arguments[:index], arguments[index + 1 :]
        taken = [name for name, junk in JUNK.items() if accepts(function, [*before, junk, *after])]
        assert (index, taken) == (index, place.names.split())
    function(*arguments)


@pytest.mark.parametrize(
    "call",
    [
        lambda: rlwe_ref.encrypt(TOY, "m", PK),
        lambda: rlwe_ref.preset([]),
        lambda: Poly(TOY, None),
        lambda: A + A.ntt(),
        lambda: A * 1.5,
    ],
)
def test_a_wrong_type_is_a_type_error_too(call):
    with pytest.raises(TypeError) as caught:
        call()
    assert isinstance(caught.value, RlweError)


def as_numpy(value, kind):
    return kind(value) if type(value) is int else value


@pytest.mark.parametrize("kind", [np.int64, np.uint8, np.int16])
@pytest.mark.parametrize(
    "call",
    [
        (lambda n, q, k, a: Params(n, q, Binomial(k), aes_bits=a), 128, 193, 16, 128),
        (lambda n, q: rlwe_ref.Ring(n, q), 128, 255),
        (lambda n, q, small: rlwe_ref.RingParams(n, q, small=small), 128, 255, 127),
        (lambda sigma: rlwe_ref.Gaussian(sigma=sigma), 3),
        (mlkem.KemParams, 3, 2, 2, 10, 4),
        (rlwe_ref.estimate, TOY, 200),
        (rlwe_ref.sample, TOY, SECRET[:16], 255),
        (rlwe_ref.sample_uniform, TOY, SECRET[:16], 255),
        (sams2_plan, 251),
        (lambda q, largest: sams2_plan(q, largest=largest), 13, 200),
        (SENDER.export, b"", 255),
        (lambda number: hpke.Receiver(LEVEL, SECRET).open(number, FIRST_SEALED), 0),
        (A.__getitem__, 7),
        (A.__pow__, 200),
    ],
    ids=lambda call: call[0].__qualname__,
)
def test_numpys_integers_are_integers(call, kind):
    """None of them is kept, so nothing wraps round later."""
    function, *arguments = call
    result = function(*(as_numpy(argument, kind) for argument in arguments))
    assert repr(result) == repr(function(*arguments))
