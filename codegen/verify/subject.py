"""The built code that is under test, together with the model that it has to match."""

from dataclasses import dataclass, field
from typing import Protocol

from codegen.sim import Library
from codegen.verify.cases import Case, Outcome


class Model(Protocol):
    def expected(self, case: Case) -> Outcome:
        """Returns what the model gives. The function has a symbol, and is never an inline one."""

    def twin(self, case: Case, library: Library) -> Case:
        """Returns the call with other secrets, but for what this build may reveal.

        It must take the same path. `cases.without_secrets` is the place to start.
        """


@dataclass(frozen=True)
class Subject(Library):
    model: Model = field(kw_only=True)
