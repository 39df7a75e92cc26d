"""The first hash of key generation, through the sponge and each step of a round."""

import hashlib
import struct
from dataclasses import dataclass
from functools import reduce
from operator import xor

from codegen.explain import excerpts
from codegen.explain.exercise import Exercise
from codegen.kernels.keccak import standard
from codegen.kernels.keccak.standard import LANE_BITS, LANES, SIDE, lane_at
from codegen.schemes.mlkem import MlKem
from codegen.schemes.mlkem.lessons.exchange import Exchange
from codegen.schemes.mlkem.lessons.pages import page
from rlwe_ref.mlkem import KemParams
from rlwe_ref.mlkem.auxiliary import XOF_BLOCK_BYTES

_STATE = struct.Struct(f"<{LANES}Q")
_RATES = {
    name: hashlib.new(name).block_size
    for name in ("shake_128", "shake_256", "sha3_256", "sha3_512")
}
_SUFFIX = 0b1_10  # SHA-3's two bits, lowest first, and the first bit of the padding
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


def lesson(params: KemParams, exercise: Exercise) -> str:
    text, rate = Exchange.of(params, exercise).g_input, _RATES["sha3_512"]
    padded = (text + bytes([_SUFFIX])).ljust(rate - 1, b"\0")
    block = padded + bytes([_LAST_PADDING_BIT])
    lanes, rounds = list(_STATE.unpack(block.ljust(_STATE.size, b"\0"))), []
    for constant in standard.ROUND_CONSTANTS:
        rounds.append(Round.of(lanes, constant))
        lanes = rounds[-1].iota
    return page(
        "mlkem/keccak",
        params=params,
        standard=standard,
        rates=_RATES,
        suffix=_SUFFIX,
        text=text,
        rounds=rounds,
        state=_STATE.pack(*lanes),
        uses=permutations(params),
        code=excerpts.macro(MlKem(params), "fast", "chi_row_0"),
    )


def permutations(params: KemParams) -> dict[str, tuple[int, int, int]]:
    """Counts those of key generation, encapsulation and decapsulation, with no further block."""
    k, rate = params.k, _RATES["shake_256"]

    def absorbing(size: int) -> int:
        return size // rate + 1

    def noise(eta: int) -> int:
        return -(-2 * eta * params.n // 8 // rate)

    matrix = k * k * (params.poly_bytes // XOF_BLOCK_BYTES + 1)
    encryption = k * noise(params.eta1) + (k + 1) * noise(params.eta2)
    key_hash = absorbing(params.public_key_bytes)
    return {
        "the matrix": (matrix, matrix, matrix),
        "noise": (2 * k * noise(params.eta1), encryption, encryption),
        "G": (1, 1, 1),
        "H of the public key": (key_hash, key_hash, 0),
        "J of z and the ciphertext": (0, 0, absorbing(32 + params.ciphertext_bytes)),
    }


def _turned(lane: int, places: int) -> int:
    return (lane << places | lane >> LANE_BITS - places) % (1 << LANE_BITS)
