"""`bench` says why a call's least and most cycles differ."""

import re

import pytest

from codegen.bench.measurement import Cost, Measurement
from codegen.bench.single import single_text
from codegen.survey.jobs import job_of
from rlwe_ref import Binomial, Params, keypair_derand, mldsa, mlkem, preset
from tests.command_line import run_cli
from tests.simulated import simulator_of


def causes_in(text):
    found = re.findall(r"(?m)^Cycles vary with (.*): (.*)$", text.replace("\n  ", " "))
    return {call: cause for cause, calls in found for call in calls.split(", ")}


@pytest.mark.slow
def test_encryption_varies_with_the_public_key_and_with_no_secret():
    causes = causes_in(run_cli("bench", "cbd512", "--seeds", 4).out)
    assert causes == {
        "sample_uniform": "its public seed alone",
        "encrypt_derand": "the public key alone",
        "encrypt_derand_P": "the public key alone",
    }
    params = preset("cbd512")
    chip, (pk, _) = simulator_of(params), keypair_derand(params, bytes(32))
    calls = (
        chip.call("encrypt_derand", msg=bytes([i]) * 64, pk=pk, seed=bytes([i]) * 32)
        for i in range(8)
    )
    assert len({call.cycles for call in calls}) == 1


@pytest.mark.parametrize(
    ("params", "profile", "mcu", "call", "cause"),
    [
        (preset("rlwe256"), "hs", "atmega1284p", "encrypt", "the secret noise"),
        (preset("rlwe256"), "hs", "at90usb162", "encrypt", "the public key alone"),
        (preset("rlwe256"), "fast", "atmega1284p", "keypair", "something that they should not"),
        (
            Params(8, 97, Binomial(1)),
            "hs",
            "atmega1284p",
            "sample",
            "something that they should not",
        ),
        (mlkem.LEVELS["mlkem512"], "me", "atmega1284p", "decaps", "the public key alone"),
        (mlkem.LEVELS["mlkem512"], "me", "atmega1284p", "check_secret_key", "the public key"),
        (mldsa.LEVELS["mldsa44"], "me", "atmega1284p", "sign", "what is rejected"),
    ],
    ids=str,
)
def test_a_leak_is_not_explained_away(params, profile, mcu, call, cause):
    result = Measurement(job_of(params, profile, mcu), {call: Cost([1, 2])}, {"flash": 1})
    (said,) = causes_in(single_text(result)).values()
    assert said.startswith(cause)
