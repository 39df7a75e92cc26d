"""The scheme's part in `verify`: that of the KEM, and that of the messages."""

from collections.abc import Iterable, Iterator, Mapping

from codegen.schemes.mlkem import MlKem
from codegen.schemes.mlkem.messages.verification import MessagesVerification
from codegen.schemes.mlkem.verification.kem import KemVerification
from codegen.sim import Library
from codegen.verify.cases import Case, Outcome
from codegen.verify.cases import Shape as Shape
from codegen.verify.contract import Verification
from codegen.verify.effort import Effort
from codegen.verify.session import Check, Session


class MlKemVerification:
    def __init__(self, scheme: MlKem) -> None:
        self._kem: Verification = KemVerification(scheme)
        self._messages: Verification = MessagesVerification(scheme.params)
        self._of_messages = {function.name for function in scheme.messages.functions}

    @property
    def must_fit(self) -> tuple[str, ...]:
        return self._kem.must_fit + self._messages.must_fit

    def expected(self, case: Case) -> Outcome:
        return self._part(case.function).expected(case)

    def twin(self, case: Case, library: Library) -> Case:
        return self._part(case.function).twin(case, library)

    def checks(self, effort: Effort) -> Mapping[str, Check]:
        return {**self._kem.checks(effort), **self._messages.checks(effort)}

    def examples(self, session: Session, function: str, count: int) -> Iterable[Case]:
        return self._part(function).examples(session, function, count)

    def rare_paths(self, session: Session) -> Iterator[Case]:
        for part in (self._kem, self._messages):
            yield from part.rare_paths(session)

    def refused(self, session: Session) -> Iterator[Case]:
        for part in (self._kem, self._messages):
            yield from part.refused(session)

    def _part(self, function: str) -> Verification:
        return self._messages if function in self._of_messages else self._kem
