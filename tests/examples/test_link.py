"""The Sensor sketch on a simulated Uno, against the gateway. Only its wait is shortened."""

import random
import shutil
import struct
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from unittest import mock

import pytest

from codegen.kernels.eeprom import Region
from codegen.kernels.identity import Identity
from codegen.sim.image import Image
from examples.gateway.frames import FIRST, FRAME_BYTES, LAST, Frame, Kind, split
from examples.gateway.protocol import INFO, Gateway, Happened
from rlwe_ref.hpke import AuthenticationError, SecretKey, schedule
from tests.examples.radio import DOWN, UP, Link, Radio
from tests.firmware_builds import ROOT, eeprom_of
from tests.sketchbook import INTERRUPT_BYTES, PROVISIONED, SECRET, Monitor, Sketchbook
from tools.sketches import provisioned, sensor_room

pytestmark = pytest.mark.slow
PERIOD = 2  # seconds between readings, since idling through a minute is slow to simulate
PATIENCE = 60  # in which a reading must arrive, whatever has happened
IDENTITY = Identity(0x0107, bytes(range(64, 96)))
EEPROM = provisioned(SECRET, IDENTITY)
READING = struct.Struct("<I6HHH")


@dataclass
class Sensor:
    image: Image
    key: SecretKey

    def gateway(self, report, psk=IDENTITY.psk):
        return Gateway(self.key, {IDENTITY.device: psk, 2: bytes(range(32))}, report)

    def link(self, radio):
        return Link(self.image, EEPROM, self.gateway, radio)


@pytest.fixture(scope="module")
def sensor(tmp_path_factory):
    home = tmp_path_factory.mktemp("sensor")
    with mock.patch("secrets.token_bytes", random.Random(0).randbytes):
        book = Sketchbook(home, "mlkem768", "me")
    sketch = home / "Sensor" / "Sensor.ino"
    sketch.write_text(sketch.read_text().replace("READING_MS = 60000", f"READING_MS = {PERIOD}000"))
    return Sensor(
        book.build("Sensor", "Uno"), SecretKey(book.params, (home / "node.sk").read_bytes())
    )


@pytest.fixture(autouse=True)
def seeded_salts(monkeypatch):
    monkeypatch.setattr("secrets.token_bytes", random.Random(1).randbytes)


def happened(link, what):
    return [event.data for event in link.events if event.what is what]


def steps_within_sessions(events):
    """From each reading to the next: the rise in both counts, and whether a command came."""
    before, is_delivered = None, False
    for event in events:
        if event.what is Happened.READING:
            readings, commands = counts = READING.unpack(event.data)[-2:]
            if before:
                yield readings - before[0], commands - before[1], is_delivered
            before = counts
        elif event.what is Happened.CONNECTED:
            before = None
        is_delivered = event.what is Happened.DELIVERED


def sent_messages(frames):
    """The kind, number and bytes of each sealed message, from all the frames that one end sent."""
    first = b""
    for frame in (frame for frame in map(Frame.decode, frames) if frame.kind & 0x7F >= Kind.HELLO):
        if frame.part == FIRST:
            first = frame.body
        else:
            yield frame.kind, frame.number, first + frame.body if frame.part == LAST else frame.body


def overheard(sensor, radio):
    """By key and nonce, each kind, sealed message and plaintext. Every message must open."""
    params, pieces = sensor.key.params, defaultdict(dict)
    for frame in map(Frame.decode, radio.sent[UP]):
        if frame.kind is Kind.PIECE:
            assert pieces[frame.number].setdefault(frame.part, frame.body) == frame.body
    options = INFO, IDENTITY.psk, IDENTITY.contents[:2]
    ciphertexts = {token: b"".join(p[i] for i in sorted(p)) for token, p in pieces.items()}
    schedules = {
        token: schedule.key_schedule(params, sensor.key.decaps(enc), *options)
        for token, enc in ciphertexts.items()
        if len(enc) == params.ciphertext_bytes
    }
    ways = [(keys, b"") for keys, _ in schedules.values()]
    messages = {*sent_messages(radio.sent[UP]), *sent_messages(radio.sent[DOWN])}
    for token, salt in ((n, data[:32]) for kind, n, data in messages if kind is Kind.WELCOME):
        keys, exporter = schedules[token]
        ways += [(keys, salt), (schedule.reply_keys(params, exporter, salt), salt)]

    uses = defaultdict(set)
    for kind, number, data in messages:
        number = number if kind in (Kind.READING, Kind.REPLY) else 0
        sealed, found = data[32:] if kind is Kind.WELCOME else data, []
        for keys, aad in ways:
            with suppress(AuthenticationError):
                found.append((keys, keys.open(number, sealed, aad)))
        ((keys, plaintext),) = found
        uses[keys.key, keys.nonce(number)].add((kind, sealed, plaintext))
    return uses


def test_on_a_clean_line_a_reading_takes_two_frames(sensor):
    link = sensor.link(Radio(0, is_clean=True))
    link.gateway.queue_command(IDENTITY.device, b"led on")
    link.run(2.5 * PERIOD)
    readings = [READING.unpack(data) for data in happened(link, Happened.READING)]
    assert [(r[0] // PERIOD, *r[-2:]) for r in readings] == [(0, 0, 0), (1, 1, 1), (2, 2, 1)]
    assert happened(link, Happened.DELIVERED) == [b"led on"]
    kinds = Counter(Frame.decode(frame).kind for frame in link.radio.sent[UP])
    assert kinds == {Kind.POLL: 2, Kind.PIECE: 46, Kind.HELLO: 1, Kind.READING: 2 * 3}
    assert max(map(len, link.radio.sent[UP] + link.radio.sent[DOWN])) <= FRAME_BYTES == 32


def test_the_sketch_leaves_room_for_its_user():
    room = sensor_room("mlkem768", "me")
    assert room["RAM"] - INTERRUPT_BYTES >= 250
    assert room["flash"] >= 10_000


def test_through_a_bad_radio_with_resets_of_either_end(sensor):
    link, chance, commands = sensor.link(Radio(0)), random.Random(0), iter(range(1000))

    def more_readings(count):
        wanted = len(happened(link, Happened.READING)) + count
        for _ in range(count):
            link.gateway.queue_command(
                IDENTITY.device, b"%d" % next(commands) * chance.choice((1, 9))
            )
        link.run(count * PATIENCE, lambda: len(happened(link, Happened.READING)) >= wanted)
        assert len(happened(link, Happened.READING)) == wanted

    def frames_of(kind, count):
        start = len(link.radio.sent[UP])

        def are_sent():
            return [frame[0] for frame in link.radio.sent[UP][start:]].count(kind) == count

        link.run(PATIENCE, are_sent)
        assert are_sent()

    more_readings(4)
    for reset in (link.reset_device, link.restart_gateway):
        reset()  # with a command on its way
        more_readings(2)
        for kind, count in ((Kind.PIECE, 20), (Kind.HELLO, 1), (Kind.READING, 1)):
            link.reset_device()
            frames_of(kind, count)
            reset()
            more_readings(2)

    uses = overheard(sensor, link.radio)
    assert all(len(messages) == 1 for messages in uses.values())
    sealed = defaultdict(Counter)
    for ((kind, _, plaintext),) in uses.values():
        sealed[kind][plaintext] += bool(plaintext)
    assert Counter(happened(link, Happened.READING)) <= sealed[Kind.READING]
    assert max(sealed[Kind.REPLY].values()) == 1
    assert 5 < len(happened(link, Happened.DELIVERED)) <= link.commands_run
    assert link.commands_run <= sealed[Kind.REPLY].total()
    # Losses leave slack in those totals. Within a session the sketch's own counts must be exact.
    steps = list(steps_within_sessions(link.events))
    assert len(steps) > 8 and all(step in ((1, 0, False), (1, 1, True)) for step in steps)

    # The whole recording again: at this gateway, and at one that remembers nothing.
    for _ in range(2):
        link.events.clear()
        answers = [
            answer for frame in link.radio.sent[UP] for answer in link.gateway.receive(frame)
        ]
        assert Kind.WELCOME in [answer[0] for answer in answers]
        assert not happened(link, Happened.READING) + happened(link, Happened.CONNECTED)
        link.restart_gateway()


def test_a_recorded_command_runs_neither_later_in_its_session_nor_in_another(sensor):
    link = sensor.link(Radio(0, is_clean=True))
    link.gateway.queue_command(IDENTITY.device, b"led on")
    link.run(0.9 * PERIOD)
    (reply,) = (f for f in map(Frame.decode, link.radio.sent[DOWN]) if f.kind is Kind.REPLY)
    honest = link.gateway.receive

    def with_the_recording(data):
        again = Frame(reply.kind, reply.device, Frame.decode(data).number, reply.part, reply.body)
        return [reply.encode(), again.encode(), *honest(data)]

    link.gateway.receive = with_the_recording
    link.run(PERIOD)
    link.reset_device()
    link.run(0.9 * PERIOD)
    assert (len(happened(link, Happened.READING)), link.commands_run) == (3, 1)


def test_a_forged_salt_does_not_shut_out_the_real_one(sensor):
    link = sensor.link(Radio(0, is_clean=True))
    honest = link.gateway.receive

    def with_forgeries(data):
        if (frame := Frame.decode(data)).kind is not Kind.HELLO:
            return honest(data)
        link.gateway.receive = honest
        return [f.encode() for f in split(Kind.WELCOME, frame.device, frame.number, bytes(48))]

    link.gateway.receive = with_forgeries
    link.run(1.9 * PERIOD)
    assert [event.what for event in link.events] == [Happened.CONNECTED, *2 * [Happened.READING]]


def test_with_another_psk_no_reading_leaves_the_device(sensor):
    link = sensor.link(Radio(0, is_clean=True))
    link.gateway = sensor.gateway(link.events.append, psk=bytes(range(1, 33)))
    link.run(PERIOD)
    assert [event.what for event in link.events] == [Happened.REFUSED]
    assert Kind.READING not in [frame[0] for frame in link.radio.sent[UP]]


@pytest.mark.parametrize("eeprom", [b"", PROVISIONED, EEPROM[: Region.address]], ids=range(3))
def test_a_board_that_lacks_a_secret_says_so_and_sends_nothing(sensor, eeprom):
    assert Monitor(sensor.image, "Uno", eeprom).greeting.startswith(b"No PSK or no random seed")


def test_a_device_that_an_earlier_version_enrolled_connects(sensor, tmp_path):
    """Never regenerate the sample."""
    sample = ROOT / "tests" / "compatibility" / "identity"
    eeprom = eeprom_of(Path(shutil.copy(sample / "uno.hex", tmp_path)))
    psk = bytes.fromhex((sample / "psk.hex").read_text())
    link = Link(sensor.image, eeprom, partial(sensor.gateway, psk=psk), Radio(0, is_clean=True))
    link.run(0.9 * PERIOD)
    assert len(happened(link, Happened.READING)) == 1
