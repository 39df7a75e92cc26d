"""The ring's part in `bench`: each kernel on fixed inputs, and the model's results."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from random import Random

from codegen.bench.calls import Call, Trial, calls_of
from codegen.bench.contract import Bundle, Job, Overview
from codegen.bench.published import Published
from codegen.interface import Buffer, Function, Interface, Number
from codegen.schemes.ring import RingAlone
from codegen.schemes.ring.interface import value_bytes
from codegen.schemes.ring.model import from_signed, outcome_of
from codegen.schemes.shake.benchmark import shake_calls
from rlwe_ref import Ring
from rlwe_ref.packing import pack

_ACCESSORS = ("poly_set", "poly_get")


def kernel_calls(table: Interface, ring: Ring, small: int | None = None) -> dict[str, Call]:
    """Returns a row for each kernel that takes a whole polynomial."""
    functions = [function for function in table.functions if function.name not in _ACCESSORS]
    trials = {function.name: partial(_trial, ring, small, function) for function in functions}
    return calls_of(functions, trials)


def _trial(ring: Ring, small: int | None, function: Function, index: int) -> Trial:
    random, bound = Random(index), small or 0

    def drawn(low: int, high: int) -> list[int]:
        return random.choices(range(low, high + 1), k=ring.n)

    given: dict[str, Sequence[int]] = {
        **{name: drawn(1, ring.q - 1) for name in ("a", "b", "r", "in", "packed")},
        "values": from_signed(drawn(-(1 << 15), (1 << 15) - 1), value_bytes(ring)),
        "s": from_signed(drawn(-bound, bound), 1),
        "c": [random.randrange(ring.q)],
    }
    written = {arg.name for arg in function.outputs if arg == arg.written}
    inputs = {
        arg.name: pack(given[arg.name], ring.bits) if _is_packed(arg) else given[arg.name]
        for arg in function.args
        if isinstance(arg, Buffer | Number) and arg.name not in written
    }
    return Trial(inputs, outcome_of(ring, small, function.name, given).outputs)


def _is_packed(arg: Buffer | Number) -> bool:
    return isinstance(arg, Buffer) and arg.packs is not None


@dataclass(frozen=True)
class RingAloneBenchmark:
    scheme: RingAlone

    overviews = (Overview("Rings", "ntt intt pointwise poly_mul poly_mul_small stack flash"),)

    @property
    def main_calls(self) -> tuple[str, ...]:
        return ("poly_mul", "poly_mul_small") if self.scheme.params.small else ("poly_mul",)

    @property
    def bundles(self) -> Mapping[str, Bundle]:
        return {"flash": Bundle(self.main_calls)}

    def calls(self) -> Mapping[str, Call]:
        scheme = self.scheme
        calls = kernel_calls(scheme.kernels, scheme.ring, scheme.params.small)
        return calls | shake_calls() if scheme.shake else calls

    def needs_all_seeds(self, profile: str) -> bool:
        return False

    def cause_of_variation(self, call: str, job: Job) -> str | None:
        return None

    def compares_with(self, entry: Published) -> bool:
        """Published figures of transforms alone are for the same work."""
        ours, theirs = self.scheme.params, entry.rival.params
        is_same_ring = (ours.n, ours.q) == (theirs.n, theirs.q)
        return is_same_ring and entry.figures.keys() <= {"ntt", "intt", "pointwise"}

    def beside(self, entry: Published) -> "RingAloneBenchmark":
        return self

    def techniques(self, job: Job) -> Mapping[str, bool | int]:
        return {}
