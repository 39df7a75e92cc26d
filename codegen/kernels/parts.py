"""What a profile is put together from."""

from collections.abc import Iterable, Mapping
from dataclasses import Field, dataclass, field
from typing import Any, ClassVar, Protocol, TypeVar

from codegen.kernels.contract import Contract


class Plan(Protocol):
    """Holds every decision behind one file, as a dataclass."""

    __dataclass_fields__: ClassVar[dict[str, Field[Any]]]


Kind = TypeVar("Kind", bound=Plan)


@dataclass(frozen=True)
class Source:
    """Describes one generated file, named by the prefix and `suffix`. Its template sees `plan`."""

    suffix: str
    template: str
    plan: Plan | None = None
    infix: str = ""  # extends the prefix of the file and its symbols, for a template used twice


def plan_among(sources: Iterable[Source], kind: type[Kind]) -> Kind | None:
    """Returns the first plan of this kind, if the files have one."""
    return next((source.plan for source in sources if isinstance(source.plan, kind)), None)


@dataclass(frozen=True)
class Part:
    """Holds some files, and the AVR stack that their deepest call takes without other parts.

    Assembly counts all of it, with the return address. C counts only the arrays that grow with
    the parameters, since its frames are measured (see stack.py).
    """

    sources: tuple[Source, ...]
    stack_bytes: int = 0
    contracts: Mapping[str, Contract] = field(default_factory=dict)  # by function


@dataclass(frozen=True)
class Techniques:
    """Lists Liu et al.'s techniques, which the benchmark switches off to see what each buys."""

    byte_scanning: bool = True
    zero_skipping: bool = True
    lookup_tables: int = 2
    incomplete_reduction: bool = True
