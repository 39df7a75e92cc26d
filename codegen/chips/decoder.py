"""Turns machine code back into rows of the instruction table and their operands."""

from dataclasses import dataclass
from functools import cache

from codegen.chips.instructions import INSTRUCTIONS, Instruction


@dataclass(frozen=True)
class Decoded:
    """Holds an instruction and its operands, named as in the table. Those it lacks are 0."""

    instruction: Instruction
    d: int = 0  # a register's number; of a pair, the lower one
    r: int = 0
    K: int = 0
    k: int = 0  # lds, sts: a data address; jmp, call: a word address; else signed words
    A: int = 0  # as `in` and `out` number the ports
    q: int = 0
    b: int = 0
    s: int = 0

    @property
    def mnemonic(self) -> str:
        return self.instruction.mnemonic

    @property
    def size(self) -> int:
        """The instruction's length in bytes."""
        return 2 * self.instruction.words

    def target(self, address: int) -> int:
        """Returns the byte address where a direct jump, call or branch at `address` leads."""
        return 2 * self.k if self.instruction.words == 2 else address + 2 + 2 * self.k

    def __str__(self) -> str:
        operands = map(self._spelt, self.instruction.operands)
        return f"{self.mnemonic} {', '.join(operands)}".strip()

    def _spelt(self, operand: str) -> str:
        match operand:
            case "Rd" | "Rr":
                return f"r{getattr(self, operand[1])}"
            case "k" if self.instruction.words == 1:
                return f".{2 * self.k:+}"
            case "k":
                return hex(self.k if len(self.instruction.operands) == 2 else self.target(0))
            case "K" | "A":
                return f"0x{getattr(self, operand):02x}"
            case "b" | "s":
                return str(getattr(self, operand))
        return operand.replace("q", str(self.q))


def decode(flash: bytes, address: int = 0) -> Decoded | None:
    """Returns the instruction at a byte address, or None if it is reserved or cut off.

    Whether a given chip has it is for `Device.has` to say.
    """
    instruction = instruction_of(int.from_bytes(flash[address : address + 2], "little"))
    if instruction is None or address + 2 * instruction.words > len(flash):
        return None
    return _with_operands(instruction, bytes(flash[address : address + 2 * instruction.words]))


@cache
def instruction_of(opcode: int) -> Instruction | None:
    """Returns the row of the table that a first word belongs to."""
    return next((row for mask, value, row in _FIXED_BITS if opcode & mask == value), None)


def fixed_bits(instruction: Instruction) -> tuple[int, int]:
    """Returns a mask of the first word's bits that belong to no operand, and their value."""
    first = instruction.pattern[:16]
    mask = "".join("1" if bit in "01" else "0" for bit in first)
    value = "".join("1" if bit == "1" else "0" for bit in first)
    return int(mask, 2), int(value, 2)


_FIXED_BITS = [(*fixed_bits(instruction), instruction) for instruction in INSTRUCTIONS]


@cache
def _with_operands(instruction: Instruction, code: bytes) -> Decoded:
    bits = "".join(f"{code[at + 1]:08b}{code[at]:08b}" for at in range(0, len(code), 2))
    fields: dict[str, str] = {}
    for letter, bit in zip(instruction.pattern, bits, strict=True):
        if letter.isalpha():
            fields[letter] = fields.get(letter, "") + bit
    operands = {letter: _operand(instruction, letter, field) for letter, field in fields.items()}
    return Decoded(instruction, **operands)


def _operand(instruction: Instruction, letter: str, field: str) -> int:
    value = int(field, 2)
    if letter == "k" and instruction.words == 1 and field[0] == "1":
        return value - (1 << len(field))
    if letter not in "dr":
        return value
    if instruction.mnemonic == "movw":
        return 2 * value
    # A shorter field reaches only the four highest pairs, or the registers from r16.
    return {2: 24 + 2 * value, 5: value}.get(len(field), 16 + value)
