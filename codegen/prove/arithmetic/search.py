"""Looks for an input on which a kernel that was not proven does go wrong, in the simulator."""

from collections.abc import Iterator
from itertools import count, islice

import numpy as np

from codegen.prove.arithmetic.bench import Bench
from codegen.prove.arithmetic.specification import Specification
from codegen.prove.findings import Inputs
from codegen.prove.symbolic.addresses import Address
from codegen.sim import DoesNotFitError, Flash, InOut, Library, SimulationError
from codegen.sim.arguments import Argument, Byte, written
from codegen.sim.errors import HangError
from rlwe_ref.ntt import Vector

_MOST_CYCLES = 300_000_000  # a bound in simulated time, so that the outcome repeats


def failing_input(kernel: Specification, bench: Bench, attempts: int = 4000) -> Inputs | None:
    if not _can_be_called(kernel, bench):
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


def hangs(kernel: Specification, bench: Bench) -> bool:
    """Says whether the simulator gives up waiting for it, on one input."""
    if not _can_be_called(kernel, bench):
        return False
    try:
        _called(kernel, bench.library, next(_attempts(kernel)))
    except (SimulationError, DoesNotFitError) as error:
        return isinstance(error, HangError)
    return False


def _can_be_called(kernel: Specification, bench: Bench) -> bool:
    is_linked = bench.library.symbol(kernel.function) in bench.program.image.symbols
    return is_linked and not any(isinstance(argument, Address) for argument in kernel.arguments)


def _attempts(kernel: Specification) -> Iterator[dict[str, Vector]]:
    """Draws values from all over their range, from its two ends, and from a mix of both."""
    random = np.random.default_rng(0)
    for number in count():
        attempt = {}
        for given in kernel.inputs:
            (low, high), size = given.values, given.storage.count
            if given.only:
                anywhere = random.choice(given.possible, size)
            else:
                anywhere = low + random.choice(high - low + 1, size)
            ends = np.where(random.random(size) < random.random(), high, low)
            mixed = np.where(random.random(size) < random.random(), ends, anywhere)
            attempt[given.name] = (anywhere, ends, mixed)[number % 3]
        yield attempt


def _called(
    kernel: Specification, library: Library, held: dict[str, Vector]
) -> tuple[dict[str, bytes], int]:
    """Gives what each buffer in RAM holds after the call, and the cycles that it took."""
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
    run = library.call(kernel.function, *arguments)
    after: dict[object, bytes] = dict(zip(written(arguments), run.outputs, strict=True))
    return {name: after[buffer] for name, buffer in buffers.items() if buffer in after}, run.cycles


def tried(kernel: Specification, library: Library, held: dict[str, Vector]) -> tuple[bool, int]:
    """Says whether the kernel is right on this input, and how many cycles it takes."""
    try:
        after, cycles = _called(kernel, library, held)
    except SimulationError:
        return False, 0
    wanted = kernel.modelled({g.name: g.decoded(held[g.name]) for g in kernel.inputs})
    for result in kernel.results:
        got = result.signed(result.storage.loaded(after[result.buffer][result.offset :]))
        if result.encoded:
            is_right = np.array_equal(got, result.encoded(wanted))
        else:
            low, high = result.values or (0, 0)
            is_right = (
                np.array_equal(got % kernel.q, wanted) and low <= got.min() <= got.max() <= high
            )
        if not is_right:
            return False, cycles
    return True, cycles
