"""The permutation of the `me` profile: the standard's bytes, in place, in two passes a round.

The first pass takes each slice, which is byte z of all 25 lanes, through chi, iota and the next
round's theta in registers. The second rotates whole lanes. Pi is only a matter of which register
a byte is loaded into.
"""

from dataclasses import dataclass
from functools import cache

from codegen.chips.abi import RETURN_ADDRESS
from codegen.kernels.fast.steps import MAX_DISPLACEMENT, Cursor, Step
from codegen.kernels.keccak.chi import Chi, chi_plan, input_name, output_name
from codegen.kernels.keccak.registers import SliceRegisters, allocate
from codegen.kernels.keccak.standard import (
    DESTINATIONS,
    LANE_BYTES,
    LANES,
    ROTATIONS,
    ROUND_CONSTANTS,
    SIDE,
    lane_at,
)

_MOST_SINGLE_SHIFTS = 2  # 9 or 10 cycles each; eight products take 28 for any distance
_LANE_REGISTERS = range(2, 2 + LANES)


@dataclass(frozen=True)
class Rotation:
    """Does rho for one lane: whole bytes by the order of its loads, and then a few bits."""

    lane: int
    distance: int
    bytes_left: int
    bits_left: int  # negative for a turn to the right

    @property
    def column(self) -> int:
        return self.lane % SIDE

    @property
    def by_product(self) -> bool:
        return self.bits_left > _MOST_SINGLE_SHIFTS


@dataclass(frozen=True)
class CompactPlan:
    chi: Chi
    registers: SliceRegisters
    first_loads: tuple[Step, ...]  # of a slice that chi is not to see
    loads: tuple[Step, ...]
    stores: tuple[Step, ...]  # they leave the pointer at the next slice
    rotations: tuple[Rotation, ...]  # of all the lanes but the first, which does not turn
    constants: tuple[bytes, ...]  # iota's, in two bytes each
    stack_bytes = 2 + RETURN_ADDRESS  # the table's address, and a rotation's call


@cache
def compact_plan() -> CompactPlan:
    outputs = [output_name(lane) for lane in range(LANES)]
    cursor = Cursor()
    loads = _accesses("load", [input_name(lane) for lane in DESTINATIONS], cursor)
    return CompactPlan(
        chi=chi_plan(),
        registers=allocate(_LANE_REGISTERS, last_row=SIDE - 1, pair=_theta_pair()),
        first_loads=_accesses("load", outputs, Cursor()),
        loads=loads,
        stores=_accesses("store", outputs, cursor),
        rotations=tuple(map(_rotation, range(1, LANES))),
        constants=tuple(map(_packed, ROUND_CONSTANTS)),
    )


def _theta_pair() -> tuple[int, int]:
    """Returns lanes of columns 4 and 0, from which one movw starts both their parities."""
    y = next(y for y, start in enumerate(chi_plan().starts) if start not in (4, 0))
    return lane_at(4, y), lane_at(0, y)


def _accesses(verb: str, names: list[str], cursor: Cursor) -> tuple[Step, ...]:
    """Loads go up through the lanes and stores come back, a displacement's reach at a time."""
    reach = (MAX_DISPLACEMENT + 1) // LANE_BYTES + 1  # one more, by a post-increment
    groups = [range(start, min(start + reach, LANES)) for start in range(0, LANES, reach)]
    return tuple(
        step
        for group in (groups if verb == "load" else reversed(groups))
        for lane in group
        for step in cursor.access(
            verb, names[lane], LANE_BYTES * lane, increment=len(group) == reach, size=1
        )
    )


def _packed(constant: int) -> bytes:
    """Packs a round constant. Its ones are at 2^j - 1, so past its first byte they are top bits."""
    first, *others = constant.to_bytes(LANE_BYTES, "little")
    return bytes([first, sum(byte >> index for index, byte in enumerate(others)) | 1])


def _rotation(lane: int) -> Rotation:
    bytes_left, bits = divmod(ROTATIONS[lane] + _MOST_SINGLE_SHIFTS, 8)
    return Rotation(lane, ROTATIONS[lane], bytes_left % LANE_BYTES, bits - _MOST_SINGLE_SHIFTS)
