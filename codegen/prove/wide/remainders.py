"""Claims that the assembly of a remainder does what its plan has shown to be exact.

The code is cut at its two labels. At each, the registers must hold the plan's sums, and then go on
as fresh unknowns. So each stretch is proven for all that the one before may leave.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from codegen.kernels.remainders import UNIT, Digit, Remainder, Sum
from codegen.prove.arithmetic.bench import Bench
from codegen.prove.findings import NotProven
from codegen.prove.symbolic.addresses import Address
from codegen.prove.symbolic.semantics import Op, Output
from codegen.prove.symbolic.values import Step, Value
from codegen.prove.wide import Form, Wide, number, require_multiple

_ESTIMATE, _SUM = 18, 22  # their lowest registers
_RESULT_END = 26
_WRAPS = slice(_ESTIMATE + 2, _ESTIMATE + 4)


@dataclass(frozen=True)
class RemainderClaim:
    plan: Remainder

    @property
    def subject(self) -> str:
        return self.plan.name

    @property
    def statement(self) -> str:
        plan = self.plan
        known = f" of an integer within {plan.wraps.bound:,}" if plan.wraps else ""
        ranges = " and ".join(str(list(word)) for word in plan.words)
        return f"{plan.about}, in [0, {plan.modulus - 1}], for words{known} in {ranges}"

    def check(self, bench: Bench) -> None:
        _Run(self.plan, bench).check()


class _Repeatable(Wide):
    """A sign that is flipped twice gives the same form, so that the two cancel without a solver."""

    def __init__(self) -> None:
        super().__init__()
        self._steps: dict[tuple[Value, ...], Step] = {}

    def output(self, step: Step, output: Output) -> Value:
        if step.op is Op.SUB:
            step = self._steps.setdefault((step.a, step.b, step.c), step)
        return super().output(step, output)


class _Run:
    def __init__(self, plan: Remainder, bench: Bench) -> None:
        self._plan, self._bench, self._wide = plan, bench, _Repeatable()
        step, words = 2 * plan.stride, [self._wide.inputs(2) for _ in plan.words]
        memory = [self._wide.junk(8)] * (step * (len(words) - 1) + 2)
        for index, word in enumerate(words):
            memory[step * index : step * index + 2] = word
        self._memory, self._words, self._rest = memory, words, list[Value]()
        self._machine = bench.machine(self._wide, {"words": list(memory)})

    def check(self) -> None:
        plan, machine = self._plan, self._machine
        if plan.lifted:
            self._cut("counted", self._at_count)
        self._cut("summed", self._at_sum)
        machine.call(self._bench.program.entry(plan.name), Address("words", 0))
        if machine.before or machine.buffers["words"] != self._memory:
            raise NotProven("it passes one of its labels by, or changes its input")
        rest, modulus = number(self._rest), plan.modulus
        if plan.is_masked:
            wanted = rest.divided(modulus)[1]
        else:
            wanted = rest - (rest - modulus + (1 << 24)).divided(1 << 24)[0] * modulus
        size = 4 if plan.c_type == "uint32_t" else 2
        self._require(_RESULT_END - size, size, wanted, "the result")

    def _cut(self, label: str, check: Callable[[], None]) -> None:
        name = f"{label}.{self._bench.library.symbol(self._plan.name)}"
        if not (symbol := self._bench.program.image.symbols.get(name)):
            raise NotProven(f"it lacks the label {name}")

        def once() -> None:
            del self._machine.before[symbol.address]
            check()

        self._machine.before[symbol.address] = once

    def _at_count(self) -> None:
        lifted, most = self._plan.lifted, self._plan.most_wraps
        assert lifted
        self._require(_ESTIMATE, 4, self._estimate(lifted) + UNIT // 2, "the count of wraps")
        self._words.append([*self._wide.inputs(2)] if most > 0xFF else [*self._wide.inputs(1), 0])
        self._machine.registers[_WRAPS] = self._words[-1]

    def _at_sum(self) -> None:
        plan, registers, size = self._plan, self._machine.registers, self._plan.rest_bytes
        rest = self._weighted(plan.total.digits, plan.total.weights) + plan.total.start
        if not plan.is_masked:
            width = plan.estimate_bytes
            self._require(_ESTIMATE, width, self._estimate(plan.total), "the estimate")
            rest -= number(registers[_ESTIMATE + 2 : _ESTIMATE + width]) * plan.modulus
        self._require(_SUM, size, rest, "the sum")
        self._rest = self._wide.inputs(size)
        registers[_SUM : _SUM + size] = self._rest

    def _require(self, first: int, size: int, wanted: Form, what: str) -> None:
        """The plan has shown that the wanted value fits these registers."""
        held = number(self._machine.registers[first : first + size])
        require_multiple(held - wanted, 256**size, f"{what} is not the plan's")

    def _estimate(self, total: Sum) -> Form:
        shares = [total.share(weight) for weight in total.weights]
        return self._weighted(total.digits, shares) + total.share(total.start)

    def _weighted(self, digits: Sequence[Digit], weights: Sequence[int]) -> Form:
        terms = zip(map(self._digit, digits), weights, strict=True)
        return sum((digit * weight for digit, weight in terms), Form.of(0))

    def _digit(self, digit: Digit) -> Form:
        byte = self._words[digit.word][digit.byte]
        return number([self._machine.result(Op.SUB, byte, digit.flip) if digit.flip else byte])
