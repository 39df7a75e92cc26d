"""Of some functions a proof knows only that equal inputs give equal outputs."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

from codegen.prove.symbolic.terms import Choice, Operation, Term
from codegen.prove.symbolic.values import Value
from codegen.prove.verdicts.paths import Path


class Oracle:
    """The program and its definition ask the same oracle, so they agree if their questions do.

    An answer may be any bytes. What holds for all answers holds for those of the real function.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._asked: dict[Hashable, list[tuple[Sequence[Value], list[Value]]]] = defaultdict(list)

    def answer(self, function: Hashable, question: Sequence[Value], length: int) -> list[Value]:
        """Gives the first bytes of the function's output."""
        asked = self._asked[function, len(question)]
        answer = next((a for earlier, a in asked if self._are_same(earlier, question)), None)
        if answer is None:
            asked.append((list(question), answer := []))
        answer += self._path.terms.inputs(length - len(answer))
        return answer[:length]

    def _are_same(self, first: Sequence[Value], second: Sequence[Value]) -> bool:
        """Says whether two questions are equal. A miss is safe: it only allows more answers."""
        for a, b in zip(first, second, strict=True):
            are_followed = isinstance(a, Term | int) and isinstance(b, Term | int)
            is_computed = isinstance(a, Operation | Choice) or isinstance(b, Operation | Choice)
            if a != b and not (are_followed and is_computed):
                return False
        return self._path.example(self._path.differ(first, second)) is None
