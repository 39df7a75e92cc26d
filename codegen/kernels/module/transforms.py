"""The lazy transforms in passes: whole, and for either half of what the first layer leaves."""

from dataclasses import dataclass
from typing import NamedTuple

from codegen.kernels.contract import Range
from codegen.kernels.fast import network
from codegen.kernels.fast.finish import Output
from codegen.kernels.fast.lazy import Routine, Tables, routine_of, twiddle_tables
from codegen.kernels.fast.listing import TWIDDLE_BYTES
from codegen.kernels.fast.network import Kind, Shape
from codegen.kernels.fast.ranges import NoProofError
from codegen.kernels.portable import RADIX
from rlwe_ref.ntt import Transform

_DEPTH = 2  # the layers of a pass whose twiddles stay in registers


class Inputs(NamedTuple):
    whole: Range
    half: Range
    inverse: Range


class Roots(NamedTuple):
    """Says where the products find the twiddles of the last layer."""

    table: str
    offset: int  # of the first, in bytes
    gap: int  # after every two


@dataclass(frozen=True)
class MergedPlan:
    tables: Tables
    whole: Routine
    half: Routine
    inverse: Routine  # times 2^16, which the products took out

    template = "kernels/module/merged_ntt.S.j2"

    @property
    def inverse_outputs(self) -> Range:
        return self.inverse.outputs

    @property
    def roots(self) -> Roots:
        return Roots(f"twiddles_{max(self.tables)}", TWIDDLE_BYTES, TWIDDLE_BYTES)


def merged_plan(transform: Transform, inputs: Inputs) -> MergedPlan:
    q = transform.q
    shapes = [Shape(transform.n, layer, _DEPTH) for layer in range(1, transform.layers, _DEPTH)]
    first, *tabled = network.shapes_of(transform)
    if not set(tabled) <= set(shapes) or not all(map(_ends_are_told_apart, shapes)):
        raise NoProofError
    forward = {shape: network.tabled_pass(transform, shape, Kind.FORWARD) for shape in shapes}
    whole = [network.first_forward_pass(transform, first, 1), *(forward[s] for s in tabled)]

    unscaled, owed = network.last_inverse_pass(transform, first)
    inverse = [network.tabled_pass(transform, shape, Kind.INVERSE) for shape in reversed(tabled)]
    inverse.append(network.with_factors(transform, unscaled, [RADIX * w % q for w in owed]))
    return MergedPlan(
        twiddle_tables(transform, shapes),
        routine_of(whole, inputs.whole, Output.CANONICAL, q),
        routine_of([*forward.values()], inputs.half, Output.CANONICAL, q),
        routine_of(inverse, inputs.inverse, Output.SIGNED, q),
    )


def _ends_are_told_apart(shape: Shape) -> bool:
    """Says whether an address's low byte alone tells the table's middle from its end."""
    entry = TWIDDLE_BYTES * (shape.size - 1)
    return len({block * entry % 256 for block in range(shape.blocks + 1)}) == shape.blocks + 1
