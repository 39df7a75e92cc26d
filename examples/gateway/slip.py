"""Frames on a serial line, as SLIP (RFC 1055) marks them. A packet radio needs none of this."""

from .frames import FRAME_BYTES

_END, _ESCAPE = b"\xc0", b"\xdb"
_ESCAPED_END, _ESCAPED_ESCAPE = _ESCAPE + b"\xdc", _ESCAPE + b"\xdd"


def encode(frame: bytes) -> bytes:
    """Escapes a frame. The leading END closes whatever noise came before."""
    return _END + frame.replace(_ESCAPE, _ESCAPED_ESCAPE).replace(_END, _ESCAPED_END) + _END


class Decoder:
    def __init__(self) -> None:
        self._open = b""

    def feed(self, data: bytes) -> list[bytes]:
        """Returns the frames that these bytes complete."""
        *closed, rest = (self._open + data).split(_END)
        self._open = rest[: 2 * FRAME_BYTES + 1]  # what is longer stays too long for a frame
        return [
            frame.replace(_ESCAPED_END, _END).replace(_ESCAPED_ESCAPE, _ESCAPE)
            for frame in closed
            if frame
        ]
