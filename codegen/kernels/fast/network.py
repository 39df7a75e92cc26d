"""The butterflies of a transform, grouped into passes that each load and store a value once.

A pass over `depth` layers takes the 2^depth values x0, x1, ... of one column at a time. The pass
over layers 0 and up has a single block, so its twiddles are immediates and each butterfly can
have its own. That is where constant factors are put, at next to no cost.
"""

import math
from dataclasses import dataclass, replace
from enum import Enum, auto

from codegen.kernels.fast.ranges import Factors, Range, Twiddle, centred
from rlwe_ref.ntt import Transform

MAX_COLUMNS = 256  # one register counts them


class Kind(Enum):
    FORWARD = auto()  # a + w·b, a − w·b
    INVERSE = auto()  # a + b, w·(b − a)
    PLAIN = auto()  # a + b, a − b
    SCALE = auto()  # w·a, where b is a


@dataclass(frozen=True)
class Gate:
    kind: Kind
    a: int
    b: int
    factors: Factors | None = None
    slot: int | None = None  # which of a block's twiddles in the table; None for an immediate

    def apply(self, a: Range, b: Range) -> tuple[Range, Range] | None:
        """Returns the ranges of the outputs, or None if something might not fit."""
        if self.factors is None:
            outputs = a.plus(b), a.minus(b)
        elif self.kind is Kind.SCALE:
            outputs = self.factors.product(a), self.factors.product(a)
        elif self.kind is Kind.FORWARD:
            product = self.factors.product(b)
            outputs = a.plus(product), a.minus(product)
        elif b.minus(a).fits:
            outputs = a.plus(b), self.factors.product(b.minus(a))
        else:
            return None
        return outputs if outputs[0].fits and outputs[1].fits else None


@dataclass(frozen=True)
class Shape:
    n: int
    first_layer: int
    depth: int

    @property
    def size(self) -> int:
        return 1 << self.depth

    @property
    def blocks(self) -> int:
        return 1 << self.first_layer

    @property
    def columns(self) -> int:
        """The number of columns, which is also the distance between two values of one."""
        return self.n // (self.blocks * self.size)

    @property
    def runs(self) -> int:
        """The number of runs of the inner loop."""
        return self.n // self.size

    def pairs(self, level: int) -> list[tuple[int, int, int]]:
        """Returns the butterflies of the pass's layer `level`: sub-block, a and b."""
        half = self.size >> (level + 1)
        return [(a // (2 * half), a, a + half) for a in range(self.size) if not a & half]

    def node(self, block: int, level: int, sub_block: int) -> int:
        """Returns an index into the model's tree of twiddles."""
        return ((self.blocks + block) << level) + sub_block


@dataclass(frozen=True)
class ByteLoad:
    """Multiplies a one-byte input as it is loaded. An exact product needs no reduction."""

    factor: int
    exact: bool


@dataclass(frozen=True)
class Pass:
    shape: Shape
    layers: tuple[tuple[Gate, ...], ...]
    # With one-byte inputs the loads do layer 0, and leave `loaded` in the registers.
    byte_loads: tuple[ByteLoad, ...] = ()
    loaded: tuple[Range, ...] = ()

    @property
    def is_inverse(self) -> bool:
        return self.layers[0][0].kind is Kind.INVERSE

    @property
    def registers(self) -> tuple[int, ...]:
        """Only four pairs take muls and immediates. They go to the values that need those most:
        the multiplied ones in forward butterflies, and the sums in inverse ones."""
        if self.shape.depth < 3:
            return (20, 22, 24, 26)[: self.shape.size]
        return (
            (20, 22, 24, 8, 26, 10, 12, 14) if self.is_inverse else (8, 10, 12, 20, 14, 22, 24, 26)
        )

    def is_low(self, value: int) -> bool:
        return self.registers[value] < 16

    @property
    def ends_forward(self) -> bool:
        return all(gate.kind is Kind.FORWARD for gate in self.layers[-1])


def shapes_of(transform: Transform) -> list[Shape]:
    """Splits into passes. Three layers fit only with one twiddle: first, or last if complete."""
    first, tail = min(transform.layers, 3), []
    if (transform.layers - first) % 2:
        if transform.block_size == 1 and transform.layers - first >= 3:
            tail = [3]
        elif transform.n // 4 <= MAX_COLUMNS:
            first = 2
        else:
            tail = [1]
    depths = [first, *[2] * ((transform.layers - first - sum(tail)) // 2), *tail]
    return [Shape(transform.n, sum(depths[:i]), depth) for i, depth in enumerate(depths)]


def block_twiddles(transform: Transform, shape: Shape, block: int) -> list[Twiddle]:
    """Returns a block's entries in the table, layer by layer."""
    places = [(level, sub) for level in range(shape.depth) for sub in range(1 << level)]
    nodes = [shape.node(block, level, sub) for level, sub in places]
    return [Twiddle.of(transform.twiddles[node], transform.q) for node in nodes]


def tabled_pass(transform: Transform, shape: Shape, kind: Kind) -> Pass:
    """Plans a pass from the table. A node's mirror image has its inverse twiddle, negated."""
    entries = [block_twiddles(transform, shape, block) for block in range(shape.blocks)]
    factors = [Factors(transform.q, slot) for slot in zip(*entries, strict=True)]
    layers = []
    for level in range(shape.depth):
        first, last = (1 << level) - 1, (2 << level) - 2
        gates = []
        for sub, a, b in shape.pairs(level):
            slot = first + sub if kind is Kind.FORWARD else last - sub
            gates.append(Gate(kind, a, b, factors[slot], slot))
        layers.append(tuple(sorted(gates, key=lambda gate: gate.slot or 0)))
    return Pass(shape, tuple(layers if kind is Kind.FORWARD else reversed(layers)))


def first_forward_pass(transform: Transform, shape: Shape, scale: int) -> Pass:
    """Plans a pass that scales its outputs by `scale`. Only x0 needs a product for that."""
    scales = [scale] + [1] * (shape.size - 1)
    rescale = [(_immediate(transform, Kind.SCALE, 0, 0, scale),)] if scale != 1 else []
    return Pass(shape, (*rescale, *_forward_layers(transform, shape, 0, scales)))


def small_ratio(transform: Transform) -> tuple[int, int] | None:
    """Finds signed bytes u and v with u² + v² = q, so v/u = sqrt(−1) is layer 0's twiddle."""
    q = transform.q
    ratios = ((u, centred(u * transform.twiddles[1], q)) for u in range(1, math.isqrt(q) + 1))
    return next(((u, v) for u, v in ratios if max(u, abs(v)) < 128), None)


def byte_forward_pass(transform: Transform, shape: Shape, scale: int, bound: int) -> Pass:
    """Plans the first pass for bytes of at most `bound` that are twice the true inputs.

    u·a ± v·b is layer 0 times u, and small enough to stay unreduced. Later twiddles take u out.
    """
    q, half, ratio = transform.q, shape.size // 2, small_ratio(transform)
    assert ratio is not None
    u, v = ratio
    # An inexact load takes a Montgomery step, which multiplies by −1/256.
    scaling = [centred(-128 * scale * w, q) for w in (1, transform.twiddles[1])]
    loads = [ByteLoad(factor, exact=True) for factor in [u] * half + [v] * half]
    loads[0], loads[half] = (ByteLoad(factor, exact=False) for factor in scaling)
    reaches = [(abs(u) + abs(v)) * bound] * half
    reaches[0] = sum((abs(factor) * bound + 128 * q) // 256 for factor in scaling)
    scales = ([scale] + [2 * u] * (half - 1)) * 2
    return Pass(
        shape,
        _forward_layers(transform, shape, 1, scales),
        tuple(loads),
        tuple(Range(-reach, reach) for reach in reaches * 2),
    )


def last_inverse_pass(transform: Transform, shape: Shape) -> tuple[Pass, list[int]]:
    """Returns the pass, and the factor that each of its outputs still lacks.

    A difference is not multiplied at once: its twiddle stays owed. Two values then need a product
    only when they owe different factors, which leaves 5 of 12 in three layers.
    """
    q, layers = transform.q, []
    owed = [pow(transform.blocks, -1, q)] * shape.size
    for level in reversed(range(shape.depth)):
        gates = []
        for sub, a, b in shape.pairs(level):
            ratio = owed[b] * pow(owed[a], -1, q) % q
            plain = Gate(Kind.PLAIN, a, b)
            gates.append(plain if ratio == 1 else _immediate(transform, Kind.FORWARD, a, b, ratio))
            owed[b] = owed[a] * transform.inverse_twiddles[shape.node(0, level, sub)] % q
        layers.append(tuple(gates))
    return Pass(shape, tuple(layers)), owed


def with_factors(transform: Transform, unscaled: Pass, owed: list[int]) -> Pass:
    paying = tuple(_immediate(transform, Kind.SCALE, x, x, w) for x, w in enumerate(owed))
    return replace(unscaled, layers=(*unscaled.layers, paying))


def _forward_layers(
    transform: Transform, shape: Shape, start: int, scales: list[int]
) -> tuple[tuple[Gate, ...], ...]:
    """Returns the gates. Each twiddle also brings b to a's scale, which both outputs then have."""
    layers = []
    for level in range(start, shape.depth):
        gates = []
        for sub, a, b in shape.pairs(level):
            w = transform.twiddles[shape.node(0, level, sub)]
            w *= scales[a] * pow(scales[b], -1, transform.q)
            gates.append(_immediate(transform, Kind.FORWARD, a, b, w))
            scales[b] = scales[a]
        layers.append(tuple(gates))
    return tuple(layers)


def _immediate(transform: Transform, kind: Kind, a: int, b: int, w: int) -> Gate:
    return Gate(kind, a, b, Factors(transform.q, (Twiddle.of(w, transform.q),)))
