"""A proof gives findings, and says what they rest on."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum

Progress = Callable[[str, int, int], None]  # the subject, steps done, and steps in all
Inputs = Mapping[str, Sequence[int]]  # the values of each argument


class ProofPart(Enum):
    SECRETS = "secrets"
    STACK = "stack"
    ARITHMETIC = "arithmetic"
    VERDICTS = "verdicts"


@dataclass(frozen=True)
class Place:
    """Names an instruction of the linked program."""

    address: int
    function: str
    file: str | None  # None in a library that has no debug information
    line: int | None

    def __str__(self) -> str:
        where = f"{self.file}:{self.line}" if self.file else f"0x{self.address:04x}"
        return f"{where} in {self.function}"


@dataclass(frozen=True)
class Finding:
    subject: str  # a function, without the prefix
    is_proven: bool
    detail: str  # what holds, or why it is not proven
    place: Place | None = None
    secrets: tuple[str, ...] = ()  # the arguments that a leak comes from
    failing_input: Inputs | None = None


@dataclass(frozen=True)
class Declassified:
    name: str
    meaning: str
    places: tuple[str, ...]


def unreported(subject: str, done: int, total: int) -> None:
    """This `Progress` shows nothing."""


@dataclass
class Proof:
    """Holds the outcome of a part, or of one of its units, and fills up as that runs."""

    part: ProofPart
    progress: Progress = unreported
    findings: list[Finding] = field(default_factory=list)
    declassified: list[Declassified] = field(default_factory=list)
    assumptions: list[str] = field(default_factory=list)
    not_covered: list[str] = field(default_factory=list)

    def add(self, finding: Finding) -> None:
        self.findings.append(finding)

    def extend(self, other: "Proof") -> None:
        self.findings += other.findings
        self.declassified += other.declassified
        self.assumptions += other.assumptions
        self.not_covered += other.not_covered

    @property
    def failures(self) -> list[Finding]:
        return [finding for finding in self.findings if not finding.is_proven]


class NotCovered(Exception):
    """On this device a claim is beyond the proofs, whatever its code. The text says why."""


class NotProven(Exception):
    """The code breaks a rule, or does something that the proof cannot follow."""

    def __init__(
        self, reason: str, address: int | None = None, failing_input: Inputs | None = None
    ) -> None:
        super().__init__(reason)
        self.address, self.failing_input = address, failing_input
