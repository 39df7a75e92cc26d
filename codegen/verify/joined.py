"""The verification of a scheme whose table of functions is a sum of several."""

from collections.abc import Iterable, Iterator, Mapping

from codegen.interface import Interface
from codegen.sim import Library
from codegen.verify.cases import Case, Outcome
from codegen.verify.contract import Verification
from codegen.verify.effort import Effort
from codegen.verify.session import Check, Session


class Joined:
    """It hands each call to the part whose table has that function."""

    def __init__(self, *parts: tuple[Interface, Verification]) -> None:
        self._parts = [part for _, part in parts]
        self._owners = {f.name: part for table, part in parts for f in table.functions}

    @property
    def must_fit(self) -> tuple[str, ...]:
        return tuple(name for part in self._parts for name in part.must_fit)

    def expected(self, case: Case) -> Outcome:
        return self._owners[case.function].expected(case)

    def twin(self, case: Case, library: Library) -> Case:
        return self._owners[case.function].twin(case, library)

    def checks(self, effort: Effort) -> Mapping[str, Check]:
        return {name: check for part in self._parts for name, check in part.checks(effort).items()}

    def examples(self, session: Session, function: str, count: int) -> Iterable[Case]:
        return self._owners[function].examples(session, function, count)

    def rare_paths(self, session: Session) -> Iterator[Case]:
        for part in self._parts:
            yield from part.rare_paths(session)

    def refused(self, session: Session) -> Iterator[Case]:
        for part in self._parts:
            yield from part.refused(session)
