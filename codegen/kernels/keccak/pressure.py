"""How an interleaved slice fits the registers, with nothing put aside on the stack.

A slice's 25 bytes, the five parities of the slice before and the pointer would fill all 32
registers, and chi needs one more. So two inputs of the *late row* are not loaded yet. Its first
result does without them, and completes the parity of its column. That is enough for theta to finish
the next column, the *early* one, in the other rows. Three of those bytes are stored, and their
registers take the early column's parity and the two late inputs.
"""

from dataclasses import dataclass
from functools import cache

from codegen.kernels.keccak.chi import chi_plan, overwritten_by
from codegen.kernels.keccak.registers import SliceRegisters, allocate
from codegen.kernels.keccak.slices import NEEDS_NO_HELPER, TURN_CYCLES
from codegen.kernels.keccak.standard import (
    LANE_BITS,
    LANE_BYTES,
    LANES,
    ROTATIONS,
    SIDE,
    column,
    lane_at,
    row,
)

SLICES = LANE_BYTES
# Every lane turns this much less than rho says, which theta and chi cannot tell, and which comes to
# whole turns in 24 rounds. The turns are cheaper, and two in one column then need no helper.
DRIFT = 8
# ldi takes the upper registers, so lanes get most of those. Z is free between passes.
_PARITY_REGISTERS = (2, 3, 15, 30, 31)
_LANE_REGISTERS = [number for number in range(2, 28) if number not in _PARITY_REGISTERS]


@dataclass(frozen=True)
class Pressure:
    early: tuple[int, int, int]  # the results that are stored first. The first of them never turns
    late: tuple[int, int]  # the inputs that take the registers of the other two
    registers: SliceRegisters
    parity_registers = _PARITY_REGISTERS


def hop(lane: int) -> int:
    """Returns by how many slices rho moves the lane's bytes."""
    return ROTATIONS[lane] % SLICES


def turn(lane: int, z: int) -> int:
    """Returns how far rho turns the lane's byte of slice z to the left, toward its first bit."""
    return -((z + (ROTATIONS[lane] - DRIFT) % LANE_BITS) // SLICES) % 8


@cache
def pressure_plan() -> Pressure:
    unturned = ROTATIONS.index(DRIFT)
    x = unturned % SIDE
    y = chi_plan().starts.index((x - 1) % SIDE)
    others = sorted(set(column(x)) - {unturned, lane_at(x, y)}, key=_cycles_to_turn)
    early = unturned, others[0], others[1]
    # No register is free when the second is stored. Slice 0 is stored unturned.
    assert all(turn(early[1], z) in NEEDS_NO_HELPER for z in range(1, SLICES))
    late = lane_at(x + 2, y), lane_at(x + 3, y)
    results = {overwritten_by(lane): lane for lane in row(y)}
    registers = allocate(
        _LANE_REGISTERS,
        last_row=y,
        pair=(lane_at(x - 1, y), lane_at(x - 1, 0)),  # the late row's copy, and a parity's start
        reused={results[lane]: stored for lane, stored in zip(late, early[1:], strict=True)},
        highest=sorted(range(LANES), key=_cycles_to_turn),
    )
    return Pressure(early, late, registers)


def _cycles_to_turn(lane: int) -> int:
    return sum(TURN_CYCLES[turn(lane, z)] for z in range(1, SLICES))
