"""The calls of the link that `verify` makes, each by what surrounds it."""

from collections.abc import Callable, Container, Iterator
from dataclasses import replace

from codegen.schemes.mlkem.link.stage import Channel, Story
from codegen.verify.cases import NULL
from rlwe_ref.link.cells import IDENTITY_BYTES, LONGEST_RING, Cells
from rlwe_ref.link.device import LAST_NUMBER, LONGEST_FRAME_MS, MOST_QUIET, THINKING_MS, TRIES
from rlwe_ref.link.frames import (
    HEADER_BYTES,
    LONGEST_FRAME,
    LONGEST_TEXT,
    SHORTEST_FRAME,
    Frame,
    Kind,
    crc,
    piece_frame,
)
from rlwe_ref.link.secrecy import KEY_BYTES, OVERHEAD, TAG_BYTES

Frames = list[Frame | bytes]
_ALWAYS = range(1 << 16)
_BODY = SHORTEST_FRAME - HEADER_BYTES
_RING_CELL = IDENTITY_BYTES + Cells.fixed_bytes
_LONG = 260  # its high byte counts


def _at(kind: Kind, turns: Container[int], change: Callable[[Frame], Frames]) -> Channel:
    return lambda f, turn: change(f) if f.address.kind is kind and turn in turns else [f]


def _losing(kind: Kind, turns: Container[int] = _ALWAYS) -> Channel:
    return _at(kind, turns, lambda _: [])


def _flipped(frame: Frame, place: int, bit: int = 0) -> bytes:
    data = bytearray(bytes(frame))
    data[place] ^= 1 << bit
    return bytes(data)


def _longer(frame: Frame) -> Frame:
    return replace(frame, body=frame.body + b"\0")


def _misaddressed(frame: Frame) -> Frames:
    """Each is whole, but for one bit of its header, or is cut or too long. None may be taken."""
    bits = [(0, bit) for bit in range(8)] + [(place, 0) for place in range(1, HEADER_BYTES)]
    cut = (bytes(frame)[:-1], bytes(frame)[: HEADER_BYTES - 1])
    return [*(_flipped(frame, *each) for each in bits), *cut, _longer(frame)]


def _noisy(frame: Frame, turn: int) -> Frames:
    """The first try brings only what is wrong, so a device that takes it goes on too soon."""
    if turn:
        return [bytes(frame).ljust(_LONG if turn == 1 else 0, b"\0")]
    return [*_misaddressed(frame), *[_flipped(frame, at) for at in (-1, -2) if frame.body]]


def _forged(frame: Frame) -> Frames:
    places = (0, TAG_BYTES - 1, TAG_BYTES, len(frame.body) - 1)
    short = replace(frame, body=frame.body[: OVERHEAD - 1])
    return [*(_flipped(frame, HEADER_BYTES + at) for at in places), short]


def _junk_parts(frame: Frame) -> Frames:
    """Parts that fit, that leave a gap, that are too short, and that are one byte too long."""
    whole = [Frame(frame.address, part, bytes(_BODY)) for part in (0, 2, 1, 0)]
    over = Frame(frame.address, 2, bytes(_BODY - 1), is_last=True)
    wide = bytes(Frame(frame.address, 0, bytes(_BODY + 1), is_last=True))
    return [
        *whole,
        Frame(frame.address, 2, bytes(1)),
        over,
        wide,
        wide.ljust(_LONG),
        bytes(over)[:-1],
        frame,
    ]


def _other_piece(frame: Frame) -> Frames:
    return [piece_frame(frame.address, frame.part, _flipped(frame, HEADER_BYTES)[HEADER_BYTES:-2])]


def _short_piece(frame: Frame) -> Frames:
    """One is short. The other only says so, and has its CRC where the whole piece would."""
    lying = bytes(replace(frame, body=frame.body[:-1]))[:-1]
    return [piece_frame(frame.address, frame.part, frame.body[:-3]), lying + crc(lying)]


def _far_part(frame: Frame) -> Frames:
    """The low byte of its part is that of the next one."""
    return [Frame(frame.address, part, bytes(_BODY), part > 0) for part in (0, 257)]


def _without_the_end_of_u(frame: Frame, _: int) -> Frames:
    return [] if frame.address.kind is Kind.UP and len(bytes(frame)) < LONGEST_FRAME else [frame]


def _lossy_pieces(frame: Frame, turn: int) -> Frames:
    kind = frame.address.kind
    if kind is Kind.DOWN and turn == 2:
        return _short_piece(frame)
    if kind is Kind.UP and 2 < turn < 2 + TRIES:  # the last try gets through
        return []
    return _noisy(frame, turn) if kind in (Kind.UP, Kind.DOWN) else [frame]


def _silent_after_the_key(first: int) -> Channel:
    """Loses the pieces of v from this one on. It is made afresh by each HELLO."""
    seen: list[Kind] = []

    def channel(frame: Frame, _: int) -> Frames:
        seen[:] = [] if frame.address.kind is Kind.HELLO else [*seen, frame.address.kind]
        is_lost = Kind.DOWN in seen and seen[::-1].index(Kind.DOWN) > first
        return [] if is_lost else [frame]

    return channel


CONNECTING = Story()
SENDING = Story(number=0x01FD, before=1, reading=20, command=6)
_SHAKING = Story(has_root=False, frame_bytes=LONGEST_FRAME)
_REKEYING = Story(is_due=True, frame_bytes=LONGEST_FRAME)
_LAP = b"\0\xff\xff\x07\x08\xff"

RARE = (
    replace(_REKEYING, counter=_LAP + bytes(3), down=_lossy_pieces),
    replace(SENDING, before=0, down=_at(Kind.FIRST, [0], _forged), command=0),
    replace(SENDING, wants_answer=0),
)
REFUSED = (
    Story(damaged_cell=2),
    Story(tears=1),
    Story(has_root=False, must_wait=True),
    replace(_SHAKING, no_random=True),
    replace(SENDING, down=_at(Kind.READING, _ALWAYS, lambda f: [_flipped(f, -1)]), reading=0),
    replace(SENDING, before=-1),
)


def _connections() -> Iterator[Story]:
    yield from (Story(damaged_cell=cell) for cell in (0, IDENTITY_BYTES - 2, IDENTITY_BYTES - 1))
    yield Story(number=5, damaged_cell=KEY_BYTES + 1)
    yield Story(damaged_cell=IDENTITY_BYTES + KEY_BYTES - 1, must_wait=True)  # a torn root
    rings = (b"\xfe", b"\1\xff", b"\2\4\7", bytes(LONGEST_RING - 1) + b"\1")
    yield from (Story(counter=_LAP + ring) for ring in rings)
    yield Story(counter=b"\xff" * 9)
    yield from (Story(counter=_LAP + bytes(3), tears=write) for write in (1, 3, 4))
    yield from (Story(number=n) for n in (0xFE, 0x100, LAST_NUMBER, LAST_NUMBER + 1))
    yield Story(number=1, before=0)
    yield Story(down=_noisy, clock=2**32 - 100)
    yield Story(down=_at(Kind.HELLO, [0], _forged), frame_ms=LONGEST_FRAME_MS)
    yield Story(up=_losing(Kind.HELLO), frame_ms=0)
    for wait in (1 << 8, 1 << 16):  # of the second try, which allows for two frames
        yield Story(up=_losing(Kind.HELLO, [0]), frame_ms=(wait - THINKING_MS) // 2)
    yield replace(_SHAKING, up=_losing(Kind.START))
    yield replace(_REKEYING, no_random=True)
    limits = {
        "frame_bytes": (SHORTEST_FRAME - 1, LONGEST_FRAME + 1, 256 + SHORTEST_FRAME),
        "frame_ms": (LONGEST_FRAME_MS + 1,),
        "store_bytes": (_RING_CELL, _RING_CELL + LONGEST_RING + 1),
    }
    yield from (Story(told={name: value}) for name, values in limits.items() for value in values)


def _readings() -> Iterator[Story]:
    plain = replace(SENDING, command=0)
    full = _BODY - OVERHEAD
    yield from (
        replace(plain, reading=length, wants_answer=0) for length in (0, full, full + 1, full + 256)
    )
    yield replace(plain, reading=0, near_tags=True)
    yield replace(plain, before=0, wants_answer=0, room=0, told={f"{NULL}command": 1})
    yield from (replace(plain, before=MOST_QUIET + more, wants_answer=0) for more in (0, 1))
    yield replace(plain, before=2, wants_answer=0x80, is_due=True, frame_bytes=LONGEST_FRAME)
    yield from (replace(plain, number=LAST_NUMBER - short) for short in (2, 3))
    yield replace(SENDING, before=0, reading=_LONG, command=_LONG, room=_LONG)
    yield replace(SENDING, reading=_LONG, wants_answer=0, frame_bytes=LONGEST_FRAME)
    yield replace(SENDING, command=256, room=_LONG, up=_losing(Kind.CONFIRM), frame_bytes=99)
    longer = _at(Kind.READING, [0], lambda frame: [_longer(frame), frame])
    yield from (replace(SENDING, command=n, room=r, down=longer) for n, r in ((5, 6), (0, 256)))
    room = 3 * _BODY - 2 - OVERHEAD
    yield replace(SENDING, room=room, down=_at(Kind.READING, [0], _junk_parts))
    yield replace(SENDING, command=room, room=room, down=_losing(Kind.READING, [1, 3, 5, 6, 7]))
    damaged = _at(Kind.READING, [1], lambda frame: [_flipped(frame, -1)])
    yield replace(SENDING, command=room, room=room, down=damaged)
    yield replace(SENDING, told={"reading_len": LONGEST_TEXT + 1})
    yield replace(SENDING, told={"frame_bytes": SHORTEST_FRAME - 1})


BRIEF = (*_connections(), *_readings())
# The second has pieces that divide u, v and the key exactly.
HANDSHAKES = (
    Story(has_root=False),
    Story(has_root=False, frame_bytes=41, tears=1 + KEY_BYTES),
    replace(_SHAKING, down=_at(Kind.DOWN, [1], _other_piece)),
    replace(_REKEYING, up=_at(Kind.UP, [1], _other_piece)),
    replace(_SHAKING, up=_losing(Kind.HELLO, _ALWAYS[1:])),
    replace(_SHAKING, up=_losing(Kind.UP)),
    replace(_SHAKING, up=_losing(Kind.UP, _ALWAYS[1:]), frame_bytes=LONGEST_FRAME - 1),
    replace(_SHAKING, up=_without_the_end_of_u),
    replace(_REKEYING, up=_losing(Kind.DOWN)),
    replace(_SHAKING, up=_silent_after_the_key(0)),
)
# These need more RAM than a device has.
LONGEST = (
    replace(SENDING, room=260 * _BODY, down=_at(Kind.READING, [0], _far_part)),
    replace(SENDING, reading=257 * _BODY, command=257 * _BODY, room=LONGEST_TEXT),
    replace(SENDING, told={"command_room": LONGEST_TEXT + 1}),
)
STORIES = (CONNECTING, SENDING, *RARE, *REFUSED, *BRIEF, *HANDSHAKES, *LONGEST)
