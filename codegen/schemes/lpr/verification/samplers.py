"""The checks and the rare paths that a sampler brings with it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate

from codegen.kernels.walk_budget import GROUP, least_bytes
from codegen.schemes.lpr.verification import distribution, leakage, walks
from codegen.schemes.lpr.verification.inputs import Inputs
from codegen.schemes.lpr.verification.model import streams_read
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
        library, n = inputs.session.library, inputs.params.n
        budget = least_bytes(n) + int(further_bytes(library))
        by_length = {end.further_bytes: end for end in walks.all_ends(self.noise) if end.magnitude}
        longest = max(by_length)
        for further in (further_bytes(library), further_bytes(library) + 1, longest * n):
            ends = []
            for _ in range(n):
                ends.append(by_length[int(min(further, longest))])
                further -= ends[-1].further_bytes
            groups = (ends[start : start + GROUP] for start in range(0, n, GROUP))
            taken = accumulate(1 + sum(1 + end.further_bytes for end in group) for group in groups)
            drawn = GROUP * sum(total <= budget for total in taken)
            cut_off = ends[:drawn] + [walks.shallowest(self.noise)[0]] * (n - drawn)
            signs = inputs.random.randbytes(n)
            given, meant = (walks.stream_through(self.noise, e, signs) for e in (ends, cut_off))
            # The scheme draws its noise through a routine of its own.
            for case in (inputs.case("sample", stream=(1,)), inputs.case("keypair_derand")):
                wanted = library.model.expected(_all_streams(case, meant))
                if simulated(library, _all_streams(case, given))[0] != wanted:
                    raise CheckFailed(
                        f"{library.symbol(case.function)} reads {budget} bytes, so a stream of "
                        f"{len(given)} should give {drawn} samples and then zeros"
                    )


def _all_streams(case: Case, stream: bytes) -> Case:
    return case.having({f"stream{number:d}": tuple(stream) for number in streams_read(case)})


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
