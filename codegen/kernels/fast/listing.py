"""Lays a pass out as steps, proving on the way that no value can outgrow its registers."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum

from codegen.kernels.fast.finish import Output, finish_of
from codegen.kernels.fast.network import Gate, Kind, Pass, Shape
from codegen.kernels.fast.ranges import (
    Barrett,
    Fold,
    Lift,
    NoProofError,
    Range,
    Reduction,
    UnsignedBarrett,
    hull,
)
from codegen.kernels.fast.route import advance, route_of
from codegen.kernels.fast.steps import Paragraph, Step

TWIDDLE_BYTES = 4


class Twiddles(Enum):
    IMMEDIATE = "immediate"  # one block
    RESIDENT = "resident"  # loaded once for all the columns of a block
    STREAMED = "streamed"  # one column: each is loaded when it is needed


@dataclass(frozen=True)
class Listing:
    shape: Shape
    twiddles: Twiddles
    is_inverse: bool
    registers: tuple[int, ...]
    paragraphs: tuple[Paragraph, ...]
    layer_ranges: tuple[Range, ...]  # of all the values, after each layer
    outputs: Range


def list_pass(
    current: Pass,
    inputs: Range,
    reductions: Mapping[tuple[int, int], Reduction],
    output: Output,
    q: int,
) -> Listing:
    """Lists a pass. `reductions` is indexed by the layer that each precedes, and by the value."""
    writer = _Writer(current, inputs, q)
    for layer, gates in enumerate(current.layers):
        writer.write_layer(gates, {x: r for (at, x), r in reductions.items() if at == layer})
    finish = finish_of(writer.values, output, q, may_raise=current.ends_forward)
    if finish is None:
        raise NoProofError
    if finish.bias:
        writer.raise_outputs(finish.bias, reductions)
    last = {x: (r,) for (at, x), r in reductions.items() if at == len(current.layers)}
    writer.write_stores([last.get(x, chain) for x, chain in enumerate(finish.chains)])
    if output is Output.CANONICAL and hull([*writer.values, Range(0, q - 1)]) != Range(0, q - 1):
        raise NoProofError
    return Listing(
        current.shape,
        writer.twiddles,
        current.is_inverse,
        current.registers,
        tuple(Paragraph(title, tuple(steps)) for title, steps in writer.paragraphs),
        tuple(writer.layer_ranges),
        hull(writer.values),
    )


class _Writer:
    def __init__(self, current: Pass, inputs: Range, q: int) -> None:
        shape = current.shape
        self.current, self.q = current, q
        tabled = Twiddles.RESIDENT if shape.columns > 1 else Twiddles.STREAMED
        self.twiddles = tabled if shape.first_layer else Twiddles.IMMEDIATE
        self.values = list(current.loaded or [inputs] * shape.size)
        if not hull(self.values).fits:
            raise NoProofError
        self.layer_ranges = [hull(self.values)] if current.byte_loads else []
        words = shape.size // 2 if current.byte_loads else shape.size
        self.route = route_of(2 * shape.columns, words, shape.size)
        self.table_slot = 0  # where the table pointer is, when twiddles are streamed
        self.held: object = None  # the constant in the working registers
        self.paragraphs: list[tuple[str, list[Step]]] = []
        self.steps: list[Step] = []
        if current.byte_loads:
            self._write_byte_loads()
        else:
            self._write_loads()

    def write_layer(self, gates: tuple[Gate, ...], reductions: Mapping[int, Reduction]) -> None:
        scaling = gates[0].kind is Kind.SCALE
        self._begin("Constant factors" if scaling else f"Layer {self._layer_of(gates[0])}")
        # They come first, since a reduction takes the twiddle's registers.
        for value, reduction in sorted(reductions.items()):
            self._reduce(value, reduction)
        for gate in gates:
            outputs = gate.apply(self.values[gate.a], self.values[gate.b])
            if outputs is None:
                raise NoProofError
            self.values[gate.a], self.values[gate.b] = outputs
            names = (f"x{gate.a}",) if scaling else (f"x{gate.a}", f"x{gate.b}")
            operands = (*names, *self._fetch_twiddle(gate))
            self.steps.append(Step(gate.kind.name.lower(), operands, outputs[: len(names)]))
        if not scaling:
            self.layer_ranges.append(hull(self.values))

    def raise_outputs(self, bias: int, reduced: Iterable[tuple[int, int]]) -> None:
        """Raises the few values that all outputs descend from by additions alone, once none of
        those is reduced any more. A fold does it for free."""
        earliest = int(self.current.layers[0][0].kind is Kind.SCALE)
        layer = max([earliest, *(at for at, value in reduced if value in self._roots(at))])
        steps = self.paragraphs[1 + layer][1]
        for name in (f"x{value}" for value in self._roots(layer)):
            for index, step in enumerate(steps):
                if step.macro == "fold" and step.operands[0] == name:
                    steps[index] = replace(step, operands=(*step.operands, bias))
                    break
                if step.macro == "forward":
                    steps.insert(index, Step("raise", (name, bias)))
                    break
        self.values = [x.raised(bias) for x in self.values]

    def write_stores(self, chains: Sequence[tuple[Reduction, ...]]) -> None:
        self._begin("Reduce and store" if any(chains) else "Store")
        for access in self.route.stores:
            value = access.value
            name, chain = f"x{value}", chains[value]
            needs_immediates = any(isinstance(reduction, Fold | Lift) for reduction in chain)
            if needs_immediates and self.current.is_low(value):
                self.steps.append(Step("copy", ("spare", name)))
                name = "spare"
            for reduction in chain:
                self._reduce(value, reduction, name)
            self.steps += access.steps("store", name)
        size = len(self.values)
        self.steps += advance(self.route.last_move)
        if self.twiddles is Twiddles.STREAMED:
            self._seek(-(size - 1) if self.current.is_inverse else size - 1)

    def _roots(self, layer: int) -> range:
        """Returns the values that no product touches from this layer on."""
        gate = self.current.layers[layer][0]
        return range(0, len(self.values), 2 * (gate.b - gate.a))

    def _begin(self, title: str) -> None:
        self.steps = []
        self.paragraphs.append((title, self.steps))

    def _layer_of(self, gate: Gate) -> int:
        shape = self.current.shape
        return shape.first_layer + shape.depth - (gate.b - gate.a).bit_length()

    def _write_loads(self) -> None:
        self._begin("Load")
        for access in self.route.loads:
            self.steps += access.steps("load", f"x{access.value}")

    def _write_byte_loads(self) -> None:
        """Writes the loads and layer 0. A word holds the two bytes that this layer joins."""
        self._begin("Load the bytes, and layer 0")
        half = len(self.values) // 2
        for access in self.route.loads:
            a, b = access.value, access.value + half
            loads = self.current.byte_loads[a], self.current.byte_loads[b]
            self.steps += access.steps("load", "bytes")
            if loads[0].exact:
                if self.held != loads:
                    self.steps.append(Step("hold", tuple(load.factor for load in loads)))
                self.held = loads
                low, high = (Step("byte_times_byte", (index,)) for index in (0, 1))
            else:
                self.held = None
                low, high = (Step("byte_times_word", (i, loads[i].factor)) for i in (0, 1))
            spread = Step("spread", (f"x{a}", f"x{b}", "r0", "r1"), (self.values[a],) * 2)
            self.steps += [low, Step("copy", (f"x{a}", "product")), high, spread]

    def _reduce(self, value: int, reduction: Reduction, name: str | None = None) -> None:
        self.values[value] = reduction.apply(self.values[value])
        name, proven = name or f"x{value}", (self.values[value],)
        if isinstance(reduction, Barrett | UnsignedBarrett):
            macro = "barrett" if isinstance(reduction, Barrett) else "canonical"
            if self.held != reduction:
                self.steps.append(Step(f"before_{macro}", (reduction.reciprocal,)))
            self.held = reduction
            self.steps.append(Step(macro, (name,), proven))
        else:
            macro = "fold" if isinstance(reduction, Fold) else "lift"
            self.steps.append(Step(macro, (name, reduction.amount), proven))

    def _fetch_twiddle(self, gate: Gate) -> tuple[str, ...]:
        """Brings a gate's twiddle into registers, and names the pairs that hold w0 and w1."""
        if gate.factors is None:
            return ()
        if gate.slot is None:
            twiddle = gate.factors.twiddles[0]
            if self.held != twiddle:
                self.steps.append(Step("set_twiddle", tuple(twiddle)))
            self.held = twiddle
            return "table", "w1"
        if self.twiddles is Twiddles.RESIDENT and gate.slot == 2:
            return "w0_2", "table"
        if self.held != gate.slot:
            if self.twiddles is Twiddles.RESIDENT:
                self.steps.append(Step("copy", ("w1", f"w1_{gate.slot}")))
            else:
                self._seek(gate.slot)
                self.steps.append(Step("read_twiddle", ("w0", "w1")))
                self.table_slot += 1
        self.held = gate.slot
        return f"w0_{gate.slot}" if self.twiddles is Twiddles.RESIDENT else "w0", "w1"

    def _seek(self, slot: int) -> None:
        if slot != self.table_slot:
            self.steps.append(Step("advance", ("table", TWIDDLE_BYTES * (slot - self.table_slot))))
        self.table_slot = slot
