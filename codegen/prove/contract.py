"""This is what `prove` asks of a scheme. It follows the calls of the scheme's `Verification`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from codegen.emit.scheme import Design
from codegen.prove.arithmetic.bench import Claim
from codegen.prove.findings import ProofPart
from codegen.verify.contract import Verification
from codegen.verify.subject import Subject


@dataclass(frozen=True)
class Disclosure:
    """Describes a value that is computed from a secret, and that the scheme lets be known."""

    meaning: str
    most_bits: int | None = None  # in one call
    profiles: tuple[str, ...] | None = None  # if only these may disclose it

    def is_allowed_in(self, profile: str) -> bool:
        return self.profiles is None or profile in self.profiles


class Reach(NamedTuple):
    """Lists what one kind of proof claims of a build, and says in words what that leaves out."""

    claims: Sequence[Claim]  # each is proven alone, perhaps in a process of its own
    not_covered: Sequence[str]
    assumptions: Sequence[str] = ()


class Proofs(Protocol):
    @property
    def disclosures(self) -> Mapping[str, Disclosure]:
        """What a mark may declassify, by the mark's name."""

    @property
    def published(self) -> Mapping[str, str]:
        """A description, by name, of each output whose public bytes may come from a secret."""

    @property
    def secret_tables(self) -> tuple[str, ...]:
        """The tables that a secret may index: symbols in flash without the prefix, or marks."""

    @property
    def linked_tables(self) -> tuple[str, ...]:
        """More such tables, whose entries say where to read next, so that no mask bounds a read."""

    def reaches(self, design: Design, runs_assembly: bool) -> Mapping[ProofPart, Reach]:
        """Lists the claims of each part that the scheme has besides secrets and stack."""


@dataclass(frozen=True)
class Provable(Subject):
    """Joins a built folder with what its scheme says of it."""

    model: Verification = field(kw_only=True)
    proofs: Proofs = field(kw_only=True)
