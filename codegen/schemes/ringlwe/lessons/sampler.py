"""From the bytes of a key stream to the first coefficients of a noise polynomial."""

from dataclasses import dataclass
from itertools import islice

from codegen.explain import excerpts
from codegen.explain.exercise import Exercise
from codegen.explain.layout import SHOWN, page
from codegen.kernels import binomial
from codegen.kernels.walk_budget import blocks_for, chance_of_running_out
from codegen.kernels.walk_tables import pages_of
from codegen.schemes.lpr.lessons import noise_stream
from codegen.schemes.ringlwe import RingLwe
from rlwe_ref import Binomial, Gaussian, Params
from rlwe_ref.distribution import noise_distribution
from rlwe_ref.knuth_yao import (
    COLUMNS,
    FIRST_TABLE_BITS,
    SECOND_TABLE_BITS,
    Level,
    Matrix,
    probability_matrix,
    statistical_distance,
)
from rlwe_ref.streams import bits_of

_ANY_DEGREE_Q = 12289  # a prime with a transform at every n


@dataclass(frozen=True)
class Move:
    """Describes one level of a walk. It ends the walk if `reached` is the place of a leaf."""

    distance: int
    bit: int
    level: Level

    @property
    def reached(self) -> int:
        return 2 * self.distance + self.bit

    @property
    def beyond_leaves(self) -> int:
        return self.reached - len(self.level.leaves)


@dataclass(frozen=True)
class Walk:
    data: bytes
    moves: list[Move]

    @property
    def magnitude(self) -> int:
        last = self.moves[-1]
        return last.level.leaves[last.reached] if last.beyond_leaves < 0 else 0


def lesson(params: Params, exercise: Exercise) -> str:
    noise, facts = params.noise, noise_stream(params, exercise)
    if isinstance(noise, Gaussian):
        return page("ringlwe/gaussian", **facts, **_gaussian(params, noise, facts["stream"]))
    assert isinstance(noise, Binomial)
    return page("ringlwe/binomial", **facts, **_binomial(params, noise, facts["stream"]))


def _gaussian(params: Params, noise: Gaussian, stream: bytes) -> dict[str, object]:
    matrix, walks, rest = probability_matrix(noise), [], stream[1:]
    for _ in range(SHOWN):
        walks.append(_walk(matrix, rest))
        rest = rest[len(walks[-1].data) :]
    tabled = (FIRST_TABLE_BITS, FIRST_TABLE_BITS + SECOND_TABLE_BITS)
    blocks, is_paged = blocks_for(noise, params.n), pages_of(noise) is not None
    # The paper's sampler depends on the noise alone, but only a narrow modulus has it.
    papers = RingLwe(Params(params.n, _ANY_DEGREE_Q, noise) if params.is_wide else params)
    return {
        "sigma": float(noise.deviation),
        "matrix": matrix,
        "columns": COLUMNS,
        "places": [f"{row:0{COLUMNS}b}" for row in matrix.rows],
        "probabilities": [float(probability) for probability in matrix.magnitudes],
        "distance": statistical_distance(noise),
        "signs": list(bits_of(iter(stream[:1]))),
        "walks": walks,
        "longest": max(walks, key=lambda walk: len(walk.moves)),
        "unsettled": {bits: matrix.tree[bits - 1].inner_nodes for bits in tabled},
        "look_up": excerpts.macro(papers, "hs", "look_up_first"),
        "count_rows": excerpts.macro(papers, "hs", "count_rows"),
        "blocks": blocks,
        "running_out": chance_of_running_out(noise, params.n, blocks),
        "is_paged": is_paged,
        "step": excerpts.macro(RingLwe(params), "fast", "take_byte" if is_paged else "descend"),
    }


def _walk(matrix: Matrix, data: bytes) -> Walk:
    moves, distance = [], 0
    for level, bit in zip(matrix.tree, bits_of(iter(data)), strict=False):
        moves.append(Move(distance, bit, level))
        distance = moves[-1].beyond_leaves
        if distance < 0:
            break
    return Walk(data[: (len(moves) + 7) // 8], moves)


def _binomial(params: Params, noise: Binomial, stream: bytes) -> dict[str, object]:
    bits, distribution = bits_of(iter(stream)), noise_distribution(noise)
    fields = binomial.plan_of(noise.k, with_table=True).period[0]
    return {
        "halves": [[list(islice(bits, noise.k)) for _ in range(2)] for _ in range(SHOWN)],
        "ways": [round(mass * 4**noise.k) for mass in distribution.masses[noise.k :]],
        "by_table": any(field.by_table for field in fields),
        "counting": excerpts.bit_counting(RingLwe(params), len(fields)),
    }
