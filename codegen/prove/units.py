"""A unit is a named share of one part's proof. It needs no other, so units run side by side."""

import multiprocessing
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import wait
from dataclasses import dataclass, replace
from functools import partial

from codegen.prove.findings import Progress, Proof, ProofPart, unreported
from codegen.workers import worker_pool

_PAUSE = 0.2  # seconds between two reports of progress
_inherited: list["Unit"] = []  # in a worker


@dataclass(frozen=True)
class Unit:
    part: ProofPart
    name: str
    prove: Callable[[Proof], None]  # adds its findings, and what they rest on

    def outcome(self, on_tick: Callable[[], None] = lambda: None) -> Proof:
        proof = Proof(self.part, progress=lambda *_: on_tick())
        self.prove(proof)
        return replace(proof, progress=unreported)  # so that a worker can send it


def outcomes(
    units: Sequence[Unit], workers: int, progress: Progress
) -> Generator[Proof, None, None]:
    """Gives the outcome of each unit, in their order."""
    ticks = [partial(progress, unit.name, done, len(units)) for done, unit in enumerate(units)]
    workers = min(workers, len(units))
    # A unit holds the simulator, which only a forked process can take over.
    if workers < 2 or "fork" not in multiprocessing.get_all_start_methods():
        yield from map(Unit.outcome, units, ticks)
        return
    with worker_pool(workers, "fork", partial(_inherited.extend, units)) as pool:
        futures = [pool.submit(_outcome_of, index) for index in range(len(units))]
        for future, tick in zip(futures, ticks, strict=True):
            while wait([future], _PAUSE).not_done:
                tick()
            yield future.result()


def _outcome_of(index: int) -> Proof:
    return _inherited[index].outcome()
