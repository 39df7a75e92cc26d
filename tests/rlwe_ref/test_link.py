"""The link's model. The state machine that attacks both ends checks the guarantees as a whole."""

import hashlib
import re
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from kyber_py.ml_kem import ML_KEM_768

from codegen.kernels.identity import Identity
from rlwe_ref import RlweError
from rlwe_ref.errors import AuthenticationError, UsageError
from rlwe_ref.link import Command, Gateway, NoAnswerError, State
from rlwe_ref.link.cells import Cells, WornError
from rlwe_ref.link.frames import Address, Frame, Kind
from rlwe_ref.link.scratch import LONGEST_PAUSE
from rlwe_ref.mlkem import LEVELS
from tests.command_line import ROOT
from tests.link_rig import IDENTITY, Bench


def counting(first, count=32):
    return bytes(range(first, first + count))


def kind_of(frame):
    return Frame.parse(frame).address.kind


def vectors():
    """Runs the exchange that docs/link.md describes, and returns its frames and keys by name."""
    bench = Bench("mlkem768")
    bench.psk, bench.random = counting(0), lambda count: counting(0x20, count)
    bench.eeprom[Cells.identity : Cells.identity + Identity.size] = Identity(7, bench.psk).contents
    bench.gateway = Gateway(LEVELS["mlkem768"], lambda count: counting(0x40, count))
    bench.commands.append(Command(1, b"led on"))
    bench.device(frame_bytes=64).send(b"hello")
    pieces = [frame for frame in bench.air if kind_of(frame) in (Kind.UP, Kind.DOWN)]
    down = next(at for at, frame in enumerate(pieces) if kind_of(frame) is Kind.DOWN)
    shown = [f for f in bench.air if f not in pieces or f in pieces[:2] + pieces[down : down + 2]]
    keys = bench.state.root.key, bench.state.session.key, hashlib.sha256(b"".join(pieces)).digest()
    return shown, keys


def test_the_specification_has_the_vectors_that_the_model_gives():
    text = (ROOT / "docs" / "link.md").read_text().partition("## Test vectors")[2]
    lines = re.findall(r"(?m)^    \S.*?  +([0-9a-f]+(?:\n +[0-9a-f]+$)*)", text)
    frames, keys = vectors()
    assert [bytes.fromhex(line) for line in lines] == [*frames, *keys]


def test_the_vectors_follow_from_the_specifications_formulas_and_another_ml_kem():
    def f(key, label, data, length=32):
        return hashlib.shake_256(key + bytes([label]) + data).digest(length)

    frames, (root, session, _) = vectors()
    public_key, _ = ML_KEM_768.key_derive(counting(0x40, 64))
    summary = public_key[-32:] + hashlib.sha3_256(public_key).digest()
    secret, _ = ML_KEM_768._encaps_internal(public_key, f(counting(0), 5, counting(0x20) + summary))
    boot, challenge = bytes(4), b"\0\0\0\1" + counting(0x40, 4)
    assert root == f(counting(0), 6, secret)
    assert session == f(root, 4, boot + b"\0\4" + challenge)
    opening, plain = boot + b"\x40\0\x20", b"\0hello"
    tag = f(session, 1, b"\x50\0\7\0\4" + opening + plain, 16)
    hidden = bytes(a ^ b for a, b in zip(plain, f(session, 2, tag, len(plain)), strict=True))
    assert b"\x58\0\0\7\0\4\x1d" + opening + tag + hidden in frames


class Tearing:
    """Is an EEPROM whose power fails at a chosen write, which leaves any value."""

    def __init__(self, contents):
        self.cells, self.left, self.torn, self.wear = bytearray(contents), None, 0, Counter()
        self.read = self.cells.__getitem__

    def write(self, cell, value):
        self.wear[cell] += 1
        self.left = None if self.left is None else self.left - 1
        self.cells[cell] = self.torn if self.left == -1 else value
        return self.left != -1


@given(
    st.integers(1, 4),
    st.binary(min_size=42, max_size=42),
    st.lists(st.tuples(st.none() | st.integers(0, 3), st.integers(0, 255)), min_size=40),
)
def test_no_boot_count_comes_twice_from_any_contents_and_any_torn_writes(ring, contents, cuts):
    eeprom, cells, counts = Tearing(contents), Cells(0, 0, ring), []
    for eeprom.left, eeprom.torn in cuts:
        try:
            counts.append(cells.count_boot(eeprom))
        except WornError:
            assert eeprom.left == -1
    assert len(set(counts)) == len(counts) >= sum(left is None for left, _ in cuts)


def test_a_forged_part_of_an_answer_costs_no_reading():
    bench = Bench()
    device = bench.device()
    device.send(b"first")
    junk = Frame(Address(Kind.READING, IDENTITY.device, device.number + 1, True), 0, bytes(25))
    bench.inbox.append(bytes(junk))
    bench.air.clear()
    device.send(b"second")
    assert len(bench.air) == 2


def test_replaying_everything_changes_no_state_and_brings_no_event():
    bench = Bench()
    bench.commands.append(Command(1, b"go"))
    for _ in range(2):
        bench.device().send(b"reading")
    state, events = bench.state, list(bench.events)
    for frame in list(bench.air):
        bench.deliver(frame)
    assert (bench.state, bench.events) == (state, events)


def test_the_delay_doubles_and_resets_do_not_shorten_it():
    bench = Bench(up=lambda frame: [] if kind_of(frame) is Kind.UP else [frame])
    for least in (10, 20, 40):
        with pytest.raises(NoAnswerError):
            bench.device().connect()
        assert least <= bench.state.delay < 1.5 * least
        allowed_at = 1000 * (bench.state.handshake_at + bench.state.delay)
        bench.now_ms = int(allowed_at) - 1
        with pytest.raises(AuthenticationError):
            bench.device().connect()
        bench.now_ms += 2


def test_an_abandoned_handshake_is_dropped_with_its_key():
    bench = Bench(down=lambda frame: [] if kind_of(frame) is Kind.DOWN else [frame])
    with pytest.raises(NoAnswerError):
        bench.device().connect()
    request = next(frame for frame in bench.air if kind_of(frame) is Kind.DOWN)
    assert bench.deliver(request)
    bench.now_ms += 1000 * LONGEST_PAUSE
    assert not bench.deliver(request) and bench.scratch.handshake is None


def test_another_psk_and_another_level_are_named_but_noise_is_not():
    bench = Bench(up=lambda frame: [frame[:-1] + bytes([frame[-1] ^ len(bench.air)])])
    with pytest.raises(NoAnswerError):
        bench.device().connect()
    assert not bench.events
    for name, change in (("wrong psk", "psk"), ("wrong level", "gateway")):
        bench = Bench()
        others = {"psk": counting(1), "gateway": replace(bench.gateway, params=LEVELS["mlkem768"])}
        setattr(bench, change, others[change])
        with pytest.raises(NoAnswerError):
            bench.device().connect()
        assert {event.name for event in bench.events} == {name}


@pytest.mark.parametrize("options", [{"frame_bytes": 31}, {"frame_bytes": 251}, {"frame_ms": -1}])
def test_a_device_refuses_what_is_out_of_range(options):
    with pytest.raises(UsageError, match="a frame"):
        Bench().device(**options)


@pytest.mark.parametrize("data", [b"", b"[]", b'{"format": 2}', State().to_bytes()[:-9] + b"}"])
def test_a_damaged_state_is_refused(data):
    with pytest.raises(RlweError, match="damaged"):
        State.from_bytes(data)
