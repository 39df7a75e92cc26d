"""The Gaussian and binomial samplers."""

from dataclasses import dataclass

from codegen.plan.knuth_yao import KnuthYaoTables, tables_of
from codegen.plan.parts import NoiseLayout, Part, Source, Techniques
from rlwe_ref import Gaussian, Params

_PORTABLE_FRAMES = 88  # six nested calls at -O0


@dataclass(frozen=True)
class PortableSampler:
    tables: KnuthYaoTables | None  # None with binomial noise
    exceeds_q: bool  # whether a magnitude can reach q


def part(params: Params, profile: str, layout: NoiseLayout, techniques: Techniques) -> Part:
    noise = params.noise
    if profile != "portable":
        return Part((), 0)
    tables = tables_of(noise, Techniques()) if isinstance(noise, Gaussian) else None
    plan = PortableSampler(tables, noise.bound >= params.q)
    return Part((Source("_portable_sampler.c", "portable/sampler.c.j2", plan),), _PORTABLE_FRAMES)
