"""What `prove` asks of a scheme. The calls that it follows are those of its `Verification`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from codegen.emit.scheme import Design
from codegen.prove.arithmetic.bench import Claim
from codegen.verify.contract import Verification
from codegen.verify.subject import Subject


@dataclass(frozen=True)
class Disclosure:
    """Something computed from a secret that the scheme lets be known."""

    meaning: str
    most_bits: int | None = None  # in one call
    profiles: tuple[str, ...] | None = None  # if only these may disclose it

    def is_allowed_in(self, profile: str) -> bool:
        return self.profiles is None or profile in self.profiles


class Reach(NamedTuple):
    """What the arithmetic proof covers of a build, and in words what it does not."""

    claims: Sequence[Claim]
    not_covered: Sequence[str]


class Proofs(Protocol):
    @property
    def disclosures(self) -> Mapping[str, Disclosure]:
        """What a mark may declassify, by its name."""

    @property
    def published(self) -> Mapping[str, str]:
        """What each output is, by name, whose public bytes may be computed from a secret."""

    @property
    def secret_tables(self) -> tuple[str, ...]:
        """The tables that a secret may index: symbols in flash without the prefix, or marks."""

    @property
    def linked_tables(self) -> tuple[str, ...]:
        """Further such symbols, whose entries say where to read next, so that no mask bounds it."""

    def arithmetic(self, design: Design, runs_assembly: bool) -> Reach: ...


@dataclass(frozen=True)
class Provable(Subject):
    """A built folder, with what its scheme says of it."""

    model: Verification = field(kw_only=True)
    proofs: Proofs = field(kw_only=True)
