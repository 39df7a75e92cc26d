"""The same transforms in the least flash: one butterfly, in loops over blocks and layers.

All the values of a layer go through the same instructions, so they share one range.
"""

from dataclasses import dataclass

from codegen.kernels.contract import Range
from codegen.kernels.fast.listing import TWIDDLE_BYTES
from codegen.kernels.fast.network import Gate, Kind
from codegen.kernels.fast.ranges import Factors, NoProofError, Twiddle, barrett_of, hull
from codegen.kernels.module.reduction import LastReduction, last_reduction
from codegen.kernels.module.transforms import Inputs, Roots
from codegen.kernels.portable import RADIX
from rlwe_ref.ntt import Transform


@dataclass(frozen=True)
class LoopedPlan:
    twiddles: tuple[Twiddle, ...]  # of nodes 1 and up
    forward_ranges: tuple[Range, ...]  # after each layer
    last: LastReduction
    inverse_bias: int  # a multiple of q that centres a long sum first, or 0
    inverse_ranges: tuple[Range, ...]  # in the order in which the layers run
    reducing: int  # the inverse reduces its sums where the distance of a butterfly has this bit
    scale: Twiddle  # 2^16, and 1/2 for each layer
    inverse_outputs: Range

    template = "kernels/module/looped_ntt.S.j2"

    @property
    def roots(self) -> Roots:
        return Roots("twiddles", TWIDDLE_BYTES * (len(self.twiddles) // 2), 0)


def looped_plan(transform: Transform, inputs: Inputs) -> LoopedPlan:
    q, barrett = transform.q, barrett_of(transform.q)
    twiddles = tuple(Twiddle.of(w, q) for w in transform.twiddles)
    layers = [Factors(q, twiddles[1 << at : 2 << at]) for at in range(transform.layers)]

    forward = [hull([*_through(Kind.FORWARD, layers[0], inputs.whole), inputs.half])]
    for factors in layers[1:]:
        forward.append(hull(_through(Kind.FORWARD, factors, forward[-1])))

    bias = 0
    if not Gate(Kind.INVERSE, 0, 1, layers[-1]).apply(inputs.inverse, inputs.inverse):
        bias = q * round(-sum(inputs.inverse) / 2 / q)
    values, inverse, reducing = inputs.inverse.raised(bias), [], 0
    for layer in reversed(range(transform.layers)):
        sums, products = _through(Kind.INVERSE, layers[layer], values)
        values = hull([sums, products])
        if layer and not Gate(Kind.INVERSE, 0, 1, layers[layer - 1]).apply(values, values):
            values = hull([barrett.apply(sums), products])
            reducing |= transform.n >> (layer + 1)
        inverse.append(values)

    scale = Twiddle.of(RADIX * pow(transform.blocks, -1, q), q)
    return LoopedPlan(
        twiddles[1:],
        tuple(forward),
        last_reduction(forward[-1], q),
        bias,
        tuple(inverse),
        reducing,
        scale,
        Factors(q, (scale,)).product(values),
    )


def _through(kind: Kind, factors: Factors, values: Range) -> tuple[Range, Range]:
    if outputs := Gate(kind, 0, 1, factors).apply(values, values):
        return outputs
    raise NoProofError
