"""A KEM ciphertext that arrives in pieces. Anyone may have sent them."""

from dataclasses import dataclass, field

from rlwe_ref.hpke import Receiver

from .frames import BODY_BYTES


@dataclass
class Handshake:
    ciphertext_bytes: int
    receiver: Receiver | None = None  # kept, so that no flood of hellos costs a decapsulation each
    was_refused: bool = False
    _pieces: dict[int, bytes] = field(default_factory=dict)

    def add(self, index: int, piece: bytes) -> None:
        """Stores a piece. The first copy stays, so a complete ciphertext never changes."""
        if piece and len(piece) == min(BODY_BYTES, self.ciphertext_bytes - index * BODY_BYTES):
            self._pieces.setdefault(index, piece)

    @property
    def missing(self) -> bytes:
        """One bit for each piece, the lowest first, which is set while that piece is missing."""
        bits = sum(1 << index for index in range(self._count) if index not in self._pieces)
        return bits.to_bytes(-(-self._count // 8), "little")

    @property
    def ciphertext(self) -> bytes | None:
        if len(self._pieces) < self._count:
            return None
        return b"".join(self._pieces[index] for index in range(self._count))

    @property
    def _count(self) -> int:
        return -(-self.ciphertext_bytes // BODY_BYTES)
