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


@dataclass(frozen=True)
class Transforms:
    """The passes that read the table, from which each routine is made."""

    transform: Transform
    first: Shape  # of the pass whose twiddles are immediates
    tables: Tables
    forward_passes: tuple[Pass, ...]
    inverse_passes: tuple[Pass, ...]

    @property
    def q_inverse(self) -> int:
        return pow(self.transform.q, -1, 256)

    @property
    def barrett(self) -> Barrett:
        return barrett_of(self.transform.q)

    def forward(self, inputs: Range, output: Output, first: Pass | None = None) -> Routine:
        first = first or network.first_forward_pass(self.transform, self.first, 1)
        return routine_of([first, *self.forward_passes], inputs, output, self.transform.q)

    def inverse(self, inputs: Range, output: Output, factor: int = 1) -> Routine:
        transform = self.transform
        unscaled, owed = network.last_inverse_pass(transform, self.first)
        last = network.with_factors(transform, unscaled, [w * factor % transform.q for w in owed])
        return routine_of([*self.inverse_passes, last], inputs, output, transform.q)


def lazy_transforms(transform: Transform) -> Transforms:
    first, *tabled = network.shapes_of(transform)
    return Transforms(
        transform,
        first,
        twiddle_tables(transform, tabled),
        tuple(network.tabled_pass(transform, shape, Kind.FORWARD) for shape in tabled),
        tuple(network.tabled_pass(transform, shape, Kind.INVERSE) for shape in reversed(tabled)),
    )


def lazy_plan(transform: Transform, noise: NoiseForm, unmasked: Range) -> LazyPlan:
    """Raises NoProofError if q leaves too little room in 16 bits."""
    q, canonical, lazy = transform.q, Range(0, transform.q - 1), lazy_transforms(transform)
    if noise.byte_bound is None:
        noisy = network.first_forward_pass(transform, lazy.first, noise.scale)
        noise_range = canonical
    else:
        noisy = network.byte_forward_pass(transform, lazy.first, noise.scale, noise.byte_bound)
        noise_range = Range(-noise.byte_bound, noise.byte_bound)
    unscaled, owed = network.last_inverse_pass(transform, lazy.first)
    return LazyPlan(
        transform,
        lazy.q_inverse,
        lazy.barrett,
        lazy.tables,
        ntt=lazy.forward(canonical, Output.CANONICAL),
        intt=lazy.inverse(canonical, Output.CANONICAL),
        noise_form=noise,
        noise_ntt=lazy.forward(noise_range, noise.output, noisy),
        unscaled_intt=routine_of([*lazy.inverse_passes, unscaled], unmasked, Output.SIGNED, q),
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
