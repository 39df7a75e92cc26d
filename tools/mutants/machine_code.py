"""Changes one instruction of a linked program at a time, to see that `prove` is sound.

python -m tools.mutants.machine_code [COUNT] lists the mutants of a small set's kernels that `prove`
accepts, and fails if one of them computes wrongly.
"""

import argparse
import random
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from codegen import generate
from codegen.checking import provable
from codegen.chips.decoder import decode
from codegen.prove.arithmetic.bench import Bench
from codegen.prove.arithmetic.kernels import Kernel
from codegen.prove.arithmetic.search import failing_input
from codegen.prove.claims import reaches_of
from codegen.prove.contract import Provable
from codegen.prove.findings import NotProven, ProofPart
from codegen.prove.program import Program
from codegen.sim import Library
from codegen.sim.avr import AvrTarget
from codegen.sim.image import read_image
from rlwe_ref import Binomial, Params

NOP = b"\0\0"
SMALL_SET = Params(16, 12289, Binomial(8))  # the modulus with which reductions are densest


class Mutant(NamedTuple):
    address: int
    original: bytes
    mutated: bytes

    def describe(self, library: Library) -> str:
        change = f"{decode(self.original)} -> {decode(self.mutated + NOP)}"
        return f"{library.target.locate(self.address)}: {change}"


def instructions(library: Library, functions: Iterable[str]) -> list[tuple[int, bytes]]:
    """Returns the address and bytes of each instruction that these functions need."""
    target, found = library.target, []
    needed = read_image(target.objects.link_only(map(library.symbol, functions)))
    linked = needed.symbols.keys() - {"main"}
    symbols = target.image.symbols.values()
    for address, size in sorted(
        {(s.address, s.size) for s in symbols if s.is_function and s.name in linked}
    ):
        end = address + size
        while address < end and (decoded := decode(target.image.flash, address)):
            found.append((address, target.image.flash[address : address + decoded.size]))
            address += decoded.size
    return found


def mutants_of(library: Library, functions: Iterable[str], count: int) -> Iterator[Mutant]:
    """Yields mutants that each delete an instruction, or flip one of its bits."""
    chance, candidates = random.Random(0), instructions(library, functions)
    for address, original in chance.sample(candidates, min(count, len(candidates))):
        flipped = int.from_bytes(original, "little") ^ 1 << chance.randrange(8 * len(original))
        mutated = flipped.to_bytes(len(original), "little")
        deleted = chance.random() < 0.5 and original != NOP
        yield Mutant(address, original, NOP * (len(original) // 2) if deleted else mutated)


@contextmanager
def patched(library: Library, address: int, code: bytes) -> Iterator[Program]:
    """Changes the simulator's flash for a while, and gives the program that it then holds."""
    target, place = library.target, slice(address, address + len(code))
    assert isinstance(target, AvrTarget)
    flash = bytearray(target.image.flash)
    flash[place] = target.core.flash[place] = code
    try:
        yield Program(
            replace(target.image, flash=bytes(flash)), target.device, target.manifest.prefix
        )
    finally:
        target.core.flash[place] = target.image.flash[place]


def verdict_on(library: Library, kernel: Kernel, mutant: Mutant) -> str:
    """Returns "refused", "accepted", or "UNSOUND" if an accepted mutant is seen to be wrong."""
    with patched(library, mutant.address, mutant.mutated) as program:
        bench = Bench(program, library)
        try:
            kernel.prove(bench)
        except NotProven:
            return "refused"
        return "UNSOUND" if failing_input(kernel, bench, attempts=120) else "accepted"


def kernels_of(library: Provable) -> list[Kernel]:
    claims = reaches_of(library)[ProofPart.ARITHMETIC].claims
    return [
        k
        for claim in claims
        for k in getattr(claim, "kernels", [claim])[:1]
        if isinstance(k, Kernel)
    ]


def verdicts(library: Library, kernels: Sequence[Kernel], count: int) -> Counter[str]:
    """Counts the verdicts on `count` mutants of each kernel."""
    found: Counter[str] = Counter()
    for kernel in kernels:
        for mutant in mutants_of(library, [kernel.function], count):
            verdict = verdict_on(library, kernel, mutant)
            found[verdict] += 1
            if verdict != "refused":
                print(f"{verdict} in {kernel.function}: {mutant.describe(library)}", flush=True)
    return found


def _library_of(params: Params) -> Provable:
    with tempfile.TemporaryDirectory() as folder:
        generate(params, folder)
        return provable(Path(folder))


def _against_prove(count: int) -> int:
    library = _library_of(SMALL_SET)
    kernels = kernels_of(library)
    found = verdicts(library, kernels, count // len(kernels))
    print(", ".join(f"{number} {verdict}" for verdict, number in found.most_common()))
    return int("UNSOUND" in found)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int, nargs="?", default=240)
    sys.exit(_against_prove(parser.parse_args().count))
