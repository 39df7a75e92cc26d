"""Where the assembly keeps each bit of the state between permutations."""

from collections.abc import Sequence
from dataclasses import dataclass

from codegen.kernels.keccak.standard import LANE_BITS, LANE_BYTES, LANES, STATE_BYTES


@dataclass(frozen=True)
class Place:
    byte: int  # from the start of the state
    bit: int
    is_complemented: bool


@dataclass(frozen=True)
class Field:
    name: str
    meaning: str
    size: int = 1


@dataclass(frozen=True)
class Layout:
    """Lays out the C type `keccak`: the sponge's own fields, and then the state."""

    fields: tuple[Field, ...]
    places: tuple[Place, ...]  # bit z of lane i is number 64 i + z, as in the standard

    @property
    def state_offset(self) -> int:
        return sum(field.size for field in self.fields)

    @property
    def size(self) -> int:
        return self.state_offset + STATE_BYTES

    def offset_of(self, field: Field) -> int:
        return sum(earlier.size for earlier in self.fields[: self.fields.index(field)])

    def store(self, state: bytes) -> bytes:
        """Returns the type's bytes for the standard's 200, with the fields zero."""
        bits, stored = int.from_bytes(state, "little"), bytearray(STATE_BYTES)
        for number, place in enumerate(self.places):
            stored[place.byte] |= (bits >> number & 1 ^ place.is_complemented) << place.bit
        return bytes(self.state_offset) + stored

    def load(self, stored: bytes) -> bytes:
        state = stored[self.state_offset :]
        bits = sum(
            (state[place.byte] >> place.bit & 1 ^ place.is_complemented) << number
            for number, place in enumerate(self.places)
        )
        return bits.to_bytes(STATE_BYTES, "little")


def standard_places() -> tuple[Place, ...]:
    return tuple(Place(*divmod(number, 8), False) for number in range(LANES * LANE_BITS))


def interleaved_places(positions: Sequence[int], complemented: Sequence[int]) -> tuple[Place, ...]:
    """Slice z is 25 bytes in a row, and each holds the bits z, z + 8, ... z + 56 of one lane.

    The first of those is the byte's top bit.
    """
    return tuple(
        Place(LANES * (z % LANE_BYTES) + positions[lane], 7 - z // LANE_BYTES, lane in complemented)
        for lane in range(LANES)
        for z in range(LANE_BITS)
    )


def interleave(lane: int) -> bytes:
    """Returns the lane's byte in each slice."""
    return bytes(
        sum((lane >> z + LANE_BYTES * bit & 1) << 7 - bit for bit in range(8))
        for z in range(LANE_BYTES)
    )
