"""The Cortex-M0's instructions and their cycles, by Table 3-1 of its Technical Reference Manual.

The model has memory without wait states, and the single-cycle multiplier.
"""

import struct
from dataclasses import dataclass

CALL_CYCLES = 4  # bl
_TAKEN_CYCLES = 2


@dataclass(frozen=True)
class Block:
    """Holds a basic block: instructions that run one after the other."""

    cycles_at: tuple[tuple[int, int], ...]  # with a conditional branch as not taken
    cycles: int
    last: int
    end: int
    is_conditional: bool

    def branch_cycles(self, following: int) -> int:
        """Returns what it takes on top of `cycles` to go on at that address."""
        return _TAKEN_CYCLES if self.is_conditional and following != self.end else 0


class MissingInstructionError(ValueError):
    """The encoding is outside ARMv6-M, or only system code has a use for it."""

    def __init__(self, address: int, opcode: int) -> None:
        super().__init__(f"0x{opcode:04x} at 0x{address:x}")
        self.address, self.opcode = address, opcode


def block_at(flash: bytes, start: int, size: int) -> Block:
    halfwords = iter(struct.unpack_from(f"<{size // 2}H", flash, start))
    address, opcode, timed = start, 0, []
    for opcode in halfwords:
        is_wide = opcode >= 0xE800
        cycles = _wide_cycles(opcode, next(halfwords, 0)) if is_wide else _narrow_cycles(opcode)
        if cycles is None:
            raise MissingInstructionError(address, opcode)
        timed.append((address, cycles))
        address += 4 if is_wide else 2
    total = sum(cycles for _, cycles in timed)
    return Block(tuple(timed), total, timed[-1][0], address, opcode >> 12 == 0xD)


def may_lower_stack(opcode: int) -> bool:
    """Says whether the opcode is push, sub sp, or an add or mov from a register to sp."""
    return opcode & 0xFE00 == 0xB400 or opcode & 0xFF80 == 0xB080 or opcode & 0xFD87 == 0x4485


def _wide_cycles(first: int, second: int) -> int | None:
    is_bl = first & 0xF800 == 0xF000 and second & 0xD000 == 0xD000
    return CALL_CYCLES if is_bl else None


def _narrow_cycles(opcode: int) -> int | None:
    if opcode < 0x4400:  # arithmetic, logic and shifts
        return 1
    if opcode < 0x4700:  # add, cmp and mov with high registers
        return 3 if opcode & 0xFD87 == 0x4487 else 1
    if opcode < 0x4800:  # bx, blx
        return 3
    if opcode < 0xA000:  # single loads and stores
        return 2
    if opcode < 0xB000:  # adr, add from sp
        return 1
    if opcode < 0xC000:
        return _miscellaneous_cycles(opcode)
    if opcode < 0xD000:  # ldm, stm
        return 1 + (opcode & 0xFF).bit_count()
    if opcode < 0xDE00:  # conditional branches
        return 1
    return 3 if opcode >= 0xE000 else None  # b, or else udf and svc


def _miscellaneous_cycles(opcode: int) -> int | None:
    if opcode & 0xF600 == 0xB400:  # push, pop
        returns = opcode & 0xFF00 == 0xBD00
        return (4 if returns else 1) + (opcode & 0x1FF).bit_count()
    adjusts_or_extends = opcode >> 8 in (0xB0, 0xB2)
    reverses = opcode >> 8 == 0xBA and opcode & 0xC0 != 0x80
    return 1 if adjusts_or_extends or reverses or opcode == 0xBF00 else None
