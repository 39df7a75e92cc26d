"""The gateway without its input and output: a frame goes in, and frames and events come out.

It speaks only when spoken to, keeps no clock, and stores nothing. Each enrolled device has tables
of a fixed size, and any other has none.
"""

from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum

from rlwe_ref.hpke import AuthenticationError, Receiver, SecretKey

from .frames import MESSAGE_BYTES, Frame, Kind, joined, split
from .handshake import Handshake
from .session import Session

INFO = b"rlwe-avr link 1"
TAG_BYTES = 16
LONGEST_COMMAND = MESSAGE_BYTES - TAG_BYTES
MOST_HANDSHAKES, MOST_CANDIDATES, MOST_HALVES, MOST_COMMANDS = 8, 4, 8, 16  # for each device


class Happened(Enum):
    CONNECTED = "connected"
    READING = "reading"
    DELIVERED = "command delivered"
    UNCONFIRMED = "command unconfirmed"  # it ran once or not at all, and is not sent again
    REFUSED = "handshake refused"  # another PSK, another public key, or a forgery


@dataclass(frozen=True)
class Event:
    device: int
    what: Happened
    data: bytes = b""


class Gateway:
    def __init__(
        self, key: SecretKey, psks: Mapping[int, bytes], report: Callable[[Event], None]
    ) -> None:
        self._devices = {number: _Device(number, psk, key, report) for number, psk in psks.items()}

    def receive(self, data: bytes) -> list[bytes]:
        """Takes any bytes as a frame, and returns the frames to send."""
        frame = Frame.decode(data)
        if frame is None or frame.device not in self._devices:
            return []
        return [answer.encode() for answer in self._devices[frame.device].receive(frame)]

    def queue_command(self, device: int, command: bytes) -> None:
        """Queues a command for the reply to a later reading. Raises ValueError if it cannot."""
        if device not in self._devices:
            raise ValueError(f"device {device} is not enrolled")
        if not 0 < len(command) <= LONGEST_COMMAND:
            raise ValueError(f"a command has 1 to {LONGEST_COMMAND} bytes")
        commands = self._devices[device].commands
        if len(commands) == MOST_COMMANDS:
            raise ValueError(f"{MOST_COMMANDS} commands are waiting for device {device} already")
        commands.append(command)


class _Device:
    """Each table is reached with more proof than the last, and none pushes out the next one's."""

    def __init__(
        self, number: int, psk: bytes, key: SecretKey, report: Callable[[Event], None]
    ) -> None:
        self._number, self._psk, self._key, self._report = number, psk, key, report
        self._handshakes: dict[int, Handshake] = {}  # by token, the least recently fed first
        self._candidates: deque[Session] = deque(maxlen=MOST_CANDIDATES)  # welcomed
        self._live: Session | None = None  # it has brought a reading
        self._halves: deque[Frame] = deque(maxlen=MOST_HALVES)
        self.commands: deque[bytes] = deque()

    def receive(self, frame: Frame) -> list[Frame]:
        for session in self._sessions:
            if frame == session.request:  # the answer was lost
                return session.answer
        match frame.kind:
            case Kind.PIECE:
                self._take_piece(frame)
            case Kind.POLL:
                missing = self._handshakes.get(frame.number, self._new_handshake()).missing
                return split(Kind.MISSING, self._number, frame.number, missing)
            case Kind.HELLO:
                return self._welcome(frame)
            case Kind.READING:
                return self._take_reading(frame)
        return []

    @property
    def _sessions(self) -> list[Session]:
        return [session for session in (self._live, *self._candidates) if session]

    def _new_handshake(self) -> Handshake:
        return Handshake(self._key.params.ciphertext_bytes)

    def _take_piece(self, frame: Frame) -> None:
        handshake = self._handshakes.pop(frame.number, None) or self._new_handshake()
        handshake.add(frame.part, frame.body)
        self._handshakes[frame.number] = handshake
        if len(self._handshakes) > MOST_HANDSHAKES:
            del self._handshakes[next(iter(self._handshakes))]

    def _welcome(self, hello: Frame) -> list[Frame]:
        handshake = self._handshakes.get(hello.number)
        if handshake is None or (ciphertext := handshake.ciphertext) is None:
            return []
        if handshake.receiver is None:
            handshake.receiver = self._receiver(ciphertext)
        try:
            session = Session(handshake.receiver, hello)
        except AuthenticationError:
            if not handshake.was_refused:
                self._report(Event(self._number, Happened.REFUSED))
            handshake.was_refused = True
            return []
        del self._handshakes[hello.number]
        self._candidates.append(session)
        return session.answer

    def _receiver(self, ciphertext: bytes) -> Receiver:
        psk_id = self._number.to_bytes(2, "big")
        secret = self._key.decaps(ciphertext)
        return Receiver(self._key.params, secret, info=INFO, psk=self._psk, psk_id=psk_id)

    def _take_reading(self, frame: Frame) -> list[Frame]:
        if frame not in self._halves:
            self._halves.append(frame)
        for sealed in joined(frame, self._halves):
            for session in self._sessions:
                if (reading := session.open(frame.number, sealed)) is not None:
                    self._accept(session, reading)
                    return session.answer
        return []

    def _accept(self, session: Session, reading: bytes) -> None:
        before, self._live = self._live, session
        command = before.command if before else None
        session.reply(self.commands.popleft() if self.commands else None)
        if session is not before:
            # The device has left the others, so a reading held back from one must not revive it.
            self._candidates.clear()
            self._report(Event(self._number, Happened.CONNECTED))
        if command:
            # A device goes on in a session only if it has opened the last reply.
            what = Happened.DELIVERED if session is before else Happened.UNCONFIRMED
            self._report(Event(self._number, what, command))
        self._report(Event(self._number, Happened.READING, reading))
