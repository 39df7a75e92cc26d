"""The device's end. It always speaks first and then listens, so its radio need not do both at once.

Its time depends on secrets, as the model of ML-KEM's does. It is there to be read and to test with.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Protocol

from rlwe_ref import mlkem
from rlwe_ref.errors import AuthenticationError, InvalidKeyError, RlweError, UsageError
from rlwe_ref.link import frames
from rlwe_ref.link.cells import Cells, Eeprom
from rlwe_ref.link.frames import Address, Frame, Kind
from rlwe_ref.link.secrecy import (
    CHALLENGE_BYTES,
    KEY_BYTES,
    OPENING,
    OVERHEAD,
    Flags,
    Label,
    Message,
    derive,
    held,
    seal,
    session_key,
    unseal,
)
from rlwe_ref.mlkem import KemParams, pke
from rlwe_ref.mlkem.auxiliary import g
from rlwe_ref.mlkem.keys import summary_of
from rlwe_ref.mlkem.params import check_level

TRIES = 10  # of each request
THINKING_MS = 250  # for the gateway to store what it was sent
MOST_QUIET = 15  # readings in a row that ask for no answer
LAST_NUMBER = 0xFFF0  # past this the boot count moves on, so that no number wraps within a call
SUMMARY_BYTES = 64


class NoAnswerError(RlweError):
    """The gateway did not answer. In C this is RLWE_ERR_IO."""


class NoRandomError(RlweError):
    """The source of random bytes failed. In C this is RLWE_ERR_RANDOM."""


class Board(Eeprom, Protocol):
    """Is all that a device has of the world."""

    def send(self, frame: bytes) -> None: ...

    def receive(self, milliseconds: int) -> bytes:
        """Returns a frame, or nothing if none came in that time or sooner."""

    def milliseconds(self) -> int: ...

    def random(self, count: int) -> bytes | None:
        """Returns secret bytes, or None if it has none."""


@dataclass
class Device:
    """Holds what a device has in RAM. To reset the device, make another on the same board."""

    params: KemParams
    board: Board
    frame_bytes: int = frames.SHORTEST_FRAME
    frame_ms: int = 10  # the longest that one frame takes to reach the other end
    command_bytes: int = 32
    cells: Cells = field(default_factory=Cells)

    _device: int = field(default=0, init=False)
    _boot: bytes = field(default=b"", init=False)
    _number: int = field(default=0, init=False)  # of the last request
    _key: bytes = field(default=b"", init=False, repr=False)  # of the session, if there is one
    _quiet: int = field(default=0, init=False)

    def __post_init__(self) -> None:
        check_level(self.params)
        if not frames.SHORTEST_FRAME <= self.frame_bytes <= frames.LONGEST_FRAME:
            raise UsageError(f"a frame has {frames.SHORTEST_FRAME} to {frames.LONGEST_FRAME} bytes")
        if not 0 <= self.command_bytes <= frames.LONGEST_TEXT:
            raise UsageError(f"a command has up to {frames.LONGEST_TEXT} bytes")

    def send(self, reading: bytes, *, wants_answer: bool = True) -> bytes:
        """Sends a reading, and returns the command that came with the answer, if any.

        After `NoAnswerError` the reading may or may not have arrived. `AuthenticationError` means
        that the gateway lacks this device's root, and that no handshake has given it one yet.
        """
        if len(reading) > frames.LONGEST_TEXT:
            raise UsageError(f"a reading has up to {frames.LONGEST_TEXT} bytes")
        key, self._key = self._key, b""  # any error ends the session
        if not 0 < self._number <= LAST_NUMBER:
            key, self._number = b"", 0
            self._device, _ = self.cells.read_identity(self.board)
            self._boot = self.cells.count_boot(self.board)
        if key and not wants_answer and self._quiet < MOST_QUIET:
            address = self._next(Kind.READING)
            sealed = seal(key, address, Message(Flags.QUIET, reading))
            for frame in frames.frames_of(address, sealed, self.frame_bytes):
                self.board.send(frame)
            self._key, self._quiet = key, self._quiet + 1
            return b""
        kind = Kind.READING if key else Kind.FIRST
        key, self._quiet = key or self._connect(), 0
        reply = self._ask(key, kind, Message(Flags.NONE, reading), self.command_bytes)
        with suppress(NoAnswerError):  # the reading has arrived, and the command is good
            if reply.text:
                self._ask(key, Kind.CONFIRM, Message(Flags.NONE), 0)
            self._key = b"" if reply.flags & Flags.SHAKE else key
        return reply.text

    def _connect(self) -> bytes:
        """Returns the key of a new session, after a handshake if the gateway asks for one."""
        self._device, psk = self.cells.read_identity(self.board)
        root = self.cells.read_root(self.board)
        welcome = self._greet(psk, root)
        if welcome.flags & Flags.SHAKE:
            is_known = welcome.flags & Flags.KNOWN
            try:
                new_root = self._shake(psk, self._session(root if is_known else psk, welcome))
                if (confirmation := self._greet(psk, new_root)).flags & Flags.KNOWN:
                    self.cells.write_root(self.board, new_root)
                    return self._session(new_root, confirmation)
            except (NoAnswerError, NoRandomError, AuthenticationError):
                if not is_known:
                    raise
            if is_known:
                welcome = self._greet(psk, root)
        if not welcome.flags & Flags.KNOWN:
            raise AuthenticationError("the gateway has no root of this device; try again later")
        return self._session(root, welcome)

    def _greet(self, psk: bytes, root: bytes) -> Message:
        text = self._boot + held(root, self._boot, self._number + 1)
        return self._ask(psk, Kind.HELLO, Message(self.params.k, text), CHALLENGE_BYTES)

    def _session(self, root: bytes, welcome: Message) -> bytes:
        challenge = welcome.text.ljust(CHALLENGE_BYTES, b"\0")
        return session_key(root, self._opening, self._number + 1, challenge)

    @property
    def _opening(self) -> bytes:
        return OPENING.pack(self._boot, self.frame_bytes, self.command_bytes)

    def _shake(self, psk: bytes, key: bytes) -> bytes:
        """Encapsulates to the gateway's one-time key as it passes, and returns the new root."""
        params = self.params
        offer = self._ask(key, Kind.START, Message(Flags.NONE), SUMMARY_BYTES)
        summary = offer.text.ljust(SUMMARY_BYTES, b"\0")
        if (random := self.board.random(KEY_BYTES)) is None:
            raise NoRandomError("the device has no random seed; provision it")
        seed = derive(psk, Label.SEED, random + summary)
        rho, key_hash = summary[: pke.RHO_BYTES], summary[pke.RHO_BYTES :]
        t_bytes, u_bytes = params.k * params.poly_bytes, frames.u_bytes_of(params)
        u = pke.encrypt(params, bytes(t_bytes) + rho, seed, g(seed + key_hash)[1])[:u_bytes]
        parts = self._upload(u, 0)
        public_key = self._download(t_bytes) + rho
        with suppress(InvalidKeyError):
            if summary_of(public_key) == summary:  # under another key, v would give the seed away
                ciphertext, shared_secret = mlkem.encaps_derand(params, public_key, seed)
                self._upload(ciphertext[u_bytes:], parts)
                return derive(psk, Label.ROOT, shared_secret)
        raise AuthenticationError("the one-time key was damaged on its way")

    def _upload(self, data: bytes, part: int) -> int:
        address, size = Address(Kind.UP, self._device, self._number), self._piece_bytes
        for at in range(0, len(data), size):
            request = frames.piece_frame(address, part, data[at : at + size])
            receipt = Frame(address.answer, part)
            next(frame for frame in self._answers([request]) if frame == receipt)
            part += 1
        return part

    def _download(self, length: int) -> bytes:
        address, size = Address(Kind.DOWN, self._device, self._number), self._piece_bytes
        data = b""
        while len(data) < length:
            part, expected = len(data) // size, min(size, length - len(data))
            for frame in self._answers([bytes(Frame(address, part))]):
                if bytes(frame) == frames.piece_frame(address.answer, part, frame.body[:expected]):
                    data += frame.body[:expected]
                    break
        return data

    @property
    def _piece_bytes(self) -> int:
        return frames.piece_bytes(self.frame_bytes)

    def _next(self, kind: Kind) -> Address:
        self._number += 1
        return Address(kind, self._device, self._number)

    def _ask(self, key: bytes, kind: Kind, message: Message, room: int) -> Message:
        """Returns the answer, whose parts it takes in order, from whichever try brings them."""
        address = self._next(kind)
        sealed = seal(key, address, message)
        opening = self._opening if kind in (Kind.START, Kind.FIRST) else b""
        request = frames.frames_of(address, opening + sealed, self.frame_bytes)
        parts: list[bytes] = []
        answers = self._answers(request, lambda: len(parts))
        while True:
            frame = next(answers)
            if frame.address != address.answer or frame.part != len(parts):
                continue
            parts.append(frame.body)
            whole = b"".join(parts)
            if len(whole) > OVERHEAD + room:
                parts.clear()
            elif frame.is_last:
                if answer := unseal(key, address.answer, whole, sealed):
                    return answer
                parts.clear()
            elif len(bytes(frame)) != self.frame_bytes:
                parts.clear()

    def _answers(self, request: Sequence[bytes], taken: Callable[[], int] = int) -> Iterator[Frame]:
        """Repeats a request, and yields each frame that is heard, until the tries are used up."""
        board = self.board
        for attempt in range(TRIES):
            for frame in request:
                board.send(frame)
            # Two devices whose requests have collided wait differently on some try.
            span = len(request) * (1 + 2 * (self._device >> attempt & 1)) + 1
            start = board.milliseconds()
            while True:
                waited = (board.milliseconds() - start) % 2**32
                left = THINKING_MS + self.frame_ms * (span + taken()) - waited
                if left <= 0:
                    break
                if heard := Frame.parse(board.receive(min(left, 0xFFFF))[: self.frame_bytes]):
                    yield heard
        raise NoAnswerError("the gateway did not answer")
