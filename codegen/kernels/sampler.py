"""The Gaussian and binomial samplers."""

from dataclasses import dataclass

from codegen.chips.abi import CALL_SAVED, RETURN_ADDRESS
from codegen.kernels import binomial
from codegen.kernels.binomial import BinomialPlan
from codegen.kernels.contract import Contract, Form, Layout, Range, Ring
from codegen.kernels.knuth_yao import KnuthYaoTables, tables_of
from codegen.kernels.parts import Part, Source, Techniques
from codegen.kernels.prg import SAMPLER_CALL_BYTES
from rlwe_ref import Binomial, Gaussian

_PORTABLE_FRAMES = 88  # six nested calls at -O0
_WALK_BYTES = 2 * RETURN_ADDRESS + 2  # a walk that fetches a block, with its place in the matrix
_LARGEST_DOUBLED = 63


@dataclass(frozen=True)
class Registers:
    """Register numbers by role. The first group has to outlive the calls that a sampler makes."""

    kept: dict[str, int]
    scratch: dict[str, int]
    reader: str  # the pointer into the block
    saves: tuple[int, ...]


# prg_block_bare keeps r20 to r25 and Y, and fetching a block sets the reader and block_end anew.
_AROUND_BARE_CALLS = Registers(
    kept={"drawn": 20, "groups": 21, "turns": 22, "tally": 23, "prg": 24},
    scratch={
        "block_end": 13, "bits": 14, "rows": 15, "count": 16, "part": 17, "value": 18, "high": 19
    },
    reader="X",
    saves=CALL_SAVED,
)  # fmt: skip
# prg_block pushes r16 and Y, so those hold nothing that a binomial sampler must hide.
_AROUND_C_CALLS = Registers(
    kept={
        "block_end": 7, "poly": 8, "index": 10, "prg": 12, "drawn": 14, "groups": 15, "turns": 16,
        "tally": 17,
    },
    scratch={"count": 18, "part": 19, "value": 20, "high": 21, "bits": 22, "rows": 23},
    reader="Y",
    saves=(*range(7, 18), 28, 29),
)  # fmt: skip


@dataclass(frozen=True)
class SamplerPlan:
    """One of `tables` and `binomial` is set."""

    ring: Ring
    noise: Gaussian | Binomial
    tables: KnuthYaoTables | None
    binomial: BinomialPlan | None
    techniques: Techniques
    q_multiples: tuple[int, ...]  # to take off a magnitude in turn, where it is that large
    packed: bool  # whether coefficients go through poly_set
    doubled: bool  # whether `noise` writes doubled bytes, and so differs from `draw`
    borrows: bool  # whether `noise` has AES read its S-box from RAM

    walk_stack_bytes = _WALK_BYTES + SAMPLER_CALL_BYTES

    @property
    def registers(self) -> Registers:
        return _AROUND_C_CALLS if self.packed else _AROUND_BARE_CALLS

    @property
    def sboxes(self) -> tuple[str, ...]:
        """Suffixes of the routines that fetch blocks: first for `draw`, and last for `noise`."""
        return ("", "_ram") if self.borrows else ("",)

    @property
    def contracts(self) -> dict[str, Contract]:
        drawn = Form(
            self.ring.canonical.values, layout=Layout.ROWS if self.packed else Layout.WORDS
        )
        reach = 2 * self.noise.bound
        noise = Form(Range(-reach, reach), (2,), Layout.PAIRED_BYTES) if self.doubled else drawn
        return {"draw": Contract(None, drawn), "noise": Contract(None, noise)}


def plan_of(
    ring: Ring,
    noise: Gaussian | Binomial,
    layout: Layout,
    techniques: Techniques,
    *,
    borrows: bool = False,
) -> SamplerPlan:
    """`layout` is that of `noise`, which doubles its samples if they are to be bytes."""
    packed, doubled = layout is Layout.ROWS, layout is Layout.PAIRED_BYTES
    if doubled and noise.bound > _LARGEST_DOUBLED:
        raise ValueError(f"twice {noise.bound} does not fit a signed byte")
    return SamplerPlan(
        ring,
        noise,
        tables_of(noise, techniques) if isinstance(noise, Gaussian) else None,
        binomial.plan_of(noise.k, with_table=not packed) if isinstance(noise, Binomial) else None,
        techniques,
        q_multiples=tuple(
            ring.q << shift for shift in reversed(range((noise.bound // ring.q).bit_length()))
        ),
        packed=packed,
        doubled=doubled,
        borrows=borrows,
    )


def part(
    ring: Ring,
    noise: Gaussian | Binomial,
    profile: str,
    layout: Layout,
    techniques: Techniques,
    *,
    borrows: bool = False,
) -> Part:
    if profile == "portable":
        plan = plan_of(ring, noise, layout, Techniques())
        source = Source("_portable_sampler.c", "kernels/sampler/portable.c.j2", plan)
        return Part((source,), _PORTABLE_FRAMES, plan.contracts)
    plan = plan_of(ring, noise, layout, techniques, borrows=borrows)
    template = "kernels/sampler/gaussian.S.j2" if plan.tables else "kernels/sampler/binomial.S.j2"
    below = _WALK_BYTES if plan.tables else RETURN_ADDRESS
    stack_bytes = RETURN_ADDRESS + len(plan.registers.saves) + below
    return Part((Source("_noise_sampler.S", template, plan),), stack_bytes, plan.contracts)
