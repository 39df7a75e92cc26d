"""What the register instructions compute, after Microchip's instruction set manual.

The formulas take integers or numpy arrays alike. `core.py` spells each instruction with them.
"""

from collections.abc import Callable
from enum import Enum
from typing import Any, Literal

# What every proof on these formulas assumes.
PROCESSOR = (
    "the processor follows the instruction set manual, and interrupt handlers restore its state"
)
# A byte, the upper byte of a product, or a flag.
Output = Literal["result", "high", "c", "z", "n", "v", "s", "h"]


class Op(Enum):
    """Names an operation on the bytes a and b, and on one bit c."""

    ADD = "a + b + c"
    SUB = "a - b - c"
    AND = "a & b"
    OR = "a | b"
    EOR = "a ^ b"
    ROL = "a one bit up, with c below it"
    ROR = "a one bit down, with c above it"
    ASR = "a one bit down, with its sign above it"
    SWAP = "a with its nibbles swapped"
    BIT = "bit b of a"
    PUT_BIT = "a with c as its bit b"
    MUL = "a b"
    MULS = "a b, both signed"
    MULSU = "a b, with a signed"
    FMUL = "2 a b"
    FMULS = "2 a b, both signed"
    FMULSU = "2 a b, with a signed"

    __hash__ = object.__hash__  # Enum's own is written in Python, and every step takes several


def _signed(byte: Any) -> Any:
    return (byte ^ 0x80) - 0x80


# Before the result is cut to its width.
_WIDE: dict[Op, Callable[[Any, Any, Any], Any]] = {
    Op.ADD: lambda a, b, c: a + b + c,
    Op.SUB: lambda a, b, c: a - b - c,
    Op.AND: lambda a, b, c: a & b,
    Op.OR: lambda a, b, c: a | b,
    Op.EOR: lambda a, b, c: a ^ b,
    Op.ROL: lambda a, b, c: a << 1 | c,
    Op.ROR: lambda a, b, c: a >> 1 | c << 7,
    Op.ASR: lambda a, b, c: a >> 1 | a & 0x80,
    Op.SWAP: lambda a, b, c: a << 4 | a >> 4,
    Op.BIT: lambda a, b, c: a >> b & 1,
    Op.PUT_BIT: lambda a, b, c: a & ~(1 << b) | c << b,
    Op.MUL: lambda a, b, c: a * b,
    Op.MULS: lambda a, b, c: _signed(a) * _signed(b),
    Op.MULSU: lambda a, b, c: _signed(a) * b,
    Op.FMUL: lambda a, b, c: 2 * a * b,
    Op.FMULS: lambda a, b, c: 2 * _signed(a) * _signed(b),
    Op.FMULSU: lambda a, b, c: 2 * _signed(a) * b,
}
_FRACTIONAL = (Op.FMUL, Op.FMULS, Op.FMULSU)
PRODUCTS = (Op.MUL, Op.MULS, Op.MULSU, *_FRACTIONAL)


def computed(op: Op, output: Output, a: Any, b: Any, c: Any) -> Any:
    wide = _WIDE[op](a, b, c)
    match output:
        case "result":
            return wide & 0xFF
        case "high":
            return wide >> 8 & 0xFF
        case "z":
            return 1 * (wide & (0xFFFF if op in PRODUCTS else 0xFF) == 0)
        case "n":
            return wide >> 7 & 1
        case "c":
            return _carry(op, a, wide)
        case "h":
            return (wide if op is Op.ROL else a ^ b ^ wide) >> 4 & 1
        case "v":
            return _overflow(op, a, b, wide)
        case "s":
            return _overflow(op, a, b, wide) ^ wide >> 7 & 1


def _carry(op: Op, a: Any, wide: Any) -> Any:
    if op in (Op.ROR, Op.ASR):
        return a & 1
    return wide >> (16 if op in _FRACTIONAL else 15 if op in PRODUCTS else 8) & 1


def _overflow(op: Op, a: Any, b: Any, wide: Any) -> Any:
    if op is Op.ADD:
        return ((a ^ wide) & (b ^ wide)) >> 7 & 1
    if op is Op.SUB:
        return ((a ^ b) & (a ^ wide)) >> 7 & 1
    if op in (Op.ROL, Op.ROR, Op.ASR):
        return _carry(op, a, wide) ^ wide >> 7 & 1
    return wide & 0
