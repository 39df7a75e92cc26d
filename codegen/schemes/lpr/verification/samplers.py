"""The checks and the rare paths that a sampler brings with it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate

from codegen.kernels.walk_budget import GROUP, least_bytes
from codegen.schemes.lpr.verification import distribution, leakage, walks
from codegen.schemes.lpr.verification.inputs import Inputs
from codegen.schemes.lpr.verification.model import noise_of, streams_read
from codegen.schemes.lpr.verification.noises import further_bytes, has_papers_sampler
from codegen.verify.cases import Case
from codegen.verify.effort import Effort
from codegen.verify.outcomes import simulated
from codegen.verify.session import Check, CheckFailed, Session
from rlwe_ref import Gaussian
from rlwe_ref.noise import Noise


class Sampler:
    """Adds a sampler's own checks. One that always takes the same path needs none."""

    def checks(self) -> dict[str, Check]:
        return {}

    def rare_paths(self, inputs: Inputs, function: str) -> Iterator[Case]:
        yield from ()


def sampler_of(noise: Noise) -> Sampler:
    return _KnuthYao(noise) if isinstance(noise, Gaussian) else Sampler()


@dataclass(frozen=True)
class _KnuthYao(Sampler):
    noise: Gaussian

    def checks(self) -> dict[str, Check]:
        return {
            "sampler walks": self._walks,
            "exact distribution": partial(distribution.exact_distribution, self.noise),
            "sampler timing": partial(leakage.sampler_timing, self.noise),
        }

    def rare_paths(self, inputs: Inputs, function: str) -> Iterator[Case]:
        """Yields calls whose walks also end in the second table, and anywhere in the matrix."""
        ends, count = walks.all_ends(self.noise), inputs.effort.count
        chosen = [end for end in ends if end.stage is not walks.Stage.SCAN]
        chosen += inputs.random.sample(ends, count(4, 32))
        yield from list(self._walks_to(inputs, function, chosen))[: count(1, 4)]

    def _walks(self, session: Session) -> str:
        session.needs_steering()
        inputs, everywhere = Inputs(session), walks.all_ends(self.noise)
        if session.effort is Effort.QUICK:
            ends = [*inputs.random.sample(everywhere, 32), everywhere[-1]]
            session.against_model(self._walks_to(inputs, "sample", ends))
            covered = f"{len(ends)} of the tree's {len(everywhere):,} ends"
        else:
            session.against_model(
                _taking(inputs, "sample", walks.table_entries(self.noise)),
                self._walks_to(inputs, "sample", everywhere),
                self.rare_paths(inputs, "keypair_derand"),
            )
            covered = f"every start of 13 bits, and all {len(everywhere):,} ends of the tree"
        if has_papers_sampler(session.library):
            return covered
        self._run_out(inputs)
        return f"{covered}; streams that use up the blocks, and that need more"

    def _walks_to(self, inputs: Inputs, function: str, ends: Sequence[walks.End]) -> Iterator[Case]:
        """Yields calls whose streams take Knuth-Yao to each of these ends, in random order."""
        paths = [
            path
            for end in inputs.random.sample(ends, len(ends))
            for path in walks.paths_to(self.noise, [end], inputs.random.getrandbits(8))
        ]
        return _taking(inputs, function, paths)

    def _run_out(self, inputs: Inputs) -> None:
        """A group whose last walk ends in the last byte counts. Those after it must be zero."""
        library, params = inputs.session.library, inputs.params
        budget = least_bytes(params.n) + int(further_bytes(library))
        by_length = {end.further_bytes: end for end in walks.all_ends(self.noise) if end.magnitude}
        longest = max(by_length)
        for further in (further_bytes(library), further_bytes(library) + 1, longest * params.n):
            ends = []
            for _ in range(params.n):
                ends.append(by_length[int(min(further, longest))])
                further -= ends[-1].further_bytes
            stream = walks.stream_through(self.noise, ends, inputs.random.randbytes(params.n))
            case = inputs.case("sample", stream=(1,), stream1=tuple(stream))
            groups = (ends[start : start + GROUP] for start in range(0, params.n, GROUP))
            taken = accumulate(1 + sum(1 + end.further_bytes for end in group) for group in groups)
            drawn = GROUP * sum(total <= budget for total in taken)
            wanted = tuple(noise_of(params, case)[0])[:drawn] + (0,) * (params.n - drawn)
            if simulated(library, case)[0].outputs["a"] != wanted:
                raise CheckFailed(
                    f"{library.symbol('sample')} reads {budget} bytes, so a stream of "
                    f"{len(stream)} should give {drawn} samples and then zeros"
                )


def _taking(inputs: Inputs, function: str, paths: Sequence[bytes]) -> Iterator[Case]:
    """Calls whose streams hold these walks between them, and never run out."""
    n = inputs.params.n
    batches = list(walks.batches(paths, n, further_bytes(inputs.session.library)))
    while batches:
        case = inputs.case(function)
        for stream in streams_read(case):
            forced = walks.with_signs(batches.pop(0) if batches else [], inputs.random.randbytes(n))
            case = case.having({f"stream{stream:d}": tuple(forced)})
        yield case
