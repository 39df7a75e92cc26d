"""The file that the SHAKE calls add to a folder, and what they need of the stack."""

from dataclasses import dataclass

from codegen.kernels import keccak
from codegen.kernels.parts import Source
from codegen.kernels.stack import Counted
from codegen.profiles import Profile
from codegen.schemes.shake.interface import SHAKE


@dataclass(frozen=True)
class ShakePlan:
    position_bytes: int  # at the start of the assembly's sponge: its fields, but for the window


def source(profile: Profile) -> Source:
    """The same C serves both builds. The folder also needs `keccak.part` for each of them."""
    fields = keccak.layout(profile).fields if profile.has_assembly else ()
    plan = ShakePlan(sum(field.size == 1 for field in fields))
    return Source("_shake.c", "schemes/shake/shake.c.j2", plan)


def counted(profile: Profile) -> dict[str, Counted]:
    """Returns what each call takes in the build of this profile."""
    code = "shake" if profile.has_assembly else "shake portable"
    each = Counted(0, keccak.part(profile).stack_bytes, code)
    return {function.name: each for function in SHAKE.functions}
