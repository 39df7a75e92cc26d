"""Looks for an input on which a kernel that was not proven does go wrong, in the simulator."""

from collections.abc import Iterator
from itertools import count, islice

import numpy as np

from codegen.prove.arithmetic.bench import Bench
from codegen.prove.arithmetic.specification import Specification
from codegen.prove.findings import Inputs
from codegen.prove.symbolic.addresses import Address
from codegen.sim import Flash, InOut, Library, SimulationError
from codegen.sim.arguments import Argument, Byte, written
from rlwe_ref.ntt import Vector

_MOST_CYCLES = 300_000_000  # a bound in simulated time, so that the outcome repeats


def failing_input(kernel: Specification, bench: Bench, attempts: int = 4000) -> Inputs | None:
    is_linked = bench.library.symbol(kernel.function) in bench.program.image.symbols
    if not is_linked or any(isinstance(argument, Address) for argument in kernel.arguments):
        return None
    cycles = 0
    for attempt in islice(_attempts(kernel), attempts):
        bench.on_tick()
        is_right, spent = tried(kernel, bench.library, attempt)
        if not is_right:
            return {name: values.tolist() for name, values in attempt.items()}
        if (cycles := cycles + spent) > _MOST_CYCLES:
            break
    return None


def _attempts(kernel: Specification) -> Iterator[dict[str, Vector]]:
    """Draws values from all over their range, from its two ends, and from a mix of both."""
    random = np.random.default_rng(0)
    for number in count():
        attempt = {}
        for given in kernel.inputs:
            (low, high), size = given.values, given.storage.count
            anywhere = random.choice(given.possible, size)
            ends = np.where(random.random(size) < random.random(), high, low)
            mixed = np.where(random.random(size) < random.random(), ends, anywhere)
            attempt[given.name] = (anywhere, ends, mixed)[number % 3]
        yield attempt


def tried(kernel: Specification, library: Library, held: dict[str, Vector]) -> tuple[bool, int]:
    """Says whether the kernel is right on this input, and how many cycles it takes."""
    data = {name: bytearray(size) for name, size in kernel.sizes.items()}
    for given in kernel.inputs:
        stored = given.storage.stored(held[given.name])
        data[given.home][given.offset : given.offset + len(stored)] = stored
    buffers = {
        name: (Flash if name in kernel.in_flash else InOut)(bytes(start))
        for name, start in data.items()
    }
    arguments: list[Argument] = [
        a if isinstance(a, int | Byte) else buffers[str(a)] for a in kernel.arguments
    ]
    try:
        run = library.call(kernel.function, *arguments)
    except SimulationError:
        return False, 0
    after: dict[object, bytes] = dict(zip(written(arguments), run.outputs, strict=True))
    wanted = kernel.modelled({g.name: g.decoded(held[g.name]) for g in kernel.inputs})
    for result in kernel.results:
        got = result.signed(result.storage.loaded(after[buffers[result.buffer]][result.offset :]))
        if result.encoded:
            is_right = np.array_equal(got, result.encoded(wanted))
        else:
            low, high = result.values or (0, 0)
            is_right = (
                np.array_equal(got % kernel.q, wanted) and low <= got.min() <= got.max() <= high
            )
        if not is_right:
            return False, run.cycles
    return True, run.cycles
