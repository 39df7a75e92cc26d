"""What a gateway keeps of one device only in RAM. Anyone can fill it, so all of it is bounded."""

from dataclasses import dataclass, field

from rlwe_ref.hpke import SecretKey
from rlwe_ref.link import frames
from rlwe_ref.link.frames import Address, Frame, Kind
from rlwe_ref.link.secrecy import OPENING, OVERHEAD, Label, derive

LONGEST_PAUSE = 3600  # seconds without a new piece, after which a handshake is dropped
_MOST_MESSAGES = 4
_LONGEST_MESSAGE = OPENING.size + OVERHEAD + frames.LONGEST_TEXT


@dataclass
class Handshake:
    """Holds the one-time key, which is never stored, and the ciphertext as it arrives."""

    key: SecretKey = field(repr=False)
    number: int
    frame_bytes: int
    request: bytes  # the START,
    offer: tuple[bytes, ...]  # and the frames that answer it
    moved_at: float
    pieces: list[bytes] = field(default_factory=list)
    root: bytes | None = field(default=None, repr=False)

    def answer(self, frame: Frame, psk: bytes, now: float) -> tuple[bytes, ...]:
        """Gives a piece of the key, or takes one of the ciphertext."""
        params, size = self.key.params, frames.piece_bytes(self.frame_bytes)
        if frame.address.number != self.number:
            return ()
        at, u_bytes = sum(map(len, self.pieces)), frames.u_bytes_of(params)
        if frame.address.kind is Kind.DOWN:
            t = self.key.public_key[: params.k * params.poly_bytes]
            wanted = t[frame.part * size :][:size] if at == u_bytes else b""
            return (frames.piece_frame(frame.address.answer, frame.part, wanted),) if wanted else ()
        piece, end = frame.piece, u_bytes if at < u_bytes else params.ciphertext_bytes
        if piece and frame.part == len(self.pieces) and len(piece) == min(size, end - at):
            self.pieces.append(piece)
            self.moved_at = now
            if at + len(piece) == params.ciphertext_bytes:
                self.root = derive(psk, Label.ROOT, self.key.decaps(b"".join(self.pieces)))
        is_held = frame.part < len(self.pieces) and self.pieces[frame.part] == piece
        return (bytes(Frame(frame.address.answer, frame.part)),) if is_held else ()


@dataclass
class Scratch:
    """Dropping this at any moment costs at most a handshake that is under way."""

    handshake: Handshake | None = None
    refused: bytes = b""  # the last HELLO with a wrong tag
    _messages: dict[Address, dict[int, bytes]] = field(default_factory=dict)

    def assemble(self, frame: Frame) -> bytes | None:
        """Returns a message at its last frame, which is when the device listens, if it is whole.

        The parts stay, so each repeat needs to bring only those that were lost or damaged.
        """
        if frame.is_last and frame.part == 0:
            return frame.body
        is_short = len(bytes(frame)) < frames.SHORTEST_FRAME and not frame.is_last
        if is_short or frame.part * len(frame.body) > _LONGEST_MESSAGE:
            return None
        parts = self._messages[frame.address] = self._messages.pop(frame.address, {})
        parts[frame.part] = frame.body
        if len(self._messages) > _MOST_MESSAGES:
            del self._messages[next(iter(self._messages))]
        wanted = range(frame.part + 1)
        if not frame.is_last or any(part not in parts for part in wanted):
            return None
        return b"".join(parts[part] for part in wanted)
