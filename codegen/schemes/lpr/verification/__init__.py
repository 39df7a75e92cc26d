"""How `verify` checks key generation, encryption and decryption, in both papers' schemes."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

from codegen.schemes.lpr import Lpr
from codegen.schemes.lpr.verification.distribution import goodness_of_fit
from codegen.schemes.lpr.verification.inputs import Inputs
from codegen.schemes.lpr.verification.key_stream import far_block
from codegen.schemes.lpr.verification.model import outcome_of, source_of, streams_read
from codegen.schemes.lpr.verification.noises import further_bytes, steering_of
from codegen.schemes.lpr.verification.samplers import sampler_of
from codegen.sim import Library
from codegen.verify.cases import Case, Outcome, without_secrets
from codegen.verify.cases import Shape as Shape
from codegen.verify.effort import Effort
from codegen.verify.session import Check, Session
from rlwe_ref import Params


@dataclass(frozen=True)
class LprVerification:
    scheme: Lpr

    sampling: ClassVar[tuple[str, ...]] = ("keypair_derand", "encrypt_derand_P")
    plain_noise: ClassVar[tuple[str, str]]  # a function, and its output that is noise as drawn

    @property
    def params(self) -> Params:
        return self.scheme.params

    @property
    def must_fit(self) -> tuple[str, ...]:
        return "keypair_derand", "encrypt_derand_P", "decrypt_P"

    def expected(self, case: Case) -> Outcome:
        return outcome_of(self.scheme, self.params, case)

    def twin(self, case: Case, library: Library) -> Case:
        twin, steering = (
            without_secrets(self.scheme, case),
            steering_of(self.params.noise, further_bytes(library)),
        )
        if sk := case.inputs.get("sk"):  # the result tells whether the key is valid
            twin = twin.having({"sk": [value * (value >= self.params.q) for value in sk]})
        for stream in streams_read(case):
            if shown := steering.revealed(source_of(case, stream), self.params.n):
                twin = twin.having({f"stream{stream:d}": shown})
        return twin

    def checks(self, effort: Effort) -> Mapping[str, Check]:
        return {
            "keypair_derand": _keypair,
            "encrypt_derand, _P": _encrypt,
            "decrypt, _P": _decrypt,
            "error results": _errors,
            "extreme noise": self._extreme_noise,
            **sampler_of(self.params.noise).checks(),
            "goodness of fit": partial(goodness_of_fit, *self.plain_noise),
        }

    def examples(self, session: Session, function: str, count: int) -> Iterable[Case]:
        inputs = Inputs(session)
        return (inputs.thresholds if "decrypt" in function else inputs.valid)(function, count)

    def rare_paths(self, session: Session) -> Iterator[Case]:
        if not session.library.target.is_steerable:
            return
        inputs, sampler = Inputs(session), sampler_of(self.params.noise)
        for function in self.sampling:
            yield from sampler.rare_paths(inputs, function)
        yield from inputs.extreme_noise("encrypt_derand_P", session.effort.count(0, 1))

    def refused(self, session: Session) -> Iterable[Case]:
        inputs = Inputs(session)
        last_of_each = {case.function: case for case in inputs.out_of_range()}
        return [next(inputs.blank_keys()), *last_of_each.values()]

    def _extreme_noise(self, session: Session) -> str:
        session.needs_steering()
        inputs, count = Inputs(session), session.effort.count(1, 4)
        cases = (inputs.extreme_noise(function, count) for function in self.sampling)
        low, high = steering_of(self.params.noise).extremes
        said = f"{session.against_model(*cases)} calls in which every sample is {low} or {high}"
        is_cut = math.isfinite(further_bytes(session.library))
        return f"{said}, as far as the sampler's blocks reach" if is_cut else said


def _keypair(session: Session) -> str:
    cases = list(Inputs(session).valid("keypair_derand", session.effort.count(2, 16)))
    said = f"{session.against_model(cases)} seeds"
    if session.effort is not Effort.QUICK:
        session.attempt([partial(far_block, cases[0].data("seed"))])
    return said


def _encrypt(session: Session) -> str:
    inputs, count = Inputs(session), session.effort.count(2, 12)
    cases = (inputs.valid(function, count) for function in ("encrypt_derand", "encrypt_derand_P"))
    return f"{session.against_model(*cases)} inputs, random and extreme"


def _decrypt(session: Session) -> str:
    inputs, count, functions = Inputs(session), session.effort.count, ("decrypt", "decrypt_P")
    cases = [inputs.valid(function, count(0, 8)) for function in functions]
    cases += [inputs.thresholds(function, count(2, 48)) for function in functions]
    return f"{session.against_model(*cases)} inputs, most with noise at the thresholds"


def _errors(session: Session) -> str:
    inputs = Inputs(session)
    count = session.against_model(
        inputs.blank_keys(),
        inputs.mistaken_keys(),
        inputs.nearly_secret_keys(),
        inputs.out_of_range(),
        inputs.secret_keys_by_sum(),
    )
    return f"{count} invalid and nearly invalid keys and ciphertexts"
