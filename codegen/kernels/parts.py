"""What a profile is put together from."""

from collections.abc import Iterable, Mapping
from dataclasses import Field, dataclass, field
from typing import Any, ClassVar, Protocol, TypeVar

from codegen.kernels.contract import Contract


class Plan(Protocol):
    """Every decision behind one file, as a dataclass."""

    __dataclass_fields__: ClassVar[dict[str, Field[Any]]]


Kind = TypeVar("Kind", bound=Plan)


@dataclass(frozen=True)
class Source:
    """One generated file, named by the prefix and `suffix`. Its template sees `plan`."""

    suffix: str
    template: str
    plan: Plan | None = None


def plan_among(sources: Iterable[Source], kind: type[Kind]) -> Kind | None:
    """The first plan of this kind, if the files have one."""
    return next((source.plan for source in sources if isinstance(source.plan, kind)), None)


@dataclass(frozen=True)
class Part:
    """Some files, and what their deepest call takes of the stack on AVR, without other parts.

    Assembly counts all of it, with the return address. C counts only the arrays that grow with
    the parameters, since its frames are measured (see stack.py).
    """

    sources: tuple[Source, ...]
    stack_bytes: int = 0
    contracts: Mapping[str, Contract] = field(default_factory=dict)  # by function


@dataclass(frozen=True)
class Techniques:
    """Liu et al.'s techniques, which the benchmark switches off to see what each one buys."""

    byte_scanning: bool = True
    zero_skipping: bool = True
    lookup_tables: int = 2
    incomplete_reduction: bool = True
