"""The constants of Keccak-f[1600], derived as FIPS 202 defines them.

The state is 5 by 5 lanes of 64 bits, and lane (x, y) has the number x + 5 y.
"""

SIDE = 5
LANES = SIDE * SIDE
LANE_BYTES = 8
LANE_BITS = 8 * LANE_BYTES
STATE_BYTES = LANES * LANE_BYTES

_LOG_LANE_BITS = LANE_BITS.bit_length() - 1
ROUNDS = 12 + 2 * _LOG_LANE_BITS
_FEEDBACK = 0b1_0111_0001  # x^8 + x^6 + x^5 + x^4 + 1


def lane_at(x: int, y: int) -> int:
    return x % SIDE + SIDE * (y % SIDE)


def column(x: int) -> range:
    """Returns the lanes whose sum is one of theta's parities."""
    return range(x % SIDE, LANES, SIDE)


def row(y: int) -> range:
    """Returns the lanes that chi mixes with each other."""
    return range(SIDE * y, SIDE * (y + 1))


def _rotations() -> tuple[int, ...]:
    """Derives rho's offsets by Algorithm 2."""
    offsets, x, y = [0] * LANES, 1, 0
    for t in range(LANES - 1):
        offsets[lane_at(x, y)] = (t + 1) * (t + 2) // 2 % LANE_BITS
        x, y = y, (2 * x + 3 * y) % SIDE
    return tuple(offsets)


def _round_constants() -> tuple[int, ...]:
    """Derives iota's constants by Algorithms 5 and 6."""
    constants, register = [0] * ROUNDS, 1
    for index in range(ROUNDS):
        for j in range(_LOG_LANE_BITS + 1):
            constants[index] |= (register & 1) << (2**j - 1)
            register = register << 1 ^ (_FEEDBACK if register & 0x80 else 0)
    return tuple(constants)


ROTATIONS = _rotations()  # rho turns each lane left by this much
DESTINATIONS = tuple(lane_at(y, 2 * x + 3 * y) for y in range(SIDE) for x in range(SIDE))  # by pi
ROUND_CONSTANTS = _round_constants()  # iota adds them to lane 0
