"""The scheme's part in `bench`."""

from collections.abc import Callable, Mapping
from functools import partial

from codegen.bench.calls import Call, Trial, calls_of
from codegen.bench.contract import Overview
from codegen.bench.published import Published
from codegen.kernels.sampler import PAPER_PROFILES
from codegen.schemes.lpr.benchmark import Case, LprBenchmark, case_of
from rlwe_ref import Gaussian, NttPoly, Poly
from rlwe_ref.packing import pack
from rlwe_ref.sampling import sample, sample_uniform
from rlwe_ref.streams import Stream

_Operands = Mapping[str, Poly | NttPoly]


class RingLweBenchmark(LprBenchmark):
    overviews = (
        Overview(
            "Gaussian and binomial noise",
            "ntt intt pointwise sample keypair encrypt decrypt stack ram flash",
        ),
    )

    def calls(self) -> Mapping[str, Call]:
        def trial(kernel: Callable[[Case], Trial], index: int) -> Trial:
            return kernel(case_of(self.scheme.params, index))

        trials = {name: partial(trial, kernel) for name, kernel in _KERNELS.items()}
        return {**calls_of(self.scheme.interface.external, trials), **super().calls()}

    def needs_all_seeds(self, profile: str) -> bool:
        """Only the time of the paper's Knuth-Yao sampler depends on the seed."""
        return isinstance(self.scheme.params.noise, Gaussian) and profile in PAPER_PROFILES

    def compares_with(self, entry: Published) -> bool:
        is_ring_only = entry.figures.keys() <= {"ntt", "intt", "pointwise"}
        return self.shares_ring(entry) if is_ring_only else super().compares_with(entry)


def _on_polynomials(inputs: _Operands, outputs: _Operands) -> Trial:
    given, wanted = ({k: tuple(poly) for k, poly in side.items()} for side in (inputs, outputs))
    return Trial(given, wanted)


def _operands(case: Case) -> tuple[NttPoly, NttPoly]:
    return case.poly.ntt(), NttPoly(case.params, case.poly)


def _binary(operation: Callable[[NttPoly, NttPoly], NttPoly], case: Case) -> Trial:
    a, b = _operands(case)
    return _on_polynomials({"a": a, "b": b}, {"r": operation(a, b)})


def _pointwise_add(case: Case) -> Trial:
    a, b = _operands(case)
    return _on_polynomials({"r": a - b, "a": a, "b": b}, {"r": a - b + a * b})


def _sampled(sampler: Callable[..., Poly | NttPoly], case: Case) -> Trial:
    drawn = sampler(case.params, case.seed, Stream.E1)
    return Trial({"seed": case.seed, "stream": Stream.E1}, {"a": tuple(drawn)})


def _packed(case: Case) -> bytes:
    return pack(case.poly, case.params.bits)


_KERNELS: dict[str, Callable[[Case], Trial]] = {
    "ntt": lambda case: _on_polynomials({"a": case.poly}, {"a": case.poly.ntt()}),
    "intt": lambda case: _on_polynomials({"a": case.poly.ntt()}, {"a": case.poly}),
    "pointwise": partial(_binary, NttPoly.__mul__),
    "pointwise_add": _pointwise_add,
    "poly_add": partial(_binary, NttPoly.__add__),
    "poly_sub": partial(_binary, NttPoly.__sub__),
    "poly_pack": lambda case: Trial({"a": tuple(case.poly)}, {"out": _packed(case)}),
    "poly_unpack": lambda case: Trial({"in": _packed(case)}, {"a": tuple(case.poly)}),
    "sample": partial(_sampled, sample),
    "sample_uniform": partial(_sampled, sample_uniform),
}
