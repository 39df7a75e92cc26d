"""The link's part in `verify`. Each frame, wait and write of a call must be the model's."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache, partial

from codegen.interface import Result
from codegen.schemes.mlkem.link import stories
from codegen.schemes.mlkem.link.interface import CONNECT
from codegen.schemes.mlkem.link.model import outcome_of
from codegen.schemes.mlkem.link.script import head_of
from codegen.schemes.mlkem.link.stage import Story, staged
from codegen.sim import InOut, Library
from codegen.sim.binding import NULL
from codegen.verify.cases import Case, Outcome
from codegen.verify.effort import Effort
from codegen.verify.refusals import Call
from codegen.verify.session import Check, Session
from rlwe_ref.mlkem import KemParams

_SECRETS = 1 << 15


@dataclass(frozen=True)
class LinkVerification:
    params: KemParams

    must_fit = ()

    def expected(self, case: Case) -> Outcome:
        return outcome_of(self.params, case)

    def twin(self, case: Case, library: Library) -> Case:
        """Other secrets need other answers, so the story is staged again. A shrunk one has none."""
        head = head_of(case.data("io"))
        if _inputs(self.params, head.story, head.secrets).inputs != case.inputs:
            return case
        return replace(
            case, inputs=_inputs(self.params, head.story, head.secrets + _SECRETS).inputs
        )

    def checks(self, effort: Effort) -> Mapping[str, Check]:
        return {"link": self._calls}

    def examples(self, session: Session, function: str, count: int) -> Iterator[Case]:
        story = stories.CONNECTING if function == CONNECT else stories.SENDING
        return self._cases(session, [story] * count)

    def rare_paths(self, session: Session) -> Iterator[Case]:
        return self._cases(session, stories.RARE)

    def refused(self, session: Session) -> Iterator[Case]:
        return self._cases(session, stories.REFUSED)

    def _calls(self, session: Session) -> str:
        is_quick = session.effort is Effort.QUICK
        chosen = [stories.CONNECTING, stories.SENDING, *stories.RARE, *stories.REFUSED]
        chosen += stories.BRIEF + stories.HANDSHAKES[: 1 if is_quick else None]
        cases = list(self._cases(session, chosen))
        if not is_quick and session.library.target.can_have_all_ram:
            cases += [replace(c, all_ram=True) for c in self._cases(session, stories.LONGEST)]
        count = session.against_model(cases)
        count += session.attempt([partial(_refuses_mistakes, cases[1])])
        return (
            f"{count} calls act as the model, with lost, damaged and forged frames and torn writes"
        )

    def _cases(self, session: Session, chosen: Iterable[Story]) -> Iterator[Case]:
        for story in chosen:
            case = _inputs(
                self.params, stories.STORIES.index(story), session.random.randrange(_SECRETS)
            )
            yield session.case(case.function).having(case.inputs)


def _refuses_mistakes(sending: Case, library: Library) -> None:
    call = Call(library, sending)
    both = call.passed["reading"], call.passed["command"]
    swaps = dict.fromkeys(both, InOut(sending.data("reading")))
    call.refuses("one buffer for the reading and the command", Result.ERR_USAGE, swaps)
    call.refuses("NULL for a frame of a good size", Result.ERR_USAGE, {call.passed["frame"]: NULL})


@lru_cache
def _inputs(params: KemParams, story: int, secrets: int) -> Case:
    return staged(params, stories.STORIES[story], story, secrets)
