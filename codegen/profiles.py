"""The names of the profiles. A profile changes what a scheme costs, and never its bytes."""

from codegen.errors import GeneratorError
from rlwe_ref.errors import quoted

PROFILES = ("fast", "hs", "me", "portable")
DEFAULT_PROFILE = "fast"
WITHOUT_HS = tuple(name for name in PROFILES if name != "hs")  # it is Liu et al.'s own


def check_profile(profile: str, choices: tuple[str, ...] = PROFILES, of: str = "this set") -> None:
    if profile not in choices:
        cause = f"is not for {of}" if profile in PROFILES else "does not exist"
        raise GeneratorError(f"the profile {quoted(profile)} {cause}; use {', '.join(choices)}")
