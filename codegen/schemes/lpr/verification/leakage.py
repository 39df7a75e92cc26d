"""Measures what the time of a Knuth-Yao walk gives away, which may have to be nothing."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from itertools import repeat

from codegen.kernels.walk_budget import GROUP
from codegen.schemes.lpr.verification import walks
from codegen.schemes.lpr.verification.inputs import Inputs
from codegen.schemes.lpr.verification.noises import has_papers_sampler
from codegen.schemes.lpr.verification.walks import End, Stage
from codegen.sim import Library
from codegen.verify.cases import Case
from codegen.verify.outcomes import simulated
from codegen.verify.rules import keeps_time
from codegen.verify.session import Note, Session
from rlwe_ref import Gaussian, Params
from rlwe_ref.streams import BLOCK_BYTES


def chance(ends: Iterable[End]) -> float:
    return sum(2.0 ** -(end.column + 1) for end in ends)


def bits_revealed(noise: Gaussian, observe: Callable[[End], Hashable]) -> float:
    """Returns the mutual information between a walk's magnitude and what is observed of it."""

    def entropy(of: Callable[[End], Hashable]) -> float:
        classes = defaultdict(list)
        for end in walks.all_ends(noise):
            classes[of(end)].append(end)
        return -sum(p * math.log2(p) for p in map(chance, classes.values()))

    jointly = entropy(lambda end: (end.magnitude, observe(end)))
    return entropy(lambda end: end.magnitude) + entropy(observe) - jointly


def allowed_to_show(end: End) -> Hashable:
    return end if end.stage is Stage.SCAN else end.stage


def cycles_with(library: Library, noise: Gaussian, end: End) -> int:
    """Returns the time of `sample` when one walk ends here, and all the others in the tables."""
    params = library.scheme.params
    assert isinstance(params, Params)
    # Two-byte walks take the stream just into a block, so that this walk needs no further one.
    padding = min(params.n - 1, (1 - params.n - params.n // GROUP) % BLOCK_BYTES)
    ends = [end, *[walks.first_end(noise, Stage.SECOND_TABLE)] * padding]
    seed, stream = (0,) * params.seed_bytes, tuple(walks.stream_through(noise, ends, repeat(0)))
    case = Case("sample", {"seed": seed, "stream": (1,), "stream1": stream})
    return simulated(library, case)[1].cycles


def sampler_timing(noise: Gaussian, session: Session) -> str:
    check = _leakage if has_papers_sampler(session.library) else _fixed_time
    return check(noise, session)


def _fixed_time(noise: Gaussian, session: Session) -> str:
    """Each call is held against the same one with a blank seed."""
    inputs, library = Inputs(session), session.library
    seeds = list(inputs.valid("sample", session.effort.count(2, 16)))
    steered = []
    if library.target.is_steerable:
        n = inputs.params.n
        for end in {end.further_bytes: end for end in walks.all_ends(noise)}.values():
            stream = walks.stream_through(noise, [end] * n, inputs.random.randbytes(n))
            steered.append(inputs.case("sample", stream=(1,), stream1=tuple(stream)))
    session.require(keeps_time, seeds, steered)
    cycles = simulated(library, seeds[0])[1].cycles
    forced = f" and walks of all {len(steered)} lengths" if steered else ""
    return f"{library.symbol('sample')} takes {cycles:,} cycles, for {len(seeds)} seeds{forced}"


def _leakage(noise: Gaussian, session: Session) -> Note:
    ends = walks.all_ends(noise)
    probes = [*(walks.first_end(noise, stage) for stage in Stage), ends[-1]]
    usual, *slower = (cycles_with(session.library, noise, end) for end in probes)
    second, shallow, deep = (cycles - usual for cycles in slower)
    share = {stage: 100 * chance(end for end in ends if end.stage is stage) for stage in Stage}
    return Note(
        f"{share[Stage.SECOND_TABLE]:.2g} % of walks take {second:+,} cycles (second table), "
        f"{share[Stage.SCAN]:.2g} % about {shallow:+,} to {deep:+,} (scan); that reveals up to "
        f"{bits_revealed(noise, allowed_to_show):.3f} bits of a sample on average"
    )
