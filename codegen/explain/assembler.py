"""Expands the macros of a generated source as the assembler would, and counts their cycles.

So a lesson shows the very instructions that are emitted, and needs no toolchain for it.
"""

import ast
import contextlib
import operator
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from codegen.chips.instructions import cycles_of

_OPERATORS: dict[type[ast.AST], Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.floordiv,
    ast.Mod: operator.mod,
    ast.BitAnd: operator.and_,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_STATEMENT = re.compile(
    r"\s*(?:(?P<label>[\w.]+):)?\s*(?P<name>[^\s;/]*)\s*(?P<operands>.*?)\s*"
    r"(?:(?:;|/\*)\s*(?P<comment>.*?)\s*(?:\*/)?)?\s*"
)
_KEYWORD = re.compile(r"\w+=[^=]")
_MARK = re.compile(r"\S*\\@:")  # a label for the proofs
_CLOSERS = {
    ".macro": ".endm",
    ".if": ".endif",
    ".ifnb": ".endif",
    ".irp": ".endr",
    ".rept": ".endr",
}


class Statement(NamedTuple):
    number: int  # of its line, from 0
    label: str
    name: str  # of the instruction, macro or directive
    operands: str
    comment: str

    @property
    def code(self) -> str:
        return f"{self.name:7} {self.operands}".strip()

    @property
    def cycles(self) -> int:
        """The cycles on an ATmega. A branch takes one more when it is taken."""
        return cycles_of(self.name)

    @property
    def arguments(self) -> list[str]:
        return [part.strip() for part in self.operands.split(",") if part.strip()]


@dataclass(frozen=True)
class _Macro:
    parameters: list[str]
    body: list[Statement]

    def bind(self, arguments: list[str]) -> dict[str, str]:
        values = {}
        named = dict(argument.split("=") for argument in arguments if _KEYWORD.match(argument))
        arguments = [argument for argument in arguments if not _KEYWORD.match(argument)]
        for index, parameter in enumerate(self.parameters):
            name, _, default = parameter.removesuffix(":vararg").partition("=")
            given = arguments[index : None if parameter.endswith(":vararg") else index + 1]
            values[name] = ", ".join(given) or named.get(name, default)
        return values


class Listing:
    """Holds a source file's macros, and the statements outside them."""

    def __init__(self, text: str) -> None:
        self.macros: dict[str, _Macro] = {}
        self.statements: list[Statement] = []
        self.after_macros = 0  # a line at which every macro is known
        remaining = _parse(text)
        for statement in remaining:
            if statement.name == ".macro":
                name, *parameters = statement.operands.replace(",", " ").split()
                body = self._block(statement, remaining)
                self.macros[name] = _Macro(parameters, body)
                self.after_macros = (body[-1] if body else statement).number + 2
            else:
                self.statements.append(statement)

    def function(self, label: str) -> list[Statement]:
        """Returns the statements from a label up to the first return."""
        start = next(i for i, s in enumerate(self.statements) if s.label == label) + 1
        end = next(i for i, s in enumerate(self.statements) if i >= start and s.name == "ret")
        return self.statements[start:end]

    def use_of(self, macro: str) -> Statement:
        """Returns an invocation of a macro that has no parameters."""
        return Statement(self.after_macros, "", macro, "", "")

    def expand(self, statements: list[Statement]) -> list[Statement]:
        """Returns the statements' instructions, among the comments and their macros' names."""
        return list(self._expand(statements, self._symbols_at(statements[0].number)))

    def _symbols_at(self, number: int) -> dict[str, int]:
        symbols: dict[str, int] = {}
        for statement in (s for s in self.statements if s.number < number):
            if statement.name == ".set":
                name, _, expression = statement.operands.partition(",")
            elif statement.operands.startswith("="):
                name, expression = statement.name, statement.operands[1:]
            else:
                continue
            with contextlib.suppress(KeyError, SyntaxError):  # an address, or a name from C
                symbols[name] = _evaluate(expression, symbols)
        return symbols

    def _expand(self, lines: Iterable[Statement], symbols: dict[str, int]) -> Iterator[Statement]:
        remaining = iter(lines)
        for statement in remaining:
            if statement.name in self.macros:
                macro = self.macros[statement.name]
                use = " ".join(statement.code.split())
                yield statement._replace(name="", operands="", comment=use)
                bodies = [_substituted(macro.body, macro.bind(statement.arguments))]
            elif statement.name in (".if", ".ifnb"):
                holds, fails = _branches(self._block(statement, remaining))
                test = statement.operands
                is_true = _evaluate(test, symbols) if statement.name == ".if" else test.strip()
                bodies = [holds if is_true else fails]
            elif statement.name == ".irp":
                (name, *values), body = statement.arguments, self._block(statement, remaining)
                bodies = [_substituted(body, {name: value}) for value in values]
            elif statement.name == ".rept":
                bodies = [self._block(statement, remaining)] * _evaluate(
                    statement.operands, symbols
                )
            else:
                bodies = []
                yield statement
            for body in bodies:
                yield from self._expand(body, symbols)

    @staticmethod
    def _block(opener: Statement, remaining: Iterator[Statement]) -> list[Statement]:
        """Takes the statements up to the directive that closes `opener`."""
        body: list[Statement] = []
        depth = 1
        for statement in remaining:
            depth += (statement.name in _CLOSERS) - (statement.name in _CLOSERS.values())
            if not depth:
                return body
            body.append(statement)
        raise ValueError(f"{opener.name} on line {opener.number + 1} is never closed")


def _parse(text: str) -> Iterator[Statement]:
    def blanked(comment: re.Match[str]) -> str:
        return "\n" * comment[0].count("\n") or comment[0]

    for number, line in enumerate(re.sub(r"(?s)/\*.*?\*/", blanked, text).splitlines()):
        match = _STATEMENT.fullmatch(line)
        if match and line.strip() and not line.startswith("#") and not _MARK.match(line):
            yield Statement(number, **match.groupdict(""))


def _branches(body: list[Statement]) -> tuple[list[Statement], list[Statement]]:
    """Splits a conditional at its own .else or .elseif."""
    depth = 0
    for index, statement in enumerate(body):
        depth += statement.name.startswith(".if") - (statement.name == ".endif")
        if not depth and statement.name == ".else":
            return body[:index], body[index + 1 :]
        if not depth and statement.name == ".elseif":
            closed = [*body[index + 1 :], statement._replace(name=".endif")]
            return body[:index], [statement._replace(name=".if"), *closed]
    return body, []


def _substituted(body: list[Statement], values: dict[str, str]) -> list[Statement]:
    def fill(text: str) -> str:
        return re.sub(r"\\(\w+)", lambda use: values.get(use[1], use[0]), text).replace("\\()", "")

    return [s._replace(name=fill(s.name), operands=fill(s.operands)) for s in body]


def _evaluate(expression: str, symbols: dict[str, int]) -> int:
    def value(node: ast.expr) -> int:
        match node:
            case ast.Constant(int(number)):
                return number
            case ast.Name(name):
                return symbols[name]
            case ast.UnaryOp(ast.USub(), operand):
                return -value(operand)
            case ast.BinOp(left, sign, right):
                return _OPERATORS[type(sign)](value(left), value(right))
            case ast.Compare(left, [relation], [right]):
                return _OPERATORS[type(relation)](value(left), value(right))
            case ast.BoolOp(connective, operands):
                return (all if isinstance(connective, ast.And) else any)(map(value, operands))
        raise SyntaxError(f"cannot evaluate {expression}")

    in_python = expression.strip().replace("&&", " and ").replace("||", " or ")
    return value(ast.parse(in_python, mode="eval").body)
