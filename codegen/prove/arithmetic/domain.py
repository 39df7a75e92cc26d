"""This `Domain` computes modulo q. It picks among tables, XOR and sums for each step."""

from contextlib import suppress

from codegen.prove.arithmetic import sums, tables
from codegen.prove.arithmetic.lifting import Wrong, lifted_sum
from codegen.prove.arithmetic.polynomials import symbol
from codegen.prove.arithmetic.sums import Carry, Digit, Expression, is_wide
from codegen.prove.arithmetic.tables import Mixed, Table, entries_of, table_of
from codegen.prove.arithmetic.variables import Entries, Variable, interval
from codegen.prove.findings import NotProven
from codegen.prove.symbolic.semantics import Op, Output, computed
from codegen.prove.symbolic.values import Step, Unknown, Value

_UNRELATED = "it combines values of different variables in a way that cannot be followed"
_SUMS = (Op.ADD, Op.SUB)


class Modular:
    def __init__(self, q: int) -> None:
        self.q = q
        self._settling: set[Digit] = set()

    def junk(self, bits: int) -> Value:
        values = interval(0, (1 << bits) - 1)
        return table_of(Variable(values, None), values.byte(0))

    def output(self, step: Step, output: Output) -> Value:
        if step.note is None:
            if (found := _over_one_variable(step, output, step.a, step.b, step.c)) is not None:
                return found
            step.note = self._worked_out(step)
        if step.note:  # the bytes and the carry of a sum or a product
            if output == "n":
                return self._bitwise(
                    Step(Op.BIT, step.note["result"], 7, 0, step.address), "result"
                )
            found = step.note.get(output)
            return Unknown(_UNRELATED, step.address) if found is None else found
        return self._bitwise(step, output)

    def chosen(self, condition: Value, if_set: Value, if_clear: Value, address: int) -> Value:
        values = [self.tabled(value) for value in (condition, if_set, if_clear)]
        if unknown := _unknown_among(values):
            return unknown
        condition, if_set, if_clear = values
        if isinstance(condition, int):
            return if_set if condition else if_clear
        if (variable := _shared_variable(values)) is None:
            # The two ways may differ only by what the condition's variable decides.
            change = self._bitwise(Step(Op.EOR, if_set, if_clear, 0, address), "result")
            if _shared_variable([condition, change]) is None:
                return Unknown(_UNRELATED, address)
            change = self.chosen(condition, change, 0, address)
            return self._bitwise(Step(Op.EOR, if_clear, change, 0, address), "result")
        entries = tables.selected(condition.column, entries_of(if_set), entries_of(if_clear))
        return table_of(variable, entries, address)

    def tabled(self, value: Value) -> Value:
        """Gives a table, a `Mixed`, an int or an `Unknown`."""
        if type(value) is Carry:
            op = Op.SUB if value.is_borrow else Op.ADD
            top, _ = sums.added(op, 0, 0, value, value.out_of.made_at)
            return self._bitwise(Step(Op.AND, top, 1, 0, top.made_at), "result")
        if type(value) is not Digit:
            return value
        try:
            return self._table_of(value)
        except NotProven as failure:
            reason = failure.explained() if isinstance(failure, Wrong) else failure
            return Unknown(str(reason), reason.address)

    def _worked_out(self, step: Step) -> dict[Output, Value] | bool:
        """Gives False for a step that tables can do."""
        op = step.op
        if op in _SUMS:
            is_foreign = type(step.c) is Carry and step.c.is_borrow != (op is Op.SUB)
            carry_in = self.tabled(step.c) if is_foreign else step.c
            a, b, c = self._addend(step.a), self._addend(step.b), self._addend(carry_in)
            step.c, kinds = c, {type(a), type(b), type(c)}
            if Mixed in kinds or Unknown in kinds:
                return False
            if Digit in kinds or Carry in kinds or _are_unrelated([a, b, c]):
                digit, carry = sums.added(op, a, b, c, step.address)
                return {"result": digit, "c": carry}
        elif op in sums.EXACT_PRODUCTS:
            a, b = self.tabled(step.a), self.tabled(step.b)
            if type(a) is Table and type(b) is Table and a.variable is not b.variable:
                low, high, sign = sums.multiplied(op, a, b, step.address)
                return {"result": low, "high": high, "c": sign}
        return False

    def _addend(self, value: Value) -> Value:
        """Returns the value to add. A wide word may still be half built, so it is left as it is."""
        if type(value) is not Digit:
            return value
        if value.table is None and not is_wide(word := value.word):
            with suppress(NotProven):
                self._settle(word)
        return value if value.table is None else value.table

    def _bitwise(self, step: Step, output: Output) -> Value:
        a, b, c = self.tabled(step.a), self.tabled(step.b), self.tabled(step.c)
        if (found := _over_one_variable(step, output, a, b, c)) is not None:
            return found
        if unknown := _unknown_among([a, b, c]):
            return unknown
        found = tables.bitwise(step.op, output, a, b, c, step.address)
        return Unknown(_UNRELATED, step.address) if found is None else found

    def _table_of(self, digit: Digit) -> Table | int:
        if digit.table is None:
            word = digit.word
            try:
                self._settle_longest(word, word.index(digit) + 1)
            except NotProven:
                # The low byte of a wide product, which a Montgomery step is about to clear.
                if digit is not word[0] or not is_wide(word):
                    raise
                self._set_apart(digit)
        assert digit.table is not None
        return digit.table

    def _set_apart(self, digit: Digit) -> None:
        """Makes it a variable with a symbol of its own, which has to cancel before the end."""
        values = interval(0, 255)
        variable = Variable(values, symbol(-1 - digit.serial))
        digit.settle(table_of(variable, values.byte(0), digit.made_at))

    def _settle_longest(self, word: list[Digit], fewest: int) -> None:
        """Settles the word, or less of it if a last carry means nothing, as after signed values."""
        try:
            self._settle(word)
        except NotProven as failure:
            if len(word) <= max(2, fewest):
                raise
            try:
                self._settle_longest(word[:-1], fewest)
            except NotProven:
                raise failure from None

    def _settle(self, word: list[Digit]) -> None:
        if (top := word[-1]) in self._settling:
            raise NotProven("the carries of this sum do not add up", top.made_at)
        self._settling.add(top)
        try:
            terms = self._without_digits(sums.value_of(word))
        finally:
            self._settling.remove(top)
        values, meaning = lifted_sum(terms, len(word), self.q, top.made_at)
        variable = Variable(values, meaning, top.made_at)
        for index, digit in enumerate(word):
            digit.settle(table_of(variable, values.byte(index), digit.made_at))

    def _without_digits(self, expression: Expression) -> Expression:
        """Removes digits, which are left where a carry was thrown away or a byte was used alone."""
        while digits := [term for term in expression if type(term) is Digit]:
            digit = max(digits, key=lambda term: term.serial)  # the others may cancel with its past
            if digit.table is None and sums.is_whole(digit):
                value = digit.expression
            elif digit.table is not None or not is_wide(digit.word):
                value = sums.exactly(self._table_of(digit))
            elif digit.above and digit.word[-1] not in self._settling:
                self._set_apart(digit)
                continue
            else:
                raise NotProven("overflow: a carry out of this sum is lost", digit.made_at)
            expression = sums.substituted(expression, digit, value)
        return expression


def _over_one_variable(step: Step, output: Output, a: Value, b: Value, c: Value) -> Value:
    """Computes on ints and on tables that share their variable, and gives None for other operands.

    Most instructions take this path, so it is written for speed.
    """
    variable: Variable | None = None
    operands: list[Entries] = []
    for operand in (a, b, c):
        if type(operand) is Digit:
            operand = operand.table
        if type(operand) is int:
            operands.append(operand)
        elif type(operand) is Table and (variable is None or variable is operand.variable):
            variable = operand.variable
            operands.append(operand.column)
        else:
            return None
    if variable is None:
        return computed(step.op, output, *operands)
    return table_of(variable, tables.tabled(step.op, output, *operands), step.address)


def _unknown_among(values: list[Value]) -> Unknown | None:
    return next((value.another() for value in values if isinstance(value, Unknown)), None)


def _shared_variable(values: list[Value]) -> Variable | None:
    if not all(isinstance(value, Table | int) for value in values):
        return None
    variables = {value.variable for value in values if isinstance(value, Table)}
    return variables.pop() if len(variables) == 1 else None


def _are_unrelated(values: list[Value]) -> bool:
    return len({value.variable for value in values if type(value) is Table}) > 1
