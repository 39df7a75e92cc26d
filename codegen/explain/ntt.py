"""The transform, butterfly by butterfly."""

from dataclasses import dataclass

import numpy as np

from codegen.explain.exercise import Exercise
from codegen.explain.layout import SHOWN
from rlwe_ref.ntt import Transform, Vector, bit_reverse


@dataclass(frozen=True)
class Butterfly:
    places: tuple[int, int]
    twiddle: int
    inputs: tuple[int, int]
    outputs: tuple[int, int]


@dataclass(frozen=True)
class Layer:
    number: int
    distance: int
    exponents: list[int]  # of psi, in its twiddles
    twiddles: tuple[int, ...]
    butterflies: list[Butterfly]  # the first few
    values: list[int]


def facts(transform: Transform, exercise: Exercise) -> dict[str, object]:
    """Returns what templates/explain/ntt.txt.j2 needs, apart from the generated code."""
    start = np.array(exercise.values(range(1, transform.n + 1), transform.q))
    forward, inverse, values = [], [], start
    for number in range(transform.layers):
        before, values = values, transform.forward_layer(values, number)
        forward.append(_layer(transform, number, transform.twiddles, before, values))
    for number in reversed(range(transform.layers)):
        before, values = values, transform.inverse_layer(values, number)
        inverse.append(_layer(transform, number, transform.inverse_twiddles, before, values))
    return {
        "transform": transform,
        "start": start.tolist(),
        "forward": forward,
        "inverse": inverse,
        "scale": pow(transform.blocks, -1, transform.q),
        "restored": transform.inverse(transform.forward(start)).tolist(),
    }


def _layer(
    transform: Transform, number: int, tree: tuple[int, ...], before: Vector, after: Vector
) -> Layer:
    nodes, distance = range(1 << number, 2 << number), transform.n >> (number + 1)
    starts = [i for i in range(transform.n) if not i & distance]
    butterflies = [
        Butterfly(
            (i, i + distance),
            tree[nodes[i // (2 * distance)]],
            (int(before[i]), int(before[i + distance])),
            (int(after[i]), int(after[i + distance])),
        )
        for i in starts[: None if transform.n <= SHOWN else 1]
    ]
    exponents = [bit_reverse(node, transform.layers) for node in nodes]
    twiddles = tree[nodes.start : nodes.stop]
    return Layer(number, distance, exponents, twiddles, butterflies, after.tolist())
