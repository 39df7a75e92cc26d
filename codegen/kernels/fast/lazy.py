"""The transforms in lazy arithmetic: passes, their reductions, and the table of twiddles."""

from collections.abc import Sequence
from dataclasses import dataclass

from codegen.kernels.contract import Contract, Form, Layout, Ring
from codegen.kernels.fast import network
from codegen.kernels.fast.finish import Output, finish_of
from codegen.kernels.fast.listing import Listing, list_pass
from codegen.kernels.fast.network import Kind, Pass, Shape
from codegen.kernels.fast.ranges import Barrett, Range, barrett_of
from codegen.kernels.fast.search import place_reductions
from rlwe_ref.ntt import Transform

Tables = dict[int, tuple[tuple[int, ...], ...]]  # by a pass's first layer: each block's words


@dataclass(frozen=True)
class Routine:
    inputs: Range
    passes: tuple[Listing, ...]

    @property
    def outputs(self) -> Range:
        return self.passes[-1].outputs

    @property
    def layer_ranges(self) -> tuple[Range, ...]:
        """The proven range of all values after each layer, in the order that they run."""
        return tuple(proven for listing in self.passes for proven in listing.layer_ranges)


@dataclass(frozen=True)
class NoiseForm:
    """Says how the scheme's noise enters its transform, and how it leaves."""

    byte_bound: int | None  # of one-byte inputs; None for words in [0, q)
    scale: int
    output: Output


@dataclass(frozen=True)
class LazyPlan:
    transform: Transform
    q_inverse: int  # modulo 256
    barrett: Barrett
    tables: Tables
    ntt: Routine
    intt: Routine
    noise_form: NoiseForm
    noise_ntt: Routine
    unscaled_intt: Routine
    owed: tuple[int, ...]  # the factor that each equal part of unscaled_intt's output lacks

    @property
    def ring(self) -> Ring:
        return Ring(self.transform.n, self.transform.q)

    @property
    def contracts(self) -> dict[str, Contract]:
        """The contracts. Transforms are linear, so an input's scale passes on to the output."""
        noise, canonical = self.noise_ntt, self.ring.canonical
        as_bytes = Form(noise.inputs, (2,), Layout.PAIRED_BYTES)
        lacking = tuple(pow(factor, -1, self.ring.q) for factor in self.owed)
        return {
            "ntt": Contract(canonical, canonical),
            "intt": Contract(canonical, canonical),
            "noise_transform": Contract(
                as_bytes if self.noise_form.byte_bound else canonical,
                Form(noise.outputs, (self.noise_form.scale,)),
            ),
            "intt_unscaled": Contract(
                Form(self.unscaled_intt.inputs), Form(self.unscaled_intt.outputs, lacking)
            ),
        }


def lazy_plan(transform: Transform, noise: NoiseForm, unmasked: Range) -> LazyPlan:
    """Raises NoProofError if q leaves too little room in 16 bits."""
    q, canonical = transform.q, Range(0, transform.q - 1)
    first, *tabled = network.shapes_of(transform)
    forward = [network.tabled_pass(transform, shape, Kind.FORWARD) for shape in tabled]
    inverse = [network.tabled_pass(transform, shape, Kind.INVERSE) for shape in reversed(tabled)]

    plain = network.first_forward_pass(transform, first, 1)
    if noise.byte_bound is None:
        noisy, noise_range = network.first_forward_pass(transform, first, noise.scale), canonical
    else:
        noisy = network.byte_forward_pass(transform, first, noise.scale, noise.byte_bound)
        noise_range = Range(-noise.byte_bound, noise.byte_bound)
    unscaled, owed = network.last_inverse_pass(transform, first)
    scaled = network.with_factors(transform, unscaled, owed)

    return LazyPlan(
        transform,
        pow(q, -1, 256),
        barrett_of(q),
        twiddle_tables(transform, tabled),
        ntt=routine_of([plain, *forward], canonical, Output.CANONICAL, q),
        intt=routine_of([*inverse, scaled], canonical, Output.CANONICAL, q),
        noise_form=noise,
        noise_ntt=routine_of([noisy, *forward], noise_range, noise.output, q),
        unscaled_intt=routine_of([*inverse, unscaled], unmasked, Output.SIGNED, q),
        owed=tuple(owed),
    )


def twiddle_tables(transform: Transform, shapes: Sequence[Shape]) -> Tables:
    return {
        shape.first_layer: tuple(
            tuple(word for w in network.block_twiddles(transform, shape, block) for word in w.words)
            for block in range(shape.blocks)
        )
        for shape in shapes
    }


def routine_of(passes: list[Pass], inputs: Range, output: Output, q: int) -> Routine:
    def finish(values: Sequence[Range]) -> int | None:
        way = finish_of(values, output, q, may_raise=passes[-1].ends_forward)
        return way.cycles if way else None

    placed = place_reductions(passes, inputs, q, finish)
    listings: list[Listing] = []
    for index, current in enumerate(passes):
        own = {(at.layer, at.value): r for at, r in placed.items() if at.pass_index == index}
        entering = listings[-1].outputs if listings else inputs
        leaving = output if current is passes[-1] else Output.SIGNED
        listings.append(list_pass(current, entering, own, leaving, q))
    return Routine(inputs, tuple(listings))
