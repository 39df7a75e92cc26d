"""The scheme's part in `bench`."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial

from codegen.bench.calls import Call, Trial, calls_of
from codegen.bench.contract import Job, Overview
from codegen.bench.published import Published
from codegen.kernels.sampler import PAPER_PROFILES
from codegen.schemes.lpr.benchmark import LprBenchmark, case_of
from codegen.schemes.ring.benchmark import kernel_calls
from codegen.schemes.ringlwe import RingLwe
from rlwe_ref import Gaussian, Params
from rlwe_ref.sampling import sample, sample_uniform
from rlwe_ref.streams import Stream


class RingLweBenchmark(LprBenchmark):
    overviews = (
        Overview(
            "Gaussian and binomial noise",
            "ntt intt pointwise sample keypair encrypt decrypt stack ram flash",
        ),
    )

    def calls(self) -> Mapping[str, Call]:
        scheme = self.scheme
        assert isinstance(scheme, RingLwe)
        samplers = {"sample": sample, "sample_uniform": sample_uniform}
        trials = {name: partial(_sampled, each, scheme.params) for name, each in samplers.items()}
        return {
            **kernel_calls(scheme.kernels, scheme.params.ring),
            **calls_of(scheme.samplers.functions, trials),
            **super().calls(),
        }

    def needs_all_seeds(self, profile: str) -> bool:
        """Only the time of the paper's Knuth-Yao sampler depends on the seed."""
        return isinstance(self.scheme.params.noise, Gaussian) and profile in PAPER_PROFILES

    def cause_of_variation(self, call: str, job: Job) -> str | None:
        if call == "sample_uniform":
            return "its public seed alone"
        draws_noise = call.startswith(("sample", "keypair", "encrypt"))
        if draws_noise and self.needs_all_seeds(job.profile) and job.can_run_assembly:
            return "the secret noise, which the paper's sampler leaks"
        return super().cause_of_variation(call, job)

    def compares_with(self, entry: Published) -> bool:
        is_ring_only = entry.figures.keys() <= {"ntt", "intt", "pointwise"}
        return self.shares_ring(entry) if is_ring_only else super().compares_with(entry)


def _sampled(sampler: Callable[..., Iterable[int]], params: Params, index: int) -> Trial:
    case = case_of(params, index)
    drawn = sampler(case.params, case.seed, Stream.E1)
    return Trial({"seed": case.seed, "stream": Stream.E1}, {"a": tuple(drawn)})
