"""The Gaussian and binomial samplers."""

from dataclasses import dataclass, replace

from codegen.chips.abi import CALL_SAVED, RETURN_ADDRESS
from codegen.kernels import binomial
from codegen.kernels.binomial import BinomialPlan
from codegen.kernels.contract import Contract, Form, Layout, Range, Ring
from codegen.kernels.knuth_yao import KnuthYaoTables, tables_of
from codegen.kernels.parts import Part, Source, Techniques
from codegen.kernels.prg import SAMPLER_CALL_BYTES
from codegen.kernels.walk_budget import RUN_OUT_LOG2, blocks_for
from codegen.kernels.walk_scans import Scans, scans_of
from codegen.kernels.walk_tables import Levels, Pages, levels_of, pages_of
from codegen.profiles import Profile
from rlwe_ref import Binomial, Gaussian

# Their assembly has Liu et al.'s Gaussian sampler, whose time leaks.
PAPER_PROFILES = tuple(profile for profile in Profile if profile.follows_paper)

_WALK_BYTES = 2 * RETURN_ADDRESS + 2  # a walk that fetches a block, with its place in the matrix
_FIXED_TIME_FRAME = 32  # the ring, which holds two groups in the making
_LARGEST_DOUBLED = 63


@dataclass(frozen=True)
class Registers:
    """Numbers the registers by role. The first group must outlive a sampler's own calls."""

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
class FixedWalks:
    """Runs Knuth-Yao in fixed time: every byte of `blocks` takes one step through the tables."""

    blocks: int
    tables: Pages | Levels

    run_out_log2 = RUN_OUT_LOG2

    @property
    def is_paged(self) -> bool:
        return isinstance(self.tables, Pages)


@dataclass(frozen=True)
class SamplerPlan:
    """One of `tables`, `walks` and `binomial` is set."""

    ring: Ring
    noise: Gaussian | Binomial
    tables: KnuthYaoTables | None  # of the paper's sampler
    walks: FixedWalks | None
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
    def scans(self) -> Scans:
        assert isinstance(self.noise, Gaussian)
        return scans_of(self.noise, self.ring.n)

    @property
    def sboxes(self) -> tuple[str, ...]:
        """The suffixes of the routines that fetch blocks: first for `draw`, last for `noise`."""
        return ("", "_ram") if self.borrows else ("",)

    @property
    def functions(self) -> tuple[tuple[str, bool, str], ...]:
        """The name of each in the assembly, whether it doubles, and its suffix of `sboxes`."""
        draw, noise = ("draw", False, self.sboxes[0]), ("noise", True, self.sboxes[-1])
        return (draw, noise) if self.doubled else (draw,)

    @property
    def contracts(self) -> dict[str, Contract]:
        canonical = self.ring.canonical
        drawn = replace(canonical, layout=Layout.ROWS) if self.packed else canonical
        reach = 2 * self.noise.bound
        noise = Form(Range(-reach, reach), (2,), Layout.PAIRED_BYTES) if self.doubled else drawn
        return {"draw": Contract(None, drawn), "noise": Contract(None, noise)}


def plan_of(
    ring: Ring,
    noise: Gaussian | Binomial,
    profile: Profile,
    layout: Layout,
    techniques: Techniques,
    *,
    borrows: bool = False,
) -> SamplerPlan:
    """Plans a sampler. `layout` is that of `noise`, which doubles samples that are to be bytes."""
    packed, doubled = layout is Layout.ROWS, layout is Layout.PAIRED_BYTES
    if doubled and noise.bound > _LARGEST_DOUBLED:
        raise ValueError(f"twice {noise.bound} does not fit a signed byte")
    tables = walks = None
    if isinstance(noise, Gaussian) and profile.follows_paper and not ring.is_wide:
        tables = tables_of(noise, techniques)
    elif isinstance(noise, Gaussian):
        pages = pages_of(noise) if profile.spends_flash else None
        walks = FixedWalks(blocks_for(noise, ring.n), pages or levels_of(noise))
    return SamplerPlan(
        ring,
        noise,
        tables,
        walks,
        binomial.plan_of(noise.k, with_table=not profile.saves_memory and not packed)
        if isinstance(noise, Binomial)
        else None,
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
    profile: Profile,
    layout: Layout,
    techniques: Techniques,
    *,
    borrows: bool = False,
) -> Part:
    plan = plan_of(ring, noise, profile, layout, techniques, borrows=borrows)
    if not profile.has_assembly:
        template = "fixed_time" if plan.walks else "binomial"
        source = Source("_portable_sampler.c", f"kernels/sampler/{template}.c.j2", plan)
        return Part((source,), contracts=plan.contracts)
    if plan.walks:
        template, below = "fixed_time", _FIXED_TIME_FRAME
    elif plan.tables:
        template, below = "gaussian", _WALK_BYTES
    else:
        template, below = "binomial", RETURN_ADDRESS
    source = Source("_noise_sampler.S", f"kernels/sampler/{template}.S.j2", plan)
    return Part((source,), RETURN_ADDRESS + len(plan.registers.saves) + below, plan.contracts)
