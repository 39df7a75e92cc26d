"""How much of SHAKE128 an entry of the matrix takes, which makes ML-KEM's time vary."""

import math
from fractions import Fraction

from rlwe_ref.mlkem import KemParams
from rlwe_ref.mlkem.auxiliary import XOF_BLOCK_BYTES

_COUNTS = 3  # of blocks, from the fewest that can do


def blocks_distribution(params: KemParams) -> dict[int, float]:
    """Returns the probability of each number of blocks that SampleNTT may read."""
    per_block, n = XOF_BLOCK_BYTES * 8 // params.bits, params.n
    kept, dropped = params.q, (1 << params.bits) - params.q

    def too_few(blocks: int) -> Fraction:
        tries = blocks * per_block
        good = range(min(n, tries + 1))
        ways = sum(math.comb(tries, i) * kept**i * dropped ** (tries - i) for i in good)
        return Fraction(ways, (kept + dropped) ** tries)

    fewest = math.ceil(n / per_block)
    return {b: float(too_few(b - 1) - too_few(b)) for b in range(fewest, fewest + _COUNTS)}
