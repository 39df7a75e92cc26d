"""`rlwe-avr search`, against the exact estimate, an exhaustive search and the simulator."""

import json
import re
import shlex

import pytest

from codegen import describe
from codegen.bench.measure import measure
from codegen.schemes import from_json
from codegen.search import cycles
from codegen.search.bounds import Bounds, probability_of
from codegen.search.screening import least_modulus, secure_moduli
from codegen.search.space import FAMILIES
from codegen.survey.jobs import job_of
from rlwe_ref import Binary, Binomial, Gaussian, Params, estimate, preset
from rlwe_ref.params import supported_primes
from tests.command_line import refusal, run_cli


def search(arguments):
    result = run_cli("search", *arguments.split(), "--json")
    document = json.loads(result.out)
    assert result.status == (0 if document["sets"] else 1)
    return document


@pytest.mark.slow
def test_128_bits_on_an_atmega2560(tmp_path):
    found = search("--bits 128 --failure 2^-64 --mcu atmega2560")
    assert found["obstacle"] is None
    assert found["sets"][0]["sizes"]["ciphertext_bytes"] <= 1536
    for entry in found["sets"]:
        assert describe(from_json(entry["parameters"])).items() <= entry.items()
        assert entry["security"]["bits"] >= 128
        assert entry["failure"]["per_message"] <= 2**-64
        assert max(entry["profiles"][entry["profile"]]["ram_bytes"].values()) == entry["ram_bytes"]
        assert entry["ram_bytes"] <= 8192
    assert found["mlkem"]["preset"] == "mlkem768"
    *command, _ = shlex.split(found["sets"][0]["command"])
    assert run_cli(*command[1:], tmp_path).status == 0
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    assert manifest["parameters"] == found["sets"][0]["parameters"]


@pytest.mark.parametrize("noise", [Binomial(1), Binomial(6), Gaussian(sigma="2")], ids=str)
@pytest.mark.parametrize(("bits", "failure"), [(20, 2**-10), (24, 2**-70), (14, 2**-450)])
def test_the_screening_loses_no_set_and_lets_few_others_through(noise, bits, failure):
    n, bounds = 128, Bounds(bits, failure)
    moduli = [q for q in supported_primes(n) if q < 8000]
    exact = {q for q in moduli if bounds.hold_for(Params(n, q, noise))}
    secure = set(secure_moduli(n, noise, moduli, bits))
    assert secure == {q for q in moduli if estimate(Params(n, q, noise)).security_bits >= bits}
    screened = {q for q in secure if q >= least_modulus(n, noise, failure)}
    assert exact <= screened
    assert len(screened - exact) <= 2


def test_the_screening_of_binary_noise_is_close():
    least = least_modulus(256, Binary(), estimate(preset("binlwe2")).failure_per_message)
    assert 0.9 * 256 < least <= 256


def test_no_seed_is_weaker_than_the_bound():
    found = [params for params in FAMILIES[0].candidates(129, 0.5) if params.n == 512]
    assert {params.aes_bits for params in found} == {256}


@pytest.mark.slow
def test_tight_ram_gives_the_compact_profile_and_no_estimate():
    roomy = search("--bits 50 --failure 1e-9")["sets"][-1]
    tight = search(f"--bits 50 --failure 1e-9 --ram {roomy['ram_bytes'] - 1}")["sets"]
    assert (roomy["profile"], bool(roomy["estimated_cycles"])) == ("fast", True)
    (same,) = (entry for entry in tight if entry["parameters"] == roomy["parameters"])
    assert (same["profile"], same["estimated_cycles"]) == ("me", None)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (
            "--bits 128 --failure 2^-64 --mcu atmega328p",
            "RAM is in the way.* 2,048.*all but keypair, encaps,",
        ),
        ("--bits 128 --failure 2^-64 --ram 500", "RAM is in the way.*none of its calls fits"),
        ("--bits 5000 --failure 2^-64", "--bits is in the way.*No level of ML-KEM"),
        ("--bits 600 --failure 2^-500", "--failure is in the way"),
    ],
)
def test_the_bound_in_the_way_is_named(arguments, said):
    result = run_cli("search", *arguments.split())
    assert result.status == 1
    assert re.search(said, " ".join(result.out.split()))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("params", "estimator"),
    [
        (Params(256, 3329, Binomial(2)), cycles.with_binomial_noise),
        (Params(256, 1409, Binomial(3)), cycles.with_binomial_noise),
        (Params(256, 40961, Binomial(9)), cycles.with_binomial_noise),
        (Params(512, 3329, Binomial(5)), cycles.with_binomial_noise),
        (preset("cbd512"), cycles.with_binomial_noise),
        (Params(256, 7681, Gaussian(sigma="3")), cycles.with_gaussian_noise),
        (Params(32, 128, Binary()), cycles.with_binary_noise),
        (preset("binlwe3"), cycles.with_binary_noise),
        (Params(256, 401, Binary()), cycles.with_binary_noise),
    ],
    ids=lambda value: str(value) if isinstance(value, Params) else "",
)
def test_estimated_cycles_are_near_the_simulators(params, estimator):
    measured = measure(job_of(params), range(1, 2)).figures["encrypt"]
    assert estimator(params) == pytest.approx(measured, rel=0.15)


@pytest.mark.parametrize("text", ["2^-10", "2**-10", " 2 ^ −10", "2^(-10)", "9.765625e-4"])
def test_a_probability_as_people_write_it(text):
    assert probability_of(text) == 2**-10


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        *((f"--bits 80 --failure {text}", "2^-64") for text in ("64", "0", "2^64", "nan", "x")),
        ("--failure 2^-64", "--bits"),
        ("--bits 0 --failure 2^-64", "--bits"),
        ("--bits 80 --failure 2^-64 --mcu z80", "atmega2560"),
        ("--bits 80 --failure 2^-64 --mcu atmega328p --ram 4096", "lower --ram"),
    ],
)
def test_bad_input(arguments, cause):
    assert cause in refusal("search", *arguments.split())
