"""A profile changes what a scheme costs, and never its bytes."""

from enum import Enum

from codegen.errors import GeneratorError
from rlwe_ref.errors import quoted


class Profile(str, Enum):
    """A plan asks its profile what matters to it. To users and in JSON a profile is its name."""

    FAST = "fast"
    HS = "hs"
    ME = "me"
    PORTABLE = "portable"

    __str__, __repr__ = str.__str__, str.__repr__

    @property
    def has_assembly(self) -> bool:
        return self is not Profile.PORTABLE

    @property
    def spends_flash(self) -> bool:
        """Whether cycles come first, so that loops are unrolled and tables may be large."""
        return self is Profile.FAST

    @property
    def saves_memory(self) -> bool:
        """Whether it packs what it holds, and computes again what it could have kept."""
        return self is Profile.ME

    @property
    def follows_paper(self) -> bool:
        """Whether Ring-LWE takes the kernels of Liu et al."""
        return self in (Profile.HS, Profile.ME)


PROFILES = tuple(profile.value for profile in Profile)
DEFAULT_PROFILE = Profile.FAST.value
WITHOUT_HS = tuple(name for name in PROFILES if name != Profile.HS)  # it is Liu et al.'s own


def check_profile(name: str, choices: tuple[str, ...] = PROFILES, of: str = "this set") -> Profile:
    """Returns the profile of this name, which must be among the choices."""
    if name not in choices:
        cause = f"is not for {of}" if name in PROFILES else "does not exist"
        raise GeneratorError(f"the profile {quoted(name)} {cause}; use {', '.join(choices)}")
    return Profile(name)
