"""The same kernels in C, on the modular arithmetic and the transform of the portable profile."""

from dataclasses import dataclass, replace

from codegen.kernels.module.sizes import Sizes
from codegen.kernels.parts import Part, Source
from codegen.kernels.portable import RADIX, PortablePlan, plan_of

_FRAMES = 110  # three nested calls at -O0


@dataclass(frozen=True)
class PortableModulePlan:
    sizes: Sizes
    modular: PortablePlan
    offset: int  # a multiple of q that takes an unreduced value into an unsigned word


def part(sizes: Sizes) -> Part:
    q, transform = sizes.q, sizes.transform
    inverse_scale = RADIX**2 * pow(transform.blocks, -1, q) % q
    modular = replace(plan_of(transform), inverse_scale=inverse_scale)
    plan = PortableModulePlan(sizes, modular, offset=RADIX // 2 // q * q)
    return Part((Source("_portable.c", "kernels/module/portable.c.j2", plan),), _FRAMES)
