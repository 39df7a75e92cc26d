"""Frames on a serial line, as SLIP (RFC 1055) marks them."""

_END, _ESCAPE = b"\xc0", b"\xdb"
_ESCAPED_END, _ESCAPED_ESCAPE = _ESCAPE + b"\xdc", _ESCAPE + b"\xdd"
_MOST_KEPT = 1024  # of a line that never ends a frame; the longest has 255 bytes, all escaped


def encode(frame: bytes) -> bytes:
    """Escapes a frame. The leading END closes whatever noise came before."""
    return _END + frame.replace(_ESCAPE, _ESCAPED_ESCAPE).replace(_END, _ESCAPED_END) + _END


class Decoder:
    def __init__(self) -> None:
        self._open = b""

    def feed(self, data: bytes) -> list[bytes]:
        """Returns the frames that these bytes complete."""
        *closed, rest = (self._open + data).split(_END)
        self._open = rest[:_MOST_KEPT]
        return [
            frame.replace(_ESCAPED_END, _END).replace(_ESCAPED_ESCAPE, _ESCAPE)
            for frame in closed
            if frame
        ]
