"""The C functions of the link, and the layouts that they share with the model."""

from enum import IntEnum

from codegen.interface import (
    PUBLIC,
    SECRET,
    Access,
    Buffer,
    Constant,
    Counted,
    Function,
    Hook,
    Interface,
    Number,
    Packed,
    Record,
    Result,
    SizeOf,
    Span,
)
from codegen.schemes.mlkem.link.script import SCRIPT
from rlwe_ref.link.device import LONGEST_FRAME_MS, MOST_QUIET
from rlwe_ref.link.frames import LONGEST_FRAME, LONGEST_TEXT, SHORTEST_FRAME
from rlwe_ref.link.secrecy import BOOT_BYTES, KEY_BYTES

CONNECT, SEND = "link_connect", "link_send"
# A link's bytes begin with its key.
OFFSETS = {
    "BOOT_AT": KEY_BYTES,
    "DEVICE_AT": KEY_BYTES + BOOT_BYTES,
    "NUMBER_AT": KEY_BYTES + BOOT_BYTES + 2,
    "STATE_AT": KEY_BYTES + BOOT_BYTES + 4,
}
STATE_BYTES = OFFSETS["STATE_AT"] + 1


class Phase(IntEnum):
    NO_SESSION = 0
    OPENING = 1
    OPEN = 2  # and one more for each quiet reading since the last answer


_CONNECT_STACK, _SEND_STACK = Constant("LINKCONNECTSTACKBYTES"), Constant("LINKSENDSTACKBYTES")
_LINK = Buffer(
    "link",
    Access.UPDATE,
    SizeOf("link"),
    (Span(0, KEY_BYTES),),
    "link",
    packs=Packed(STATE_BYTES, 8),
    about="the link's state",
    refuses_null=True,
)
_HOOKS = (
    Hook("send", "void", "const uint8_t *frame, size_t len", "Sends one frame.", Access.WRITE),
    Hook(
        "receive",
        "size_t",
        "uint8_t *frame, size_t room, uint16_t milliseconds",
        "Returns the length of a frame that has come, of which it copies at most `room` bytes, or "
        "else 0. It may wait for one, for up to that time.",
        Access.READ,
    ),
    Hook("milliseconds", "uint32_t", "", "Reads a clock that goes on while `receive` waits."),
    Hook(
        "load",
        "void",
        "uint16_t cell, uint8_t *bytes, size_t len",
        "Reads the store, which is secret and outlasts a reset. It begins with the identity.",
    ),
    Hook(
        "store",
        "int",
        "uint16_t cell, const uint8_t *bytes, size_t len",
        "Writes it, and returns 0 once that has stuck. A loss of power may spoil only these cells.",
    ),
    Hook("random", "int", "uint8_t *bytes, size_t len", "Does as rlwe_randombytes."),
)
_MEMBERS = (
    Buffer(
        "io",
        Access.UPDATE,
        Constant("SCRIPT"),
        SCRIPT.secrets,
        about="Is your own, and is given to each callback.",
        is_script=True,
    ),
    Buffer(
        "frame",
        Access.UPDATE,
        Counted("frame_bytes"),
        PUBLIC,
        about="Has room for one frame, and is the link's during a call.",
        longest=LONGEST_FRAME,
    ),
    Number("frame_bytes", "size_t", PUBLIC, about=f"Is from {SHORTEST_FRAME} to {LONGEST_FRAME}."),
    Number(
        "frame_ms",
        "size_t",
        PUBLIC,
        about=f"Is the longest that a frame takes to the other end, up to {LONGEST_FRAME_MS:,}.",
    ),
    Number("store_bytes", "size_t", PUBLIC, about="Is the size of the store."),
)
_BOARD = Record(
    "board", "rlwe_link_board", _MEMBERS, "the radio, the clock and the store", _HOOKS, SCRIPT
)

LINK = Interface(
    constants=(_CONNECT_STACK, _SEND_STACK),
    types=("link",),
    functions=(
        Function(
            CONNECT,
            (_LINK, _BOARD),
            stack=_CONNECT_STACK,
            own_callbacks=("upload", "download"),
            comment="Begins a session, after a handshake if the gateway asks for one. Call it "
            "before each reading: while there is a session, it returns at once.",
            errors=(
                (Result.ERR_IO, "the gateway does not answer"),
                (Result.ERR_AUTH, "a handshake is needed, and was spoiled or must wait"),
                (Result.ERR_KEY, "the store has no identity"),
                (Result.ERR_RANDOM, "`store` or `random` fails"),
                (Result.ERR_USAGE, "the board lacks a member, or one is out of range"),
            ),
        ),
        Function(
            SEND,
            (
                *(_LINK, _BOARD),
                Buffer(
                    "reading",
                    Access.READ,
                    Counted("reading_len"),
                    SECRET,
                    may_be_null=True,
                    about="what to send",
                ),
                Number("reading_len", "size_t", PUBLIC),
                Number(
                    "wants_answer",
                    "uint8_t",
                    PUBLIC,
                    about="0 to send it only once, without listening. The link still listens at a "
                    f"session's first reading, and after {MOST_QUIET} such readings in a row",
                ),
                Buffer(
                    "command",
                    Access.WRITE,
                    Counted("command_room"),
                    SECRET,
                    may_be_null=True,
                    about="a command, and then zeros",
                ),
                Number("command_room", "size_t", PUBLIC),
                Number(
                    "command_len",
                    "uint16_t",
                    PUBLIC,
                    by_reference=True,
                    about="its length, which is 0 if there is none",
                ),
            ),
            stack=_SEND_STACK,
            comment="Sends a reading, and waits until the gateway has stored it. If the answer "
            "holds a command, it confirms that. Keep command_room the same from call to call.",
            errors=(
                (Result.ERR_IO, "no answer comes; the reading may or may not have arrived"),
                (Result.ERR_USAGE, f"there is no session, or a length is above {LONGEST_TEXT:,}"),
            ),
        ),
    ),
)
