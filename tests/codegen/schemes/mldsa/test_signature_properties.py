"""Hypothesis drives the generated ML-DSA under simavr, in every profile."""

from random import Random

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from codegen.interface import Result
from codegen.schemes.mldsa.benchmark import case_of
from codegen.schemes.mldsa.verification.model import pieces, readings
from codegen.schemes.mldsa.verification.signers import seed_for
from codegen.verify.cases import Case
from codegen.verify.rules import matches_model
from rlwe_ref import mldsa
from rlwe_ref.mldsa.encodings import sk_decode
from tests.codegen.schemes.mlkem.test_properties import (
    altered,
    examples,
    fixed,
    junk,
    of_any_length,
    secret,
)
from tests.simulated import MEGA, library_of, simulator_of
from tests.tiers import tiered

STREAM = "verify_stream_derand_P"
WHOLE = ("verify", "verify_P", "verify_digest", "verify_digest_P")
PROFILES = ("fast", "me", "portable")
BUILDS = [(level, profile) for level in mldsa.LEVELS for profile in PROFILES]
IN_CI = [("mldsa44", profile) for profile in PROFILES]
every_build = pytest.mark.parametrize(("level", "profile"), tiered(BUILDS, slow=IN_CI))
contexts = of_any_length(255)


def count_for(profile, count):
    """The portable C takes several times as long to simulate. To shrink would take many minutes."""
    fewer = examples(count // 2 if profile == "portable" else count)
    return settings(fewer, phases=[Phase.generate])


@pytest.mark.parametrize(("profile",), tiered([(p,) for p in PROFILES], slow=[("fast",), ("me",)]))
def test_the_device_accepts_what_it_signs_with_its_own_keys(profile):
    params = mldsa.LEVELS["mldsa44"]
    chip = simulator_of(params, profile)

    @count_for(profile, 3)
    @given(key_seed=fixed(32), seed=fixed(32), msg=of_any_length(), context=contexts)
    def check(key_seed, seed, msg, context):
        keys = chip.call("keypair_derand", seed=key_seed).outputs
        assert (keys["pk"], keys["sk"]) == mldsa.keypair_derand(params, key_seed)
        text = {"msg": msg, "context": context}
        sig = chip.call("sign_derand_P", sk=keys["sk"], seed=seed, **text).outputs["sig"]
        assert sig == mldsa.sign_derand(params, msg, keys["sk"], seed, context=context)
        assert chip.call("verify", sig=sig, pk=keys["pk"], **text).result == Result.OK

    check()


@st.composite
def signed(draw, params):
    """The inputs of honest calls. Signing passes at once, or after one rejection of either kind."""
    pk, sk = mldsa.keypair_derand(params, draw(fixed(32)))
    msg, context = draw(of_any_length()), draw(contexts)
    mu = mldsa.digest(params, msg, pk, context=context)
    course = draw(st.sampled_from([(), ("r0",), ("z",)]))
    seed = seed_for(params, sk_decode(params, sk), mu, Random(draw(junk)), *course)
    sig = mldsa.sign_digest_derand(params, mu, sk, seed)
    return {"pk": pk, "sk": sk, "msg": msg, "context": context, "mu": mu, "seed": seed, "sig": sig}


def altered_signatures(params, sig):
    """The hints are a thirtieth of a signature, and have most of its rules."""
    tail = params.omega + params.k
    return altered(sig) | altered(sig[-tail:]).map(lambda hints: sig[:-tail] + hints)


@pytest.mark.parametrize(("level", "profile"), tiered(BUILDS, slow=IN_CI[2:]))
def test_key_generation_and_signing_match_the_model(level, profile):
    params = mldsa.LEVELS[level]
    library = library_of(params, profile, MEGA)

    @count_for(profile, 4)
    @given(st.data(), signed(params), junk)
    def check(data, honest, junk):
        matches_model(library, Case("keypair_derand", {}, junk).having({"seed": honest["seed"]}))
        name = data.draw(st.sampled_from(["sign_digest_derand", "sign_digest_derand_P"]))
        inputs = {key: honest[key] for key in ("mu", "sk", "seed")}
        matches_model(library, Case(name, {}, junk).having(inputs))

    check()


@every_build
def test_each_verifier_refuses_what_has_been_altered(level, profile):
    params = mldsa.LEVELS[level]
    library = library_of(params, profile, MEGA)

    @count_for(profile, 4)
    @given(st.data(), signed(params), junk)
    def check(data, honest, junk):
        whole = data.draw(st.sampled_from(WHOLE))
        for function in (library.interface[name] for name in (whole, "verify_PF", STREAM)):
            inputs = {arg.name: honest[arg.name] for arg in function.args if arg.name in honest}
            name = data.draw(st.sampled_from(["sig", None, *filter(inputs.get, inputs)]))
            if name == "sig":
                inputs[name] = data.draw(altered_signatures(params, inputs[name]))
            elif name:
                inputs[name] = data.draw(altered(inputs[name]))
            run = matches_model(library, Case(function.name, {}, junk).having(inputs))
            # A digest does not bind the key, and a small change of t1 may leave w1 as it is.
            if name != "pk" or "mu" not in inputs:
                assert (run.result == Result.OK) == (name in (None, "seed"))

    check()


@every_build
def test_a_callback_that_fails_or_lies_never_gets_a_signature_accepted(level, profile):
    params = mldsa.LEVELS[level]
    library, honest = library_of(params, profile, MEGA), case_of(params, 0).values
    inputs = {name: honest[name] for name in ("sig", "mu", "pk")}
    failing = st.fixed_dictionaries({"fail_at": st.integers(1, pieces(params))})
    lying = st.integers(0, params.signature_bytes - 1).flatmap(
        lambda at: st.fixed_dictionaries(
            {"flip_at": st.just(at), "flip_from": st.integers(1, readings(params, at))}
        )
    )

    @count_for(profile, 8)
    @given(failing | lying, secret(32), junk)
    def check(callback, seed, junk):
        run = matches_model(
            library, Case(STREAM, {}, junk).having(inputs | callback | {"seed": seed})
        )
        assert run.result == (Result.ERR_IO if "fail_at" in callback else Result.ERR_AUTH)

    check()
