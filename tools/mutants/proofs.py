"""Takes `prove` apart, so that a mutant meets only the proofs that reach its code."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

from codegen.prove.claims import reaches_of
from codegen.prove.contract import Provable
from codegen.prove.findings import ProofPart
from codegen.prove.folder import prove
from tools.mutants.functions import Functions

_SECONDS = {ProofPart.STACK: 0.2}  # by these the proofs share the time with `verify`'s checks
_USUAL_SECONDS = 0.5


class ProofStep(NamedTuple):
    part: ProofPart
    symbol: str

    @property
    def check(self) -> str:
        return f"prove {self.part.value}"

    @property
    def seconds(self) -> float:
        return _SECONDS.get(self.part, _USUAL_SECONDS)

    def holds(self, library: Provable) -> bool | None:
        """It gives None if the proof does not cover this build."""
        (proof,) = prove(library, [self.part], [self.symbol])
        return not proof.failures if proof.findings else None


def _symbol(library: Provable, name: str) -> str:
    """A claim may be about a static function, which has no prefix."""
    prefixed = library.symbol(name)
    return prefixed if prefixed in library.target.image.symbols else name


class ProofSteps:
    def __init__(self, library: Provable, functions: Functions) -> None:
        public = [function.name for function in library.interface.external]
        names = {part: [c.subject for c in r.claims] for part, r in reaches_of(library).items()}
        names |= {ProofPart.STACK: public, ProofPart.SECRETS: public}
        self._subjects = {p: {_symbol(library, name) for name in each} for p, each in names.items()}
        self._library, self._functions = library, functions
        self._holding: dict[ProofStep, bool | None] = {}

    def holds_as_generated(self, step: ProofStep) -> bool:
        if step not in self._holding:
            self._holding[step] = step.holds(self._library)
        return bool(self._holding[step])

    def settling(self, changed: Collection[str]) -> list[ProofStep]:
        """Lists proofs that together show the model's result for every input, if there are any."""
        kernels = self._subjects.get(ProofPart.ARITHMETIC, set())
        found, is_cut_off = self._functions.nearest(changed, kernels)
        public = found & self._subjects[ProofPart.SECRETS]  # which clears its own registers
        parts = ((ProofPart.ARITHMETIC, found), (ProofPart.SECRETS, public)) if is_cut_off else ()
        return [ProofStep(part, symbol) for part, symbols in parts for symbol in sorted(symbols)]

    def queues(self, changed: Collection[str]) -> Mapping[str, list[ProofStep]]:
        found = defaultdict(list)
        for part, symbols in self._subjects.items():
            near = self._functions.nearest(changed, symbols)[0] if changed else symbols
            for step in (ProofStep(part, symbol) for symbol in sorted(near)):
                found[step.check].append(step)
        return found
