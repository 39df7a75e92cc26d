"""Follows every way through a function whose branches depend on data."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import closing

import z3

from codegen.chips.decoder import Decoded
from codegen.prove.findings import NotProven
from codegen.prove.program import Program
from codegen.prove.solver import Example, Formula, Solver
from codegen.prove.symbolic.machine import FIRST_ARGUMENT, Argument
from codegen.prove.symbolic.placed import PlacedMachine
from codegen.prove.symbolic.semantics import PRODUCTS, computed
from codegen.prove.symbolic.terms import Choice, Input, Operation, Term, Terms, history
from codegen.prove.symbolic.values import Unknown, Value

MOST_PATHS = 64  # of one call. A loop that ends at the first difference has more
_STEPS = 200_000_000  # about eight times what ML-KEM-1024's ciphertexts need
_MOST_INSTRUCTIONS = 1_000_000  # on one path, without those of the kernels
_WIDTH = 17  # bits, which hold whatever an instruction computes before it is cut to a byte


class Path:
    """Holds one way through a function, with its terms and what its branches say of them."""

    def __init__(self, solver: Solver, planned: Sequence[int]) -> None:
        self.terms = Terms()
        self.outcomes: list[int] = []  # of its branches on data
        self.others: list[list[int]] = []  # the outcomes that lead to the paths that it has left
        self._solver, self._planned = solver, planned
        self._conditions: list[Formula] = []
        self._vectors: dict[Term, Formula] = {}
        self._known: dict[Term, int] = {}
        self._first_after_return = 0  # the number of a term

    def example(self, *formulas: Formula) -> Example | None:
        """Gives inputs that take this path and satisfy the formulas, or None if there are none."""
        if any(z3.is_false(z3.simplify(formula)) for formula in formulas):
            return None
        return self._solver.example(*self._conditions, *formulas)

    def refute(self, mistake: str, *formulas: Formula) -> None:
        """Raises NotProven if the formulas, which describe a mistake, can hold on this path."""
        if self.example(*formulas):
            raise NotProven(mistake)

    def assume(self, *formulas: Formula) -> None:
        """Leaves out the inputs for which a formula does not hold. Some must remain."""
        self._conditions += formulas
        if not self.example():
            raise NotProven("what the proof assumes holds for no input")

    def outcome(self, condition: Term) -> int:
        """Takes one side of a branch, and notes the other if some input takes that one too."""
        vector = self.vector(condition)
        if len(self.outcomes) < len(self._planned):
            taken = self._planned[len(self.outcomes)]
        else:
            taken, *others = (value for value in (0, 1) if self.example(vector == value))
            self.others += [[*self.outcomes, other] for other in others]
        self.outcomes.append(taken)
        self._conditions.append(vector == taken)
        return taken

    def end(self) -> None:
        """Notes that the function has returned."""
        self._first_after_return = self.terms.junk(1).number

    def has_met(self, terms: Sequence[Term]) -> bool:
        """Tells whether these existed while the function ran, and not just in its definition."""
        return all(term.number < self._first_after_return for term in terms)

    def only_value(self, term: Term) -> int | None:
        """Gives the term's value if it is the same for every input that takes this path."""
        if term not in self._known:
            example = self.example()
            assert example
            value = example.value_of(self.vector(term))
            if self.example(self.vector(term) != value):
                return None
            self._known[term] = value
        return self._known[term]

    def differ(self, ours: Sequence[Value], theirs: Sequence[Value]) -> Formula:
        """Gives the formula that two strings of bytes are not the same."""
        pairs = [(a, b) for a, b in zip(ours, theirs, strict=True) if a != b]
        if not pairs:
            return z3.BoolVal(False, self._solver.context)
        return z3.Or([self.vector(a) != self.vector(b) for a, b in pairs])

    def number(self, values: Sequence[Value]) -> Formula:
        """Gives the bit vector that these bytes spell, lowest first."""
        parts = [z3.Extract(7, 0, self.vector(value)) for value in reversed(values)]
        return z3.Concat(parts) if len(parts) > 1 else parts[0]

    def vector(self, value: Value) -> Formula:
        if type(value) is int:
            return z3.BitVecVal(value, _WIDTH, self._solver.context)
        if not isinstance(value, Term):
            cause = value if type(value) is Unknown else Unknown("it is no data")
            raise NotProven(f"a result cannot be followed: {cause.reason}", cause.address)
        for term in history([value], self._vectors):
            self._vectors[term] = self._translated(term)
        return self._vectors[value]

    def close(self) -> None:
        """Frees the formulas. z3 takes seconds to delete a context that still has some."""
        self._vectors.clear()
        self._conditions.clear()

    def _translated(self, term: Term) -> Formula:
        """Translates a term. The instructions' formulas serve bit vectors as they do integers."""
        if isinstance(term, Input):
            free = z3.BitVec(f"input {term.number}", term.bits, self._solver.context)
            return z3.ZeroExt(_WIDTH - term.bits, free)
        a, b, c = map(self.vector, term.operands)
        if isinstance(term, Choice):
            return z3.If(a == 1, b, c)
        assert isinstance(term, Operation)
        if term.output != "z":
            return computed(term.op, term.output, a, b, c)
        result = computed(term.op, "result", a, b, c)
        if term.op in PRODUCTS:
            result |= computed(term.op, "high", a, b, c)
        return z3.If(result == 0, self.vector(1), self.vector(0))


class PathMachine(PlacedMachine):
    """Takes the branches that its path chooses."""

    def __init__(
        self,
        program: Program,
        path: Path,
        buffers: Mapping[str, list[Value]],
        in_flash: Collection[str] = (),
    ) -> None:
        super().__init__(program, path.terms, buffers, in_flash)
        self.path = path

    def call(self, entry: int, *arguments: Argument) -> None:
        super().call(entry, *arguments)
        self.path.end()

    def given(self, index: int, width: int = 2) -> Formula:
        """Gives an argument that may depend on data. After a call, the first is its result."""
        low = FIRST_ARGUMENT - 2 * index
        return self.path.number(self.registers[low : low + width])

    def returns_other_than(self, result: int) -> Formula:
        """Gives the formula that the function which has run did not return this `int`."""
        returned = self.registers[FIRST_ARGUMENT : FIRST_ARGUMENT + 2]
        return self.path.differ(returned, result.to_bytes(2, "little", signed=True))

    @property
    def most_instructions(self) -> int:
        return _MOST_INSTRUCTIONS

    def known(self, value: Value) -> int:
        if isinstance(value, Term) and (only := self.path.only_value(value)) is not None:
            return only
        return super().known(value)

    def _outcome(self, found: Decoded, condition: Value) -> int:
        if len(self.path.others) >= MOST_PATHS:
            raise NotProven(f"data leads it along more than {MOST_PATHS} paths", self.pc)
        return self.path.outcome(condition)


def on_every_path(check: Callable[[Path], None]) -> None:
    """Calls `check`, which runs a function from its start, once for each path that inputs take."""
    solver = Solver("QF_BV", _STEPS)
    waiting: list[list[int]] = [[]]
    for _ in range(MOST_PATHS):
        path = Path(solver, waiting.pop())
        with closing(path):
            check(path)
        if not (waiting := waiting + path.others):
            return
    raise NotProven(f"data leads it along more than {MOST_PATHS} paths")
