"""The scheme's part in `verify`: its ring's kernels, its samplers, and what both papers share."""

from collections.abc import Mapping
from functools import partial
from itertools import chain, islice, repeat

from codegen.schemes.lpr.verification import LprVerification
from codegen.schemes.lpr.verification.inputs import Inputs
from codegen.schemes.lpr.verification.model import noise_of
from codegen.schemes.ring.verification.kernels import KernelVerification
from codegen.schemes.ringlwe import RingLwe
from codegen.schemes.ringlwe.every_product import every_product
from codegen.schemes.ringlwe.worst_ranges import worst_ranges
from codegen.verify.cases import Case, Outcome
from codegen.verify.effort import Effort
from codegen.verify.joined import Joined
from codegen.verify.session import Check, Session
from rlwe_ref import sample_uniform
from rlwe_ref.packing import pack, unpack
from rlwe_ref.sampling import accepted


class RingLweVerification(Joined):
    def __init__(self, scheme: RingLwe) -> None:
        super().__init__(
            (scheme.kernels, KernelVerification(scheme, scheme.params.ring)),
            (scheme.encryption + scheme.samplers, _WithSamplers(scheme)),
        )


class _WithSamplers(LprVerification):
    sampling = (*LprVerification.sampling, "sample")
    plain_noise = ("sample", "a")

    def expected(self, case: Case) -> Outcome:
        if case.function == "sample_uniform" and case.streams:
            words = unpack(case.streams[case.number("stream")], 8 * self.params.word_bytes)
            values = accepted(self.params, chain(words, repeat(0)))
            return Outcome.of(a=islice(values, self.params.n))
        if case.function == "sample_uniform":
            seed, stream = case.data("seed"), case.number("stream")
            return Outcome.of(a=sample_uniform(self.params, seed, stream))
        if case.function == "sample":
            return Outcome.of(a=noise_of(self.params, case)[0])
        return super().expected(case)

    def checks(self, effort: Effort) -> Mapping[str, Check]:
        """Its "worst ranges" takes the place of the kernels' own, and adds decryption."""
        # No simulator gets through the 2^32 or more pairs of a wide modulus.
        tries_every_product = effort is Effort.EXHAUSTIVE and not self.params.is_wide
        return {
            "sample": partial(_sample, "sample"),
            "sample_uniform": partial(_sample, "sample_uniform"),
            **super().checks(effort),
            "worst ranges": worst_ranges,
            **({"every product": every_product} if tries_every_product else {}),
        }


def _sample(function: str, session: Session) -> str:
    inputs, count = Inputs(session), session.effort.count
    others = (inputs.case(function, stream=(s,)) for s in (255, 0, 128)[: count(1, 3)])
    cases = [*inputs.valid(function, count(1, 16)), *others]
    if function == "sample_uniform" and session.library.target.is_steerable:
        q, width = inputs.params.q, 8 * inputs.params.word_bytes
        at_the_bound = tuple(pack([q - 1, q, 1], width))
        cases.append(inputs.case(function, stream=(0,), stream0=at_the_bound))
    return f"{session.against_model(cases)} seeds"
