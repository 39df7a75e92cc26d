"""The C functions of SHAKE128 and SHAKE256 (FIPS 202)."""

from codegen.interface import (
    PUBLIC,
    SECRET,
    Access,
    Array,
    Buffer,
    Counted,
    Function,
    Interface,
    Number,
    Result,
    SizeOf,
)

# A state's layout is private, so the simulator makes one from this many bytes, and gives as many
# of what it can observe of one. templates/sim/shake.c.j2 says what they mean.
DESCRIPTION_BYTES = 12

_STATE = Buffer("s", Access.UPDATE, SizeOf("shake"), SECRET, c_type="shake")
_LENGTH = Number("len", "size_t", PUBLIC)

SHAKE = Interface(
    constants=(),
    types=("shake",),
    functions=(
        *(
            Function(
                f"shake{bits}_start",
                (_STATE.written,),
                returns=None,
                comment=f"Starts SHAKE{bits} in s, with no input so far.",
            )
            for bits in (128, 256)
        ),
        Function(
            "shake_absorb",
            (_STATE, Buffer("bytes", Access.READ, Counted("len"), SECRET), _LENGTH),
            comment="Appends len bytes to the input of s.",
            errors=((Result.ERR_USAGE, "s has been squeezed or ended, and leaves s as it is"),),
        ),
        Function(
            "shake_squeeze",
            (Buffer("out", Access.WRITE, Counted("len"), SECRET), _LENGTH, _STATE),
            returns=None,
            comment="Ends the input of s, and puts its next len bytes in out. A state that has "
            "been ended has no output, so it gives zeros.",
        ),
        Function("shake_end", (_STATE,), returns=None, comment="Wipes s."),
    ),
    arrays=(Array("shake", DESCRIPTION_BYTES, 256, "", "", template="sim/shake.c.j2"),),
)
