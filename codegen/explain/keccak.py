"""One block through the sponge, and through each step of a round."""

import hashlib
import struct
from dataclasses import dataclass
from functools import reduce
from operator import xor

from codegen.emit.scheme import Scheme
from codegen.explain import excerpts
from codegen.kernels.keccak import standard
from codegen.kernels.keccak.standard import LANE_BITS, LANES, SIDE, lane_at

RATES = {
    name: hashlib.new(name).block_size
    for name in ("shake_128", "shake_256", "sha3_256", "sha3_512")
}
_STATE = struct.Struct(f"<{LANES}Q")
# Each kind's own bits, lowest first, and the first bit of the padding.
_SHA3_SUFFIX, _SHAKE_SUFFIX = 0b1_10, 0b1_1111
_LAST_PADDING_BIT = 0x80


@dataclass(frozen=True)
class Round:
    """Holds the lanes before a round and after each of its steps (FIPS 202, Section 3.2)."""

    start: list[int]
    parities: list[int]
    effects: list[int]  # what theta adds to each column
    theta: list[int]
    rho: list[int]
    pi: list[int]
    chi: list[int]
    iota: list[int]

    @classmethod
    def of(cls, start: list[int], constant: int) -> "Round":
        parities = [reduce(xor, (start[i] for i in standard.column(x))) for x in range(SIDE)]
        effects = [parities[x - 1] ^ _turned(parities[(x + 1) % SIDE], 1) for x in range(SIDE)]
        theta = [lane ^ effects[i % SIDE] for i, lane in enumerate(start)]
        rho = list(map(_turned, theta, standard.ROTATIONS))
        pi = [rho[standard.DESTINATIONS.index(i)] for i in range(LANES)]
        chi = [
            pi[lane_at(x, y)] ^ (~pi[lane_at(x + 1, y)] & pi[lane_at(x + 2, y)])
            for y in range(SIDE)
            for x in range(SIDE)
        ]
        return cls(start, parities, effects, theta, rho, pi, chi, [chi[0] ^ constant, *chi[1:]])


def facts(scheme: Scheme, function: str, text: bytes) -> dict[str, object]:
    """Returns what templates/explain/keccak.txt.j2 needs, for a text of less than one block."""
    rate = RATES[function]
    suffix = _SHAKE_SUFFIX if function.startswith("shake") else _SHA3_SUFFIX
    block = (text + bytes([suffix])).ljust(rate - 1, b"\0") + bytes([_LAST_PADDING_BIT])
    lanes, rounds = list(_STATE.unpack(block.ljust(_STATE.size, b"\0"))), []
    for constant in standard.ROUND_CONSTANTS:
        rounds.append(Round.of(lanes, constant))
        lanes = rounds[-1].iota
    return {
        "standard": standard,
        "rates": RATES,
        "rate": rate,
        "suffix": suffix,
        "text": text,
        "rounds": rounds,
        "state": _STATE.pack(*lanes),
        "code": excerpts.macro(scheme, "fast", "chi_row_0"),
    }


def _turned(lane: int, places: int) -> int:
    return (lane << places | lane >> LANE_BITS - places) % (1 << LANE_BITS)
