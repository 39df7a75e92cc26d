"""The steps of the scheme for a wide modulus, on top of the arithmetic of kernels/wide.py."""

from dataclasses import dataclass

from codegen.chips.abi import RETURN_ADDRESS
from codegen.kernels import wide
from codegen.kernels.arithmetic import all_in
from codegen.kernels.contract import Ring
from codegen.kernels.parts import Part, Source
from codegen.profiles import Profile
from rlwe_ref import Params
from rlwe_ref.ntt import Transform, transform_of
from rlwe_ref.scheme import global_polynomial

_KEPT_AROUND_A_BLOCK = 6  # r20 to r25
_SAVED_BY_DECODE = 4


@dataclass(frozen=True)
class StepsPlan:
    transform: Transform
    packed_keypair_a: bytes  # the global polynomial, negated
    wraps_blocks: bool  # whether AES is the compact one, which has no entry for the samplers

    registers = wide.REGISTERS

    @property
    def ring(self) -> Ring:
        return Ring(self.transform.n, self.transform.q)


def wrapper_bytes(profile: Profile) -> int:
    """What a sampler's call of AES takes of the stack, beyond that of a narrow modulus."""
    return RETURN_ADDRESS + _KEPT_AROUND_A_BLOCK if profile.saves_memory else 0


def part(params: Params, profile: Profile) -> Part:
    transform = transform_of(params)
    arithmetic = wide.part(transform, profile)
    plan = StepsPlan(transform, (-global_polynomial(params)).pack(), profile.saves_memory)
    sources = (
        *arithmetic.sources,
        Source("_steps.S", "schemes/ringlwe/wide_steps.S.j2", plan),
        Source("_groups.c", "kernels/fast/groups.c.j2", plan),
    )
    return Part(sources, arithmetic.stack_bytes + _SAVED_BY_DECODE, all_in(plan.ring.canonical))
