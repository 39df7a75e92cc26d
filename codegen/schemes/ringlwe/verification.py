"""The scheme's part in `verify`: the checks that both papers share, and those of the kernels."""

from collections.abc import Iterator, Mapping
from functools import partial
from itertools import chain, islice, repeat

from codegen.interface import Result
from codegen.schemes.lpr.verification import LprVerification
from codegen.schemes.lpr.verification.inputs import Inputs
from codegen.schemes.lpr.verification.model import noise_of
from codegen.schemes.ringlwe.every_product import every_product
from codegen.schemes.ringlwe.worst_ranges import worst_ranges
from codegen.sim import Library
from codegen.verify.cases import Case, Outcome
from codegen.verify.effort import Effort
from codegen.verify.session import Check, Session
from rlwe_ref import NttPoly, Poly, sample_uniform
from rlwe_ref.packing import pack, unpack
from rlwe_ref.sampling import accepted


class RingLweVerification(LprVerification):
    sampling = (*LprVerification.sampling, "sample")
    plain_noise = ("sample", "a")

    def twin(self, case: Case, library: Library) -> Case:
        twin = super().twin(case, library)
        if packed := case.inputs.get("in"):  # the result tells whether it is valid
            twin = twin.having({"in": [value * (value >= self.params.q) for value in packed]})
        return twin

    def expected(self, case: Case) -> Outcome:
        params, given = self.params, dict(case.inputs)
        if shared := case.same(self.scheme)[1:]:  # the first of them fills the memory
            given |= dict.fromkeys(shared, given[shared[0]])
        match case.function:
            case "poly_set":
                i = case.number("i")
                return Outcome.of(a=given["a"][:i] + given["value"] + given["a"][i + 1 :])
            case "poly_get":
                return Outcome.of(given["a"][case.number("i")])
            case "ntt":
                return Outcome.of(a=Poly(params, given["a"]).ntt())
            case "intt":
                return Outcome.of(a=NttPoly(params, given["a"]).intt())
            case "pointwise":
                return Outcome.of(r=NttPoly(params, given["a"]) * NttPoly(params, given["b"]))
            case "pointwise_add":
                r = NttPoly(params, given[shared[0] if shared else "r"])
                return Outcome.of(r=r + NttPoly(params, given["a"]) * NttPoly(params, given["b"]))
            case "poly_add":
                return Outcome.of(r=Poly(params, given["a"]) + Poly(params, given["b"]))
            case "poly_sub":
                return Outcome.of(r=Poly(params, given["a"]) - Poly(params, given["b"]))
            case "poly_pack":
                return Outcome.of(out=Poly(params, given["a"]).pack())
            case "poly_unpack":
                if max(given["in"]) >= params.q:
                    return Outcome.of(Result.ERR_KEY, a=[0] * params.n)
                return Outcome.of(a=given["in"])
            case "sample_uniform" if case.streams:
                words = unpack(case.streams[case.number("stream")], 8 * params.word_bytes)
                return Outcome.of(a=islice(accepted(params, chain(words, repeat(0))), params.n))
            case "sample_uniform":
                return Outcome.of(
                    a=sample_uniform(params, case.data("seed"), case.number("stream"))
                )
            case "sample":
                return Outcome.of(a=noise_of(params, case)[0])
        return super().expected(case)

    def checks(self, effort: Effort) -> Mapping[str, Check]:
        # No simulator gets through the 2^32 or more pairs of a wide modulus.
        tries_every_product = effort is Effort.EXHAUSTIVE and not self.params.is_wide
        return {
            "poly_set, poly_get": _accessors,
            "ntt": partial(_transform, "ntt"),
            "intt": partial(_transform, "intt"),
            "pointwise": partial(_elementwise, ("pointwise",)),
            "sample": partial(_sample, "sample"),
            "pointwise_add": partial(_elementwise, ("pointwise_add",)),
            "poly_add, poly_sub": partial(_elementwise, ("poly_add", "poly_sub")),
            "poly_pack, _unpack": _packing,
            "sample_uniform": partial(_sample, "sample_uniform"),
            **super().checks(effort),
            "worst ranges": worst_ranges,
            **({"every product": every_product} if tries_every_product else {}),
        }


def _accessors(session: Session) -> str:
    inputs, count = Inputs(session), session.effort.count(2, 48)
    cases = inputs.valid("poly_set", count), inputs.valid("poly_get", 2)
    return f"{session.against_model(*cases)} inputs"


def _transform(function: str, session: Session) -> str:
    inputs, count = Inputs(session), session.effort.count
    cases = inputs.valid(function, count(4, 64)), _extreme_results(inputs, function, count(1, 16))
    return f"{session.against_model(*cases)} inputs, random and extreme"


def _elementwise(functions: tuple[str, ...], session: Session) -> str:
    inputs, count = Inputs(session), session.effort.count
    cases = [inputs.valid(function, count(4, 32)) for function in functions]
    cases += [_edges(inputs, function, count(1, 48)) for function in functions]
    return f"{session.against_model(*cases)} inputs, random and extreme, also with r = a or b"


def _packing(session: Session) -> str:
    inputs, count = Inputs(session), session.effort.count(2, 12)
    cases = [inputs.valid(function, count) for function in ("poly_pack", "poly_unpack")]
    cases.append(inputs.one_too_large("poly_unpack", "in"))
    return f"{session.against_model(*cases)} inputs, random, extreme and invalid"


def _sample(function: str, session: Session) -> str:
    inputs, count = Inputs(session), session.effort.count
    others = (inputs.case(function, stream=(s,)) for s in (255, 0, 128)[: count(1, 3)])
    cases = [*inputs.valid(function, count(1, 16)), *others]
    if function == "sample_uniform" and session.library.target.is_steerable:
        q, width = inputs.params.q, 8 * inputs.params.word_bytes
        at_the_bound = tuple(pack([q - 1, q, 1], width))
        cases.append(inputs.case(function, stream=(0,), stream0=at_the_bound))
    return f"{session.against_model(cases)} seeds"


def _extreme_results(inputs: Inputs, function: str, count: int) -> Iterator[Case]:
    """Yields inputs whose transform is all 0, 1 and q − 1, where a last reduction shows."""
    params = inputs.params
    for _ in range(count):
        result = inputs.random.choices((0, 1, params.q - 1), k=params.n)
        a = NttPoly(params, result).intt() if function == "ntt" else Poly(params, result).ntt()
        yield inputs.case(function, a=tuple(a))


def _edges(inputs: Inputs, function: str, count: int) -> Iterator[Case]:
    """Yields the largest operands against each other, and against any."""
    n, q = inputs.params.n, inputs.params.q
    edges = [v for v in (0, 1, 255, 256, q // 2, q // 2 + 1, (q - 1 & ~255) - 1) if 0 <= v < q]
    edges += range(q - 8, q)
    for index in range(count):
        a, b = (tuple(inputs.random.choices(edges, k=n)) for _ in "ab")
        yield inputs.case(function, **({"a": a}, {"b": b}, {"a": a, "b": b})[index % 3])
