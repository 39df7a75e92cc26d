"""The gateway against devices in Python, which can misbehave in ways that the sketch does not."""

import gc
import json
import os
import random
import subprocess
import sys
import tracemalloc
import tty

import pytest
from hypothesis import given
from hypothesis import strategies as st

from examples.gateway import slip
from examples.gateway.frames import BODY_BYTES, FIRST, LAST, WHOLE, Frame, Kind, split
from examples.gateway.protocol import INFO, MOST_COMMANDS, Event, Gateway, Happened
from rlwe_ref.hpke import PublicKey, SecretKey, Sender
from rlwe_ref.mlkem import LEVELS
from tests.command_line import ROOT, run_python

PARAMS, SEED = LEVELS["mlkem768"], bytes(range(64))
KEY = SecretKey(PARAMS, SEED)
PSKS = {number: random.Random(number).randbytes(32) for number in (1, 2, 300)}


class Device:
    """Written from docs/link.md. `ask` takes frames, and returns the answer's bytes."""

    def __init__(self, ask, number, psk=None, token=7):
        self.ask, self.number, self.token = ask, number, token
        enc, secret = PublicKey(PARAMS, KEY.public_key).encaps()
        options = {"info": INFO, "psk": psk or PSKS[number], "psk_id": number.to_bytes(2, "big")}
        self.sender = Sender(PARAMS, secret, **options)
        starts = enumerate(range(0, len(enc), BODY_BYTES))
        self.pieces = [
            Frame(Kind.PIECE, number, token, i, enc[at:][:BODY_BYTES]) for i, at in starts
        ]
        self.hello = split(Kind.HELLO, number, token, self.sender.seal(b"")[1])

    def greet(self):
        welcome = self.ask(self.pieces + self.hello)
        self.salt, self.replies = welcome[:32], self.sender.reply_receiver(welcome[:32])
        assert self.replies.open(0, welcome[32:], self.salt) == b""
        return self

    def frames_of(self, reading):
        return split(Kind.READING, self.number, *self.sender.seal(reading, self.salt))

    def report(self, reading):
        frames = self.frames_of(reading)
        return self.replies.open(frames[0].number, self.ask(frames), self.salt)


class Bench:
    def __init__(self):
        self.events = []
        self.gateway = Gateway(KEY, PSKS, self.events.append)

    def ask(self, frames):
        answers = (answer for frame in frames for answer in self.gateway.receive(frame.encode()))
        return b"".join(Frame.decode(answer).body for answer in answers)

    def data(self, what):
        return [event.data for event in self.events if event.what is what]


@pytest.fixture
def bench():
    return Bench()


def test_each_device_has_its_own_session_and_commands(bench):
    devices = [Device(bench.ask, number).greet() for number in PSKS]
    bench.gateway.queue_command(300, 32 * b"c")
    assert [device.report(b"%d" % device.number) for device in devices] == [b"", b"", 32 * b"c"]
    assert devices[2].report(32 * b"r") == b""
    assert bench.events[-2:] == [
        Event(300, Happened.DELIVERED, 32 * b"c"),
        Event(300, Happened.READING, 32 * b"r"),
    ]


def test_one_device_cannot_speak_for_another(bench):
    impostor = Device(bench.ask, 1, psk=PSKS[2])
    assert bench.ask(impostor.pieces + 3 * impostor.hello) == b""
    assert bench.events == [Event(1, Happened.REFUSED)]


def test_a_poll_names_the_missing_pieces(bench):
    device = Device(bench.ask, 1)
    missing = bench.ask(device.pieces[1:9] + device.pieces[10:-1] + split(Kind.POLL, 1, 7, b""))
    assert int.from_bytes(missing, "little") == 1 | 1 << 9 | 1 << 45


def test_a_repeated_reading_gets_the_same_reply_and_counts_once(bench):
    frames = Device(bench.ask, 1).greet().frames_of(20 * b"r")
    for command in (b"first", b"second"):
        bench.gateway.queue_command(1, command)
    assert bench.ask(frames[::-1]) == bench.ask(frames) != b""
    assert bench.data(Happened.READING) == [20 * b"r"]


def test_a_forged_half_does_not_spoil_a_reading(bench):
    first, last = Device(bench.ask, 1).greet().frames_of(20 * b"r")
    forged = [Frame(Kind.READING, 1, 1, part, bytes(BODY_BYTES)) for part in (FIRST, LAST, WHOLE)]
    assert bench.ask([first, *forged, last])


def test_a_command_whose_fate_is_unknown_is_not_sent_again(bench):
    bench.gateway.queue_command(1, b"open")
    assert Device(bench.ask, 1).greet().report(b"") == b"open"
    assert Device(bench.ask, 1).greet().report(b"") == b""
    assert (bench.data(Happened.UNCONFIRMED), bench.data(Happened.DELIVERED)) == ([b"open"], [])


def test_a_reading_held_back_from_an_earlier_session_does_not_evict_the_live_one(bench):
    held_back = Device(bench.ask, 1).greet().frames_of(b"stale")
    device = Device(bench.ask, 1).greet()
    device.report(b"first")
    assert bench.ask(held_back) == b""
    device.report(b"second")
    assert bench.data(Happened.READING) == [b"first", b"second"]


def test_floods_neither_grow_the_gateway_nor_evict_a_live_session(bench):
    device, chance = Device(bench.ask, 1).greet(), random.Random(0)
    device.report(b"before")
    recorded = [Device(bench.ask, 1, token=token) for token in range(6)]

    def flood(rounds):
        for _ in range(rounds):
            replayed, forged = (
                chance.choice(recorded),
                Device(bench.ask, 1, PSKS[2], chance.getrandbits(16)),
            )
            bench.ask(replayed.pieces + replayed.hello + forged.pieces + forged.hello)
            for _ in range(50):
                number = chance.choice((1, 1, 2, chance.getrandbits(16)))
                header = (
                    chance.choice(list(Kind)),
                    number,
                    chance.getrandbits(16),
                    chance.randrange(50),
                )
                bench.ask([Frame(*header, chance.randbytes(chance.choice((0, 16, 24, 24))))])
                bench.gateway.receive(chance.randbytes(chance.randrange(40)))
            bench.events.clear()
        gc.collect()  # or cycles that are already garbage would count
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        assert flood(15) + 30_000 > flood(40)  # a kept handshake alone would take 4,000
    finally:
        tracemalloc.stop()
    device.report(b"after")
    assert bench.events == [Event(1, Happened.READING, b"after")]


def test_commands_that_cannot_be_sent_are_refused(bench):
    for _ in range(MOST_COMMANDS):
        bench.gateway.queue_command(2, b"x")
    for device, command in ((9, b"x"), (1, b""), (1, 33 * b"x"), (2, b"x")):
        with pytest.raises(ValueError, match=r"enrolled|1 to 32|waiting"):
            bench.gateway.queue_command(device, command)


SPECIAL = st.lists(st.sampled_from(b"\xc0\xdb\xdc\xddx"), min_size=1, max_size=32).map(bytes)


@given(st.binary(), st.lists(SPECIAL, min_size=1), st.integers(1, 80))
def test_slip_finds_frames_after_noise_however_they_are_cut(noise, frames, step):
    line, decoder = noise + b"".join(map(slip.encode, frames)), slip.Decoder()
    found = [f for at in range(0, len(line), step) for f in decoder.feed(line[at : at + step])]
    assert found[-len(frames) :] == frames


@pytest.fixture
def options(tmp_path):
    (tmp_path / "key").write_bytes(SEED)
    (tmp_path / "1.psk").write_bytes(PSKS[1])
    return "-m", "examples.gateway", "mlkem768", "--secret", tmp_path / "key", "--devices", tmp_path


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("kitchen.psk", PSKS[2], "after its device's number"),
        ("01.psk", PSKS[2], "no other file has"),
        ("2.psk", PSKS[1], "a PSK of its own"),
        ("2.psk", PSKS[2] + b"\n", "a PSK of its own"),
        ("key", b"no key", "key"),
        ("2.psk", PSKS[2], "could not open port"),
    ],
    ids=range(6),
)
def test_the_program_refuses_bad_input_in_a_line(options, tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    done = run_python(*options, "--port", tmp_path / "no port", text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert cause in done.stderr


def test_the_program_serves_a_serial_port_and_takes_typed_commands(options):
    line, port = os.openpty()
    tty.setraw(port)
    decoder = slip.Decoder()

    def ask(frames):
        os.write(line, b"noise" + b"".join(slip.encode(frame.encode()) for frame in frames))
        answers = []
        while not answers or not answers[-1].part & LAST:
            answers += map(Frame.decode, decoder.feed(os.read(line, 100)))
        return b"".join(answer.body for answer in answers)

    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [sys.executable, *options, "--port", os.ttyname(port)]
    with subprocess.Popen(command, cwd=ROOT, bufsize=0, **pipes) as gateway:
        try:
            gateway.stdin.write(b"1 led on\r\n9 led on\n")
            assert b"device 9 is not enrolled" in gateway.stderr.readline()
            assert Device(ask, 1).greet().report(b"\xc0\xdb") == b"led on"
            events = [json.loads(gateway.stdout.readline()) for _ in range(2)]
        finally:
            gateway.terminate()
            os.close(line)
            os.close(port)
    assert events[1] == {"device": 1, "event": "reading", "hex": "c0db"}
