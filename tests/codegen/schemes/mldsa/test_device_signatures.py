"""The generated ML-DSA in the simulator, against the model."""

import pytest

from codegen.bench.calls import checked
from codegen.checking import load, verify
from codegen.interface import Result
from codegen.schemes.mldsa.benchmark import case_of
from codegen.sim import Conditions
from codegen.verify.effort import Effort
from codegen.verify.session import Session
from rlwe_ref import mldsa
from rlwe_ref.mldsa import LEVELS
from tests.simulated import LEFT_OUT_WHEN_QUICK, XMEGA, failures, folder_of, library_of
from tests.tiers import tiered

MEGA, UNO = "atmega1284p", "atmega328p"
SMALLEST = LEVELS["mldsa44"]
BUILDS = [(level, profile) for level in LEVELS for profile in ("fast", "me", "portable")]
WITH_ASSEMBLY = [build for build in BUILDS if build[1] != "portable"]
SERIAL_BYTES = 184  # what Arduino's Serial takes of an Uno's RAM
# It moves the whole program, tables and all, above 64 KiB.
PADDING = r'__asm__(".pushsection .vectors, \"ax\", @progbits\n.skip 0x10000\n.popsection");'


def run(library, params, function):
    """Raises SimulationError unless the call gives what the model does."""
    return checked(library, function, case_of(params, 0).trial(function.removesuffix("_P")), 0).run


@pytest.mark.parametrize(
    ("level", "profile"), tiered(BUILDS, quick=[("mldsa44", "fast")], slow=[("mldsa65", "me")])
)
def test_it_makes_keys_signs_and_verifies_as_the_model_does(level, profile):
    params, library = LEVELS[level], library_of(LEVELS[level], profile, MEGA)
    for function in ("keypair_derand", "sign_derand_P", "verify_P"):
        run(library, params, function)
    other = {**case_of(params, 0).trial("verify").inputs, "context": b"other"}
    assert library.invoke("verify", other).result == Result.ERR_AUTH


@pytest.mark.parametrize(("level", "profile"), tiered(WITH_ASSEMBLY, slow=[("mldsa87", "fast")]))
def test_every_level_verifies_on_an_uno(level, profile):
    params = LEVELS[level]
    library = load(folder_of(params, profile), UNO)
    assert run(library, params, "verify_PF").stack_bytes + SERIAL_BYTES < 2048 - 100
    run(library, params, "verify_stream_derand_P")


@pytest.mark.parametrize(
    ("profile",), tiered([("fast",), ("me",), ("portable",)], quick=[("fast",)])
)
def test_it_verifies_when_linked_above_64_kib(profile):
    library = library_of(SMALLEST, profile, MEGA).linked_with(PADDING)
    assert library.target.image.symbols[library.symbol("verify_PF")].address > 0x10000
    inputs = case_of(SMALLEST, 0).trial("verify_PF").inputs
    for message, result in ((inputs["msg"], Result.OK), (b"another", Result.ERR_AUTH)):
        bound = library.bind("verify_PF", {**inputs, "msg": message})
        # With `registers`, the simulator lets the call leave its page in RAMPZ.
        assert library.target.call(bound.symbol, *bound.arguments, registers={}).result == result
    # A pointer to the program's own key would be read in the first page, which others may write.
    bound = library.bind("verify_P", inputs)
    arguments = [0x1000 if one is bound.named["pk"] else one for one in bound.arguments]
    library.target.core.flash[0x1000 : 0x1000 + len(inputs["pk"])] = inputs["pk"]
    assert library.target.call(bound.symbol, *arguments, registers={}).result == Result.ERR_KEY


@pytest.mark.parametrize(
    ("mcu",), tiered([(UNO,), ("atmega2560",), ("atmega4809",), (XMEGA,)], slow=[(UNO,)])
)
def test_a_range_must_lie_in_the_chips_own_flash(mcu):
    library = load(folder_of(SMALLEST, "fast"), mcu)
    check = library.model.checks(Effort.QUICK)["flash ranges"]
    assert check(Session(library, Effort.QUICK)).startswith("23 ranges")


@pytest.mark.slow
def test_a_message_of_over_64_kib_verifies():
    values, message = case_of(SMALLEST, 0).values, bytes(range(251)) * 262
    signature = mldsa.sign_derand(SMALLEST, message, values["sk"], bytes(32))
    library = library_of(SMALLEST, "fast", "atmega2560").under(Conditions(junk=2))
    inputs = {"sig": signature, "msg": message, "pk": values["pk"]}
    assert len(message) > 1 << 16
    assert library.invoke("verify_PF", inputs).result == Result.OK


def findings_of(level, profile, effort):
    """With its key in RAM, `mldsa87` needs more to sign than the chip has, and would be skipped."""
    return verify(folder_of(LEVELS[level], profile), MEGA, effort, unlimited_ram=level == "mldsa87")


@pytest.mark.parametrize(("level", "profile"), tiered(BUILDS, slow=[("mldsa44", "fast")]))
def test_verify_passes(level, profile):
    assert failures(findings_of(level, profile, Effort.QUICK), LEFT_OUT_WHEN_QUICK) == {}


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("level", "profile"), [*zip(LEVELS, ("portable", "me", "fast"), strict=True)]
)
def test_verify_passes_at_its_default_effort(level, profile):
    assert failures(findings_of(level, profile, Effort.NORMAL)) == {}
