"""How `verify` checks the KEM, whole and streamed."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

from codegen.kernels.module.assembly import module_plan
from codegen.schemes.mlkem import MlKem
from codegen.schemes.mlkem.design import sizes_of
from codegen.schemes.mlkem.verification.hashing import Hashing
from codegen.schemes.mlkem.verification.inputs import CHECKS, DECAPS, ENCAPS, STREAMED, Inputs
from codegen.schemes.mlkem.verification.kernels import Kernels
from codegen.schemes.mlkem.verification.model import outcome_of
from codegen.sim import Library
from codegen.verify.cases import INTO, Case, Outcome, without_secrets
from codegen.verify.effort import Effort
from codegen.verify.outcomes import simulated
from codegen.verify.session import Check, CheckFailed, Session
from rlwe_ref.mlkem.pke import RHO_BYTES

_KEYPAIR = "keypair_derand"


@dataclass(frozen=True)
class KemVerification:
    scheme: MlKem

    @property
    def must_fit(self) -> tuple[str, ...]:
        return ("encaps_stream_derand_P",)

    def expected(self, case: Case) -> Outcome:
        return outcome_of(self.scheme, case)

    def twin(self, case: Case, library: Library) -> Case:
        """Zeroes the secrets. Such a key rejects what the real one accepts, so both are run."""
        twin = without_secrets(self.scheme, case)
        if case.operation == "keypair":  # d decides rho, and with it the time
            return twin.having(
                {"seed": case.data("seed")[:RHO_BYTES] + twin.data("seed")[RHO_BYTES:]}
            )
        return twin

    def checks(self, effort: Effort) -> Mapping[str, Check]:
        params = self.scheme.params
        return {
            "Keccak sponge": lambda session: Hashing(session, params).sponge(),
            "SampleNTT": lambda session: Hashing(session, params).uniform(),
            "noise": lambda session: Hashing(session, params).noise(),
            "compression": lambda session: self._kernels(session).compression(),
            "comparison": lambda session: self._kernels(session).comparison(),
            "worst ranges": lambda session: self._kernels(session).worst_ranges(),
            _KEYPAIR: self._keypair,
            "encaps, _P, _stream": lambda session: self._valid(session, ENCAPS),
            "decaps, _P, _stream": lambda session: self._valid(session, DECAPS),
            "forged ciphertexts": self._forged,
            "extra SHAKE blocks": self._extra_blocks,
            "check_secret_key, _P": self._hash_check,
            "bad keys": self._bad_keys,
            "failing callbacks": self._failing_callbacks,
        }

    def examples(self, session: Session, function: str, count: int) -> Iterable[Case]:
        return [self._inputs(session).honest(function) for _ in range(count)]

    def rare_paths(self, session: Session) -> Iterator[Case]:
        inputs = self._inputs(session)
        yield inputs.honest("decaps", inputs.seed_with_extra_block())
        yield from islice(inputs.nearly_bad_keys("encaps_derand_P"), session.effort.count(1, 2))

    def refused(self, session: Session) -> Iterator[Case]:
        inputs = self._inputs(session)
        yield inputs.secret_for_public("encaps_derand")
        yield next(inputs.wrong_hashes("check_secret_key_P"))
        yield from islice(inputs.bad_keys("decaps"), 2)
        for function in STREAMED:
            yield inputs.cut_short(function)
            yield next(inputs.failing_callbacks(function, everywhere=False))

    def _inputs(self, session: Session) -> Inputs:
        return Inputs(session, self.scheme.params)

    def _kernels(self, session: Session) -> Kernels:
        is_compact = session.library.target.manifest.profile != "fast"
        return Kernels(session, module_plan(sizes_of(self.scheme.params), is_compact=is_compact))

    def _keypair(self, session: Session) -> str:
        cases = list(self.examples(session, _KEYPAIR, session.effort.count(2, 8)))
        count = session.against_model(cases, [cases[0].having({INTO: 1})])
        require_same_dead_stack(session, *cases[:2])
        return f"{count} calls, one of them in place, and two seeds leave the same dead stack"

    def _valid(self, session: Session, functions: tuple[str, ...]) -> str:
        inputs, count = self._inputs(session), session.effort.count
        cases = [c for name in functions for c in self.examples(session, name, count(1, 4))]
        cases += [c for name in functions for c in islice(inputs.extreme(name), count(1, 2))]
        return f"{session.against_model(cases)} inputs, honest and extreme"

    def _forged(self, session: Session) -> str:
        inputs, is_quick = self._inputs(session), session.effort is Effort.QUICK
        functions = DECAPS[1:] if is_quick else DECAPS
        cases = (inputs.forged(name, in_every_row=not is_quick) for name in functions)
        return f"{session.against_model(*cases)} with a bit or two flipped, at both ends too"

    def _extra_blocks(self, session: Session) -> str:
        inputs, functions = self._inputs(session), (_KEYPAIR, "encaps_derand", "decaps_P")
        seeds = [inputs.seed_with_extra_block() for _ in range(session.effort.count(1, 3))]
        count = session.against_model(inputs.honest(f, seed) for seed in seeds for f in functions)
        return f"{count} calls in which an entry of the matrix needs a fourth block"

    def _hash_check(self, session: Session) -> str:
        inputs = self._inputs(session)
        cases = [case for f in CHECKS for case in (inputs.honest(f), *inputs.wrong_hashes(f))]
        return f"{session.against_model(cases)} keys, with the hash right and wrong"

    def _bad_keys(self, session: Session) -> str:
        inputs, params, effort = self._inputs(session), self.scheme.params, session.effort
        functions, length = (*ENCAPS, *DECAPS, *CHECKS), params.k * params.n
        cases = [c for f in functions for c in islice(inputs.bad_keys(f), effort.count(3, 7))]
        cases += map(inputs.secret_for_public, ENCAPS)
        cases += map(inputs.zero_secret_vector, ENCAPS)
        cases += map(inputs.cut_short, STREAMED)
        for function in ENCAPS[: effort.count(1, len(ENCAPS))]:
            cases += inputs.nearly_bad_keys(function)
        cases += inputs.borderline_keys(ENCAPS[1]) if effort is not Effort.QUICK else ()
        tried = length if effort is Effort.EXHAUSTIVE else effort.count(2, 24)
        for index in session.random.sample(range(length), tried):
            cases.append(inputs.out_of_range(session.random.choice(functions), index))
        return f"{session.against_model(cases)} keys: out of range, blank, text, secret, or nearly"

    def _failing_callbacks(self, session: Session) -> str:
        inputs, everywhere = self._inputs(session), session.effort is not Effort.QUICK
        cases = (inputs.failing_callbacks(name, everywhere=everywhere) for name in STREAMED)
        return f"{session.against_model(*cases)} streamed calls, stopped at one piece"


def require_same_dead_stack(session: Session, case: Case, other: Case) -> None:
    """A twin keeps the d of a key's seed, so the check of wiping cannot see what d leaves."""
    pair = (case, case.having(other.inputs))
    first, second = (simulated(session.library, each)[1].dead_stack for each in pair)
    if any(a != b for a, b in zip(reversed(first), reversed(second), strict=False)):
        symbol = session.library.symbol(case.function)
        raise CheckFailed(f"{symbol} leaves bytes in dead stack that depend on its seed")
