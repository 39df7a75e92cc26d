"""How `verify` checks a ring's kernels, in its own folder or in one of Ring-LWE."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import islice

from codegen.emit.scheme import Scheme
from codegen.schemes.ring.model import outcome_of, to_signed
from codegen.schemes.ring.verification.inputs import Inputs, aimed_count
from codegen.sim import Library
from codegen.verify.cases import Case, Outcome, without_secrets
from codegen.verify.effort import Effort
from codegen.verify.session import Check, Session
from rlwe_ref import Ring

_REFUSING = ("poly_unpack", "poly_mul_small", "pointwise_invert")


@dataclass(frozen=True)
class KernelVerification:
    scheme: Scheme
    ring: Ring
    small: int | None = None

    @property
    def must_fit(self) -> tuple[str, ...]:
        return ("poly_set",)

    def expected(self, case: Case) -> Outcome:
        given = dict(case.inputs)
        if shared := case.same(self.scheme):  # the first input among them fills the memory
            given |= dict.fromkeys(shared, given[shared[1]])
        return outcome_of(self.ring, self.small, case.function, given)

    def twin(self, case: Case, library: Library) -> Case:
        """The result tells whether the input is valid, so the twin keeps each bad value."""
        twin, q, small = without_secrets(self.scheme, case), self.ring.q, self.small or 0
        match case.function:
            case "poly_unpack":
                return twin.having({"in": [v * (v >= q) for v in case.inputs["in"]]})
            case "poly_mul_small":
                s = to_signed(case.inputs["s"], 1)
                return twin.having({"s": [v % 256 * (abs(v) > small) for v in s]})
            case "pointwise_invert":
                return twin.having({"a": [min(v, 1) for v in case.inputs["a"]]})
        return twin

    def checks(self, effort: Effort) -> Mapping[str, Check]:
        checks: dict[str, Check] = {
            "poly_set, poly_get": self._accessors,
            "poly_load, _store": partial(self._elementwise, ("poly_load", "poly_store"), 16),
            "poly_add, poly_sub": partial(self._elementwise, ("poly_add", "poly_sub"), 48),
            "poly_scale": partial(self._elementwise, ("poly_scale",), 16),
            "poly_pack, _unpack": self._packing,
        }
        if self.ring.has_transform:
            checks |= {name: partial(self._transform, name) for name in ("ntt", "intt")}
            checks["worst ranges"] = self._worst_ranges
        products = {"pointwise": 48, "pointwise_add": 48, "pointwise_P": 12, "pointwise_invert": 4}
        for name, count in (products | {"poly_mul": 12, "poly_mul_small": 12}).items():
            if self._has(name):
                checks[name] = partial(self._elementwise, (name,), count)
        return checks

    def examples(self, session: Session, function: str, count: int) -> Iterator[Case]:
        return self._inputs(session).valid(function, count)

    def rare_paths(self, session: Session) -> Iterator[Case]:
        """A product copies its first factor, unless that is its result already."""
        for into in (0, 2):
            yield self._inputs(session).case("poly_mul", into=(into,))

    def refused(self, session: Session) -> Iterator[Case]:
        for function in filter(self._has, _REFUSING):
            yield from islice(self._inputs(session).invalid(function), 1)

    def _worst_ranges(self, session: Session) -> str:
        count = aimed_count(session)
        cases = (self._inputs(session).aimed(name, count) for name in ("ntt", "intt"))
        return f"{session.against_model(*cases):,} inputs aimed at large sums"

    def _has(self, name: str) -> bool:
        return any(function.name == name for function in self.scheme.interface.functions)

    def _inputs(self, session: Session) -> Inputs:
        return Inputs(session, self.ring, self.small)

    def _accessors(self, session: Session) -> str:
        inputs, count = self._inputs(session), session.effort.count(2, 48)
        cases = inputs.valid("poly_set", count), inputs.valid("poly_get", 2)
        return f"{session.against_model(*cases)} inputs"

    def _transform(self, function: str, session: Session) -> str:
        inputs, count = self._inputs(session), session.effort.count
        cases = inputs.valid(function, count(4, 64)), inputs.extreme_results(function, count(1, 16))
        return f"{session.against_model(*cases)} inputs, random and extreme"

    def _elementwise(self, functions: tuple[str, ...], most: int, session: Session) -> str:
        inputs, count = self._inputs(session), session.effort.count
        cases = [inputs.valid(function, count(4, min(most, 32))) for function in functions]
        cases += [inputs.edges(function, count(1, most)) for function in functions]
        cases += [inputs.invalid(function) for function in functions if function in _REFUSING]
        said = f"{session.against_model(*cases)} inputs, random and extreme"
        said += ", and invalid" * (functions[0] in _REFUSING)
        shares = any(output.may_be for output in self.scheme.interface[functions[0]].outputs)
        return said + ", also with r as an operand" * shares

    def _packing(self, session: Session) -> str:
        inputs, count = self._inputs(session), session.effort.count(2, 12)
        cases = [inputs.valid(function, count) for function in ("poly_pack", "poly_unpack")]
        cases.append(inputs.invalid("poly_unpack"))
        return f"{session.against_model(*cases)} inputs, random, extreme and invalid"
