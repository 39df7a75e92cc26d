"""Makes a case by running the model's device against the model's gateway, and recording it."""

import random
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from codegen.kernels.identity import Identity
from codegen.schemes.mlkem.link.interface import CONNECT, SEND
from codegen.schemes.mlkem.link.model import cells_of, link_of
from codegen.schemes.mlkem.link.script import STORE_BYTES, Head, Player
from codegen.verify.cases import Case
from rlwe_ref.errors import RlweError
from rlwe_ref.link import Command, Device, Gateway, Scratch, State, Step
from rlwe_ref.link.cells import IDENTITY_BYTES, Cells
from rlwe_ref.link.frames import HEADER_BYTES, SHORTEST_FRAME, Frame
from rlwe_ref.link.secrecy import KEY_BYTES, TAG_BYTES, padded
from rlwe_ref.link.state import Root
from rlwe_ref.mlkem import KemParams

DEVICE = 0x02A5  # its bits make the tries wait unevenly
_REKEY_SECONDS = 1000
_HEARING_MS = 3

# It is given a frame and how many of that kind have gone the same way, and gives what arrives.
Channel = Callable[[Frame, int], Iterable[Frame | bytes]]


def clear(frame: Frame, _: int) -> list[Frame | bytes]:
    return [frame]


@dataclass(frozen=True)
class Story:
    """Describes a call by what surrounds it. With a `reading` it sends, and else it connects."""

    up: Channel = clear
    down: Channel = clear
    frame_bytes: int = SHORTEST_FRAME
    frame_ms: int = 10
    clock: int = 70_000
    has_root: bool = True  # which the gateway knows
    is_due: bool = False  # for a handshake
    must_wait: bool = False  # for the next one
    counter: bytes = b"\1\2\3\4\5\6" + bytes([1, 3, 5, 2, 4, 6])  # the laps and the ring
    damaged_cell: int | None = None
    tears: int = 0
    no_random: bool = False
    number: int = 0  # of the last request. Without one, the device has just been reset
    before: int = -1  # readings in the session so far, all but the first quiet; -1 for no session
    reading: int | None = None  # its length
    wants_answer: int = 1
    command: int = 0  # its length
    room: int = 12
    near_tags: bool = False  # the first answer gives way to some whose tags are nearly right
    told: Mapping[str, int] = field(default_factory=dict)  # inputs that replace the true ones


class _Stage(Player):
    """Is a board whose frames reach a gateway. It keeps what it hears, as a script does."""

    def __init__(self, params: KemParams, story: Story, head: Head) -> None:
        self.secrets = secrets = random.Random(head.secrets)
        self.psk, root = secrets.randbytes(KEY_BYTES), secrets.randbytes(KEY_BYTES)
        store = Identity(DEVICE, self.psk).contents + root + story.counter
        super().__init__(head, secrets.randbytes(KEY_BYTES), store.ljust(STORE_BYTES, b"\xa5"))
        # Its one-time key is the same for any secrets, since that key steers the device.
        self.gateway = Gateway(params, random.Random(head.story).randbytes, _REKEY_SECONDS)
        self.state = State(root=Root(root, 0) if story.has_root else None, delay=story.must_wait)
        self.scratch, self.now, self.inbox = Scratch(), 0, deque[bytes]()
        self.waiting: Command | None = None
        self.near_tags = False
        self.begin(clear, clear)

    def begin(self, up: Channel, down: Channel) -> None:
        self.up, self.down, self.passed = up, down, list[object]()
        self.heard, self.log, self.played, self.clock = bytearray(), bytearray(), 0, self.head.clock

    def send(self, frame: bytes) -> None:
        super().send(frame)
        for arrived in self._through(self.up, frame):
            step = self.gateway.receive(
                arrived, self.psk, self.state, self.scratch, self.now, self.waiting
            )
            self.state = step.state
            answers, self.near_tags = self._forged(step) if self.near_tags else step.frames, False
            for answer in answers:
                self.inbox += self._through(self.down, answer)

    def receive(self, milliseconds: int) -> bytes:
        if self.inbox:
            self.will_hear(_HEARING_MS, self.inbox.popleft())
        else:  # first it gives up just too soon, and then it is late
            self.will_hear(milliseconds - 1 or 1 + self.clock % 2, b"")
        return super().receive(milliseconds)

    def _forged(self, step: Step) -> Iterator[bytes]:
        """Any change to a tag changes the pad too, so only who has the key can come this near."""
        assert step.state.session
        (frame,), key = step.frames, step.state.session.key
        header, sealed = frame[:HEADER_BYTES], frame[HEADER_BYTES:]
        tag, hidden = sealed[:TAG_BYTES], sealed[TAG_BYTES:]
        cancelling = 0x0101  # in a comparison that adds up its differences by XOR
        for change in (cancelling, *(1 << 8 * at + at % 8 for at in range(TAG_BYTES))):
            near = (int.from_bytes(tag, "big") ^ change).to_bytes(TAG_BYTES, "big")
            yield header + near + padded(key, near, padded(key, tag, hidden))

    def _through(self, channel: Channel, data: bytes) -> list[bytes]:
        frame = Frame.parse(data)
        assert frame
        way = frame.address.kind, frame.address.is_answer
        self.passed.append(way)
        return list(map(bytes, channel(frame, self.passed.count(way) - 1)))


def staged(params: KemParams, story: Story, index: int, secrets: int) -> Case:
    """Returns the call. Another number for its secrets gives one that takes the same path."""
    head = Head(story.clock, 0, 0, 0, 0, story.tears, story.no_random, index, secrets)
    stage = _Stage(params, story, head)
    store_bytes = IDENTITY_BYTES + KEY_BYTES + len(story.counter)
    cells: Cells = cells_of(store_bytes)
    device = Device(params, stage, story.frame_bytes, story.frame_ms, story.room, cells)
    if story.number:
        device.device, device.boot, device.number = DEVICE, b"boot", story.number
    if story.before >= 0:
        device.connect()
    for _ in range(story.before):
        device.send(b"", wants_answer=False)
    if story.damaged_cell is not None:
        stage.store[story.damaged_cell] ^= 1
    stage.now = _REKEY_SECONDS * story.is_due
    stage.waiting = Command(1, stage.secrets.randbytes(story.command)) if story.command else None
    stage.near_tags = story.near_tags
    stage.begin(story.up, story.down)
    link, store = link_of(device), bytes(stage.store)
    inputs: dict[str, bytes | int] = {}
    with suppress(RlweError):
        if story.reading is None:
            device.connect()
        else:
            reading = stage.secrets.randbytes(story.reading)
            inputs = {"wants_answer": story.wants_answer, "command_room": story.room}
            inputs |= {"reading": reading} if reading else {}
            if device.key:
                device.send(reading, wants_answer=bool(story.wants_answer))
    inputs |= {"link": link, "io": stage.script(store), "frame": b"\xa5" * story.frame_bytes}
    inputs |= {"frame_bytes": story.frame_bytes, "frame_ms": story.frame_ms}
    inputs |= {"store_bytes": store_bytes, **story.told}
    return Case(CONNECT if story.reading is None else SEND, {}).having(inputs)
