"""The sponge in assembly, around either permutation."""

from dataclasses import dataclass
from functools import cache

from codegen.kernels.fast.steps import MAX_DISPLACEMENT
from codegen.kernels.keccak.candidates import MOST_CANDIDATES
from codegen.kernels.keccak.compact import CompactPlan, compact_plan
from codegen.kernels.keccak.interleaved import InterleavedPlan, interleaved_plan
from codegen.kernels.keccak.layout import Field, Layout, interleaved_places, standard_places
from codegen.kernels.keccak.standard import LANE_BYTES, LANES
from codegen.profiles import Profile

_LEFT = Field("LEFT", "bytes of the window that are not used yet")
_HELD = Field("HELD", "what a sampler is in the middle of")
_COMPACT_FIELDS = (Field("RATE", "bytes in a block"), _LEFT, _HELD)
_INTERLEAVED_FIELDS = (
    Field("RATE", "lanes in a block"),
    Field("USED", "lanes of this block that have been added to or read"),
    _LEFT,
    _HELD,
    Field("PHASE", "for sample_uniform"),
    Field("TAKEN", "likewise"),
    Field("WINDOW", "long enough for sample_uniform too", max(LANE_BYTES, 2 * MOST_CANDIDATES)),
)
_COMPLEMENT_BIT = 7
_FAST_WIPE_STEP = 16


@dataclass(frozen=True)
class Exchange:
    """Byte `upper` swaps its bits in `mask` with lower ones of the byte `distance` before it."""

    upper: int
    distance: int
    mask: int


@dataclass(frozen=True)
class CompactSponge:
    permutation: CompactPlan
    layout: Layout
    is_interleaved = False
    wipe_step = 1


@dataclass(frozen=True)
class InterleavedSponge:
    permutation: InterleavedPlan
    layout: Layout
    lanes: bytes  # the offset of each lane's first byte, and whether it is complemented
    exchanges: tuple[Exchange, ...]  # which transpose 8 by 8 bits
    is_interleaved = True
    wipe_step = _FAST_WIPE_STEP
    complement_bit = _COMPLEMENT_BIT
    slices_in_reach = MAX_DISPLACEMENT // LANES + 1


SpongePlan = CompactSponge | InterleavedSponge


@cache
def sponge_plan(profile: Profile) -> SpongePlan:
    if not profile.spends_flash:
        return CompactSponge(compact_plan(), Layout(_COMPACT_FIELDS, standard_places()))
    plan = interleaved_plan()
    complemented = plan.chi.complemented
    layout = Layout(_INTERLEAVED_FIELDS, interleaved_places(plan.positions, complemented))
    lanes = bytes(
        layout.state_offset + position | (lane in complemented) << _COMPLEMENT_BIT
        for lane, position in enumerate(plan.positions)
    )
    exchanges = tuple(
        Exchange(upper, distance, sum(1 << bit for bit in range(8) if bit & distance))
        for distance in (4, 2, 1)
        for upper in range(LANE_BYTES)
        if upper & distance
    )
    return InterleavedSponge(plan, layout, lanes, exchanges)
