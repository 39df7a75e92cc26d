"""Keccak in C, on whole lanes."""

from dataclasses import dataclass

from codegen.kernels.keccak.standard import (
    DESTINATIONS,
    LANE_BITS,
    ROTATIONS,
    ROUND_CONSTANTS,
)


@dataclass(frozen=True)
class Move:
    """Describes what rho and pi do to one lane."""

    source: int
    destination: int
    rotation: int


@dataclass(frozen=True)
class PortablePlan:
    cycle: tuple[Move, ...]  # each move's destination is the source of the next
    packed_constants: bytes  # bit j is a round constant's bit 2^j - 1, and it has no others


def portable_plan() -> PortablePlan:
    cycle, lane = [], 1
    for _ in DESTINATIONS[1:]:
        cycle.append(Move(lane, DESTINATIONS[lane], ROTATIONS[lane]))
        lane = DESTINATIONS[lane]
    packed = bytes(
        sum((constant >> (2**j - 1) & 1) << j for j in range(LANE_BITS.bit_length()))
        for constant in ROUND_CONSTANTS
    )
    return PortablePlan(tuple(cycle), packed)
