"""Hypothesis drives the generated ML-KEM and HPKE under simavr, in every profile."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    precondition,
    rule,
    run_state_machine_as_test,
)

from codegen.interface import Result
from codegen.profiles import WITHOUT_HS
from codegen.schemes.mlkem.messages.context import NUMBERS, Context
from codegen.schemes.mlkem.verification.model import pieces
from codegen.schemes.mlkem.verification.unprepared_model import piece_counts
from codegen.sim import Conditions
from codegen.verify.cases import Case
from codegen.verify.rules import matches_model
from rlwe_ref import mlkem
from rlwe_ref.hpke import schedule
from rlwe_ref.mistaken_keys import is_blank
from rlwe_ref.mlkem.keys import summary_of
from tests.simulated import MEGA, library_of
from tests.strategies import vectors

every_build = pytest.mark.parametrize(
    ("level", "profile"),
    [
        ("mlkem512", "fast"),
        *(pytest.param("mlkem512", name, marks=pytest.mark.slow) for name in ("me", "portable")),
        pytest.param("mlkem768", "fast", marks=pytest.mark.slow),
        pytest.param("mlkem1024", "me", marks=pytest.mark.slow),
    ],
)
every_profile = pytest.mark.parametrize("profile", WITHOUT_HS)
junk = st.integers(0, 1 << 32)


def examples(count):
    return settings(max_examples=count * settings.default.max_examples // 25)


def fixed(length):
    return vectors(length, 256).map(bytes)


def secret(length):
    return fixed(length).filter(lambda data: not is_blank(data))


def of_any_length(most=300):
    """Lengths gather at the ends of a Poly1305 block, a ChaCha20 block and a byte's range."""
    edges = [edge + step for edge in (16, 64, 256) for step in (-1, 0, 1) if edge < most]
    lengths = st.integers(0, most) | st.sampled_from(edges)
    return lengths.flatmap(lambda length: fixed(length) if length else st.just(b""))


@st.composite
def altered(draw, data):
    """The bytes with up to three of them changed, by the same mask if hypothesis so likes."""
    result = bytearray(data)
    for index in draw(st.sets(st.integers(0, len(data) - 1), min_size=1, max_size=3)):
        result[index] ^= draw(st.sampled_from([1, 0x80]) | st.integers(1, 255))
    return bytes(result)


def perhaps_altered(data):
    return st.just(data) | altered(data)


@st.composite
def kem_calls(draw, params, function):
    """Mostly honest calls. Some have a damaged key, a forged ciphertext or failing randomness."""
    seed = draw(fixed(params.keypair_seed_bytes))
    pk, sk = mlkem.keypair_derand(params, seed)
    coins = draw(fixed(params.encaps_seed_bytes))
    honest = {
        "seed": lambda: seed if function.name.startswith(("keypair", "decaps")) else coins,
        "t": lambda: pk[:-32],
        "summary": lambda: summary_of(pk),
        "pk": lambda: pk,
        "sk": lambda: sk,
        "ct": lambda: mlkem.encaps_derand(params, pk, coins)[0],
        "key": lambda: (
            mlkem.prepare_public_key(params, pk)
            if function.name.startswith("encaps")
            else mlkem.prepare_secret_key(params, sk)
        ),
    }
    read = [arg.name for arg in function.derandomised.args if arg.access.name == "READ"]
    inputs = {name: honest[name]() for name in read}
    damaged = draw(st.sampled_from(read))
    inputs[damaged] = draw(perhaps_altered(inputs[damaged]))
    if function.draws:
        inputs["status"] = draw(st.sampled_from([0, 0, 0, 1, 0xFFFF]))
    return Case(function.name, {}, junk=draw(junk)).having(inputs)


def check_calls(library, functions, strategy, count):
    for function in functions:

        @examples(count)
        @given(case=strategy(function))
        def check(case):
            matches_model(library, case)

        check()


@every_build
def test_each_whole_call_matches_the_model(level, profile):
    params = mlkem.LEVELS[level]
    library = library_of(params, profile, MEGA)
    functions = library.scheme.whole.functions
    check_calls(library, functions, lambda function: kem_calls(params, function), 5)


@every_build
def test_each_streamed_call_matches_the_model_wherever_its_callback_fails(level, profile):
    params = mlkem.LEVELS[level]
    library = library_of(params, profile, MEGA)
    fail_at = st.fixed_dictionaries({"fail_at": st.integers(0, pieces(params) + 1)})

    def calls(function):
        return st.builds(Case.having, kem_calls(params, function), fail_at)

    check_calls(library, library.scheme.streamed.external, calls, 6)


@every_build
def test_each_call_with_no_prepared_key_matches_the_model(level, profile):
    params = mlkem.LEVELS[level]
    library = library_of(params, profile, MEGA)

    def calls(function):
        last = piece_counts(params)[function.derandomised.name]
        fail_at = st.fixed_dictionaries({"fail_at": st.just(0) | st.integers(1, last + 1)})
        return st.builds(Case.having, kem_calls(params, function), fail_at)

    count = 2 if profile == "portable" else 4
    check_calls(library, library.scheme.unprepared.functions, calls, count)


@st.composite
def options(draw):
    chosen = {"info": draw(of_any_length())}
    if draw(st.booleans()):
        chosen["psk"] = draw(st.integers(32, 300).flatmap(secret))
        chosen["psk_id"] = draw(of_any_length().filter(bool))
    return chosen


@st.composite
def message_calls(draw, function):
    """Calls that start a context or export a secret. Some are given a blank one."""
    name = function.derandomised.name
    if name == "export":
        inputs = {"exporter": draw(fixed(64)), "context": draw(of_any_length())}
        inputs["len"] = draw(st.integers(0, 300))
    elif name.startswith("reply"):
        inputs = {"exporter": draw(fixed(64)), "salt": draw(fixed(32))}
    else:
        inputs = {"ss": draw(fixed(32)), **draw(options())}
    if function.draws:
        inputs["status"] = draw(st.sampled_from([0, 0, 1]))
    return Case(function.name, {}, draw(junk), draw(st.booleans())).having(inputs)


@every_profile
def test_each_start_and_export_matches_the_model(profile):
    library = library_of(mlkem.LEVELS["mlkem512"], profile, MEGA)
    functions = [f for f in library.scheme.messages.functions if f.name not in ("seal", "open")]
    check_calls(library, functions, message_calls, 10)


class LossyLink(RuleBasedStateMachine):
    """Both ends run on the device. Each sealed message may be lost, delayed, replayed or forged."""

    def __init__(self, library):
        super().__init__()
        self.library, self.on_air, self.accepted = library, [], -1

    @initialize(
        ss=secret(32),
        chosen=options(),
        first=st.sampled_from([0, 0xFE, 0xFFFE, 0xFFFFFE, NUMBERS - 3]),
        junk=junk,
    )
    def start(self, ss, chosen, first, junk):
        self.library = self.library.under(Conditions(junk=junk))
        given = [chosen.get(name, b"") for name in ("info", "psk", "psk_id")]
        self.keys, _ = schedule.key_schedule(self.library.scheme.params, ss, *given)
        sender = self.library.invoke("sender_start", {"ss": ss, **chosen}).outputs["s"]
        self.sender, self.next = Context.unpack(sender)._replace(next=first).pack(), first
        self.receiver = self.library.invoke("receiver_start", {"ss": ss, **chosen}).outputs["r"]

    @rule(msg=of_any_length(), aad=of_any_length(), in_place=st.booleans())
    def seal(self, msg, aad, in_place):
        inputs = {"s": self.sender, "msg": msg, "aad": aad}
        called = self.library.invoke("seal", inputs, ("out", "msg") * in_place)
        if self.next == NUMBERS:
            assert called.result == Result.ERR_USAGE and called.outputs["s"] == self.sender
            assert not any(called.outputs["out"])
            return
        assert called.result == Result.OK
        assert int.from_bytes(called.outputs["number"], "little") == self.next
        assert called.outputs["out"] == self.keys.seal(self.next, msg, aad)
        self.on_air.append(({"number": self.next, "in": called.outputs["out"], "aad": aad}, msg))
        self.sender, self.next = called.outputs["s"], self.next + 1

    @precondition(lambda self: self.on_air)
    @rule(data=st.data(), in_place=st.booleans())
    def deliver(self, data, in_place):
        """Any message may arrive at any time, so those that it skips are lost or late."""
        sent, msg = data.draw(st.sampled_from(self.on_air))
        if sent["number"] <= self.accepted:
            self.refuses(sent, in_place)
            return
        called = self.open(sent, in_place)
        assert (called.result, called.outputs["msg"]) == (Result.OK, msg)
        self.receiver, self.accepted = called.outputs["r"], sent["number"]

    @precondition(lambda self: self.on_air)
    @rule(data=st.data(), in_place=st.booleans())
    def forge(self, data, in_place):
        sent, _ = self.on_air[-1]
        tag_at = len(sent["in"]) - schedule.TAG_BYTES
        changes = {
            "number": st.integers(0, NUMBERS - 1),
            "aad": altered(sent["aad"]) if sent["aad"] else of_any_length(),
            "in": altered(sent["in"])
            | altered(sent["in"][tag_at:]).map(lambda tag: sent["in"][:tag_at] + tag)
            | st.integers(0, len(sent["in"])).map(lambda length: sent["in"][:length]),
        }
        name = data.draw(st.sampled_from(list(changes)))
        value = data.draw(changes[name].filter(lambda value: value != sent[name]))
        self.refuses(sent | {name: value}, in_place)

    def open(self, sent, in_place):
        return self.library.invoke("open", {"r": self.receiver, **sent}, ("msg", "in") * in_place)

    def refuses(self, sent, in_place):
        called = self.open(sent, in_place)
        assert called.result == Result.ERR_AUTH and called.outputs["r"] == self.receiver
        assert not any(called.outputs["msg"])


@every_profile
def test_a_session_survives_loss_replay_and_forgery(profile):
    library = library_of(mlkem.LEVELS["mlkem512"], profile, MEGA)
    limits = settings(examples(12), stateful_step_count=20)
    run_state_machine_as_test(lambda: LossyLink(library), settings=limits)
