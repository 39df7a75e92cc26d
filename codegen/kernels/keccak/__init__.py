"""Keccak-f[1600], its sponge, and the samplers that read from a sponge.

templates/kernels/keccak/declarations.h.j2 has their C interface, which is the same in every
profile. A folder with assembly takes the parts of `portable` as well, as its fallback.
"""

from codegen.chips.abi import CALL_SAVED, RETURN_ADDRESS
from codegen.chips.devices import Device
from codegen.kernels.keccak.layout import Layout
from codegen.kernels.keccak.portable import portable_plan
from codegen.kernels.keccak.samplers import SamplerPlan
from codegen.kernels.keccak.sponge import SpongePlan, sponge_plan
from codegen.kernels.keccak.standard import LANE_BYTES, STATE_BYTES
from codegen.kernels.parts import Part, Source
from codegen.profiles import Profile

_TEMPLATES = "kernels/keccak"
_PORTABLE_FIELDS = 3
_SPONGE_SAVES = 5
_SAMPLE_NTT_SAVES = 10  # on interleaved lanes
_KEPT_POINTER = 2


def part(profile: Profile) -> Part:
    """Returns the permutation and the sponge."""
    if not profile.has_assembly:
        source = Source("_portable_keccak.c", f"{_TEMPLATES}/portable.c.j2", portable_plan())
        return Part((source,))
    plan = sponge_plan(profile)
    style = "interleaved" if plan.is_interleaved else "compact"
    sources = (
        Source("_keccak.S", f"{_TEMPLATES}/{style}.S.j2", plan),
        Source("_sponge.S", f"{_TEMPLATES}/sponge.S.j2", plan),
    )
    # On interleaved lanes, a lane is reached by way of the window.
    return Part(sources, _stack_bytes(plan, _SPONGE_SAVES + RETURN_ADDRESS * plan.is_interleaved))


def sampler_part(profile: Profile, q: int, noise_eta: int, error_eta: int, small_bits: int) -> Part:
    """Returns the samplers, whose stack includes the sponge's."""
    noises = noise_eta, error_eta, small_bits
    if not profile.has_assembly:
        template, plan = f"{_TEMPLATES}/portable_samplers.c.j2", SamplerPlan(q, *noises, None)
        source = Source("_portable_samplers.c", template, plan)
        return Part((source,))
    sponge = sponge_plan(profile)
    source = Source("_samplers.S", f"{_TEMPLATES}/samplers.S.j2", SamplerPlan(q, *noises, sponge))
    saves = _SAMPLE_NTT_SAVES if sponge.is_interleaved else _SPONGE_SAVES
    return Part((source,), max(_stack_bytes(sponge, saves), part(profile).stack_bytes))


def layout(profile: Profile) -> Layout:
    """Returns the layout of the C type `keccak`, in a profile with assembly."""
    return sponge_plan(profile).layout


def state_bytes(profile: Profile) -> int:
    """Returns the size of the C type `keccak` on AVR."""
    return layout(profile).size if profile.has_assembly else STATE_BYTES + _PORTABLE_FIELDS


def sponge_bytes(profile: Profile, device: Device) -> int:
    """Returns the size of that type on any device. Off AVR it is padded to whole lanes."""
    return state_bytes(profile) if device.runs_avr_code else STATE_BYTES + LANE_BYTES


def _stack_bytes(plan: SpongePlan, saves: int) -> int:
    """Counts a C call, one to read an interleaved lane, one for a block, and the permutation."""
    calls = RETURN_ADDRESS * (3 + plan.is_interleaved)
    return calls + saves + _KEPT_POINTER + len(CALL_SAVED) + plan.permutation.stack_bytes
