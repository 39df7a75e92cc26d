"""The SHAKE calls against hashlib, from any state that a caller can reach."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import partial
from itertools import cycle, islice, product

from codegen.interface import Result
from codegen.schemes.shake.interface import DESCRIPTION_BYTES
from codegen.sim import Library
from codegen.sim.binding import NULL
from codegen.verify.cases import Case, Outcome
from codegen.verify.effort import Effort
from codegen.verify.refusals import USUAL, Call
from codegen.verify.session import Check, CheckFailed, Session

_HEAD = 4  # bytes of a description, before those that the input repeats
_SHOWN = DESCRIPTION_BYTES - 2  # bytes of output in what is observed
_SHAKES = (hashlib.shake_128, hashlib.shake_256)
_LONG = 260  # its high byte counts


class Phase(IntEnum):
    ENDED = 0
    ABSORBING = 1
    SQUEEZING = 2


@dataclass(frozen=True)
class State:
    phase: Phase
    is_256: bool = False
    absorbed: bytes = b""
    squeezed: int = 0

    @classmethod
    def described(cls, values: Sequence[int]) -> "State":
        """Reads a description as templates/sim/shake.c.j2 does."""
        phase, is_256, absorbed, squeezed = values[:_HEAD]
        message = bytes(islice(cycle(values[_HEAD:]), absorbed))
        reached = Phase(min(phase, Phase.SQUEEZING))
        return cls(reached, bool(is_256), message, squeezed * (reached is Phase.SQUEEZING))

    def output(self, length: int) -> bytes:
        if self.phase is Phase.ENDED:
            return bytes(length)
        return _SHAKES[self.is_256](self.absorbed).digest(self.squeezed + length)[self.squeezed :]

    @property
    def observed(self) -> bytes:
        flags = self.phase is Phase.ENDED, self.phase is Phase.ABSORBING
        return bytes(flags) + self.output(_SHOWN)


class ShakeVerification:
    must_fit: tuple[str, ...] = ()

    def expected(self, case: Case) -> Outcome:
        if case.function.endswith("_start"):
            return Outcome.of(s=State(Phase.ABSORBING, "256" in case.function).observed)
        state = State.described(case.inputs["s"])
        if case.function == "shake_absorb":
            if state.phase is not Phase.ABSORBING:
                return Outcome.of(Result.ERR_USAGE, s=state.observed)
            longer = replace(state, absorbed=state.absorbed + case.data("bytes"))
            return Outcome.of(s=longer.observed)
        if case.function == "shake_squeeze":
            length = case.number("len")
            phase = Phase.ENDED if state.phase is Phase.ENDED else Phase.SQUEEZING
            after = replace(state, phase=phase, squeezed=state.squeezed + length)
            return Outcome.of(out=state.output(length), s=after.observed)
        return Outcome.of(s=State(Phase.ENDED).observed)

    def twin(self, case: Case, library: Library) -> Case:
        kept = {"s": _HEAD, "bytes": 0}
        given = ((name, values) for name, values in case.inputs.items() if name in kept)
        return case.having({n: v[: kept[n]] + (0,) * (len(v) - kept[n]) for n, v in given})

    def checks(self, effort: Effort) -> Mapping[str, Check]:
        return {"SHAKE": self._calls}

    def examples(self, session: Session, function: str, count: int) -> Iterator[Case]:
        for _ in range(count):
            is_256, absorbed = session.random.randrange(2), session.random.randrange(1, 100)
            yield _call(session, function, (Phase.ABSORBING, is_256, absorbed, 0), 5)

    def rare_paths(self, session: Session) -> Iterator[Case]:
        """Both calls run over the end of a block."""
        rate = _SHAKES[True]().block_size
        yield _call(session, "shake_absorb", (Phase.ABSORBING, 1, rate - 9, 0), 20)
        yield _call(session, "shake_squeeze", (Phase.SQUEEZING, 1, 3, rate - 9), 20)
        yield _call(session, "shake_squeeze", (Phase.ENDED, 0, 3, 0), 3)

    def refused(self, session: Session) -> Iterator[Case]:
        for phase in (Phase.SQUEEZING, Phase.ENDED):
            yield _call(session, "shake_absorb", (phase, 0, 7, 0), 3)

    def _calls(self, session: Session) -> str:
        names = ("shake128_start", "shake256_start", "shake_end")
        cases = [case for name in names for case in self.examples(session, name, 1)]
        for name, phase in (("shake_absorb", Phase.ABSORBING), ("shake_squeeze", Phase.SQUEEZING)):
            cases.append(_call(session, name, (phase, 0, 1, 1), _LONG))
        cases.append(_call(session, "shake_squeeze", (Phase.ENDED, 0, 3, 0), _LONG))
        edges = list(_at_the_edges(session))
        cases += session.random.sample(edges, min(len(edges), session.effort.count(3, 24)))
        count = session.against_model(cases, self.rare_paths(session), self.refused(session))
        nothing = _call(session, "shake_absorb", (Phase.ABSORBING, 0, 3, 0), 0)
        count += session.attempt([partial(_takes_null_for_no_bytes, nothing)])
        return f"{count} calls equal hashlib's, at the ends of blocks and in the wrong order too"


def _takes_null_for_no_bytes(case: Case, library: Library) -> None:
    call = Call(library, case)
    if result := call.run({call.passed["bytes"]: NULL}, USUAL).result:
        raise CheckFailed(f"given NULL for no bytes, {call.symbol} returns {result}")


def _at_the_edges(session: Session) -> Iterator[Case]:
    for is_256, short, length in product((0, 1), (1, 0), (0, 1, 2)):
        place = _SHAKES[is_256]().block_size - short
        for name in ("shake_absorb", "shake_squeeze"):
            yield _call(session, name, (Phase.ABSORBING, is_256, place, 0), length)
        yield _call(session, "shake_squeeze", (Phase.SQUEEZING, is_256, 0, place), length)


def _call(session: Session, function: str, head: tuple[int, ...], length: int) -> Case:
    if function.endswith("_start"):
        return session.case(function)
    case = session.case(
        function, s=bytes(head) + session.random.randbytes(DESCRIPTION_BYTES - _HEAD)
    )
    if function == "shake_absorb":
        return case.having({"bytes": session.random.randbytes(length)})
    return case.having({"len": length}) if function == "shake_squeeze" else case
