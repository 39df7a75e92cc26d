"""What every engine may know of a scheme: its name, its C functions and its files."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from codegen.interface import Interface
from codegen.kernels.parts import Source, Techniques
from codegen.profiles import Profile
from rlwe_ref import Params, RingParams
from rlwe_ref.mldsa import DsaParams
from rlwe_ref.mlkem import KemParams

ParameterSet = Params | KemParams | DsaParams | RingParams
ALL_TECHNIQUES = Techniques()


@dataclass(frozen=True)
class Trait:
    """Describes something that a key and a generated folder must have in common."""

    name: str  # part of a macro's name
    noun: str
    text: str  # safe inside a C string. Stored headers hold its hash, so it is never reworded

    @property
    def number(self) -> str:
        return f"0x{hashlib.sha256(self.text.encode()).hexdigest()[:8]}UL"


class Build(Protocol):
    """Describes one way to compile a folder."""

    @property
    def stack_bounds(self) -> Mapping[str, int]:
        """The value of each macro that a function of the interface names as its `stack`."""

    @property
    def type_bytes(self) -> Mapping[str, int]:
        """The sizes on AVR of those of the header's types that count in the fit table."""


class Design(Protocol):
    """Describes a scheme in one profile: the files of its folder, each with its plan."""

    @property
    def scheme(self) -> "Scheme": ...

    @property
    def profile(self) -> Profile: ...

    @property
    def sources(self) -> tuple[Source, ...]: ...

    @property
    def warnings(self) -> tuple[str, ...]:
        """The warnings for a profile that is not what its name promises."""

    @property
    def has_far_tables(self) -> bool:
        """Whether its assembly can read tables that are linked above the first 64 KiB of flash."""

    @property
    def assembly(self) -> Build | None: ...

    @property
    def portable(self) -> Build:
        """The C that any target without the assembly runs."""


class Scheme(Protocol):
    """Stands for one parameter set of one scheme. Equal sets give equal schemes."""

    @property
    def params(self) -> ParameterSet: ...

    @property
    def preset(self) -> str | None:
        """The name of the preset that it is, or is a variation of."""

    @property
    def arguments(self) -> str:
        """The SET of a command line, safe both in a shell and inside a C comment."""

    @property
    def summary(self) -> str:
        """The set's parameters in a line, for the banner of each file."""

    @property
    def default_prefix(self) -> str: ...

    @property
    def profiles(self) -> tuple[str, ...]: ...

    @property
    def interface(self) -> Interface: ...

    @property
    def most_cycles(self) -> int:
        """A call that takes longer than this, in any profile and on any core, hangs."""

    def design(self, profile: str, techniques: Techniques = ALL_TECHNIQUES) -> Design:
        """Raises GeneratorError for a profile that the scheme lacks."""

    def __hash__(self) -> int: ...

    @property
    def traits(self) -> tuple[Trait, ...]:
        """What the set's header and a key's both state, so that a mismatch stops a build."""

    def to_json(self) -> dict[str, Any]:
        """Returns the parameters, as manifests and `params --json` hold them."""
