"""Edits C as tree-sitter parses it: operators, bounds, casts, statements and guards.

A macro's body and the assembly in a string are edited too. The conditions of `#if` are not.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import tree_sitter_c
from tree_sitter import Language, Node, Parser

from tools.mutants import assembly
from tools.mutants.mutant import Edit, blank, moved

Change = tuple[int, int, str]  # a span, and what replaces it

# fmt: off
_OPERATORS = {
    "<": ["<="], "<=": ["<"], ">": [">="], ">=": [">"], "==": ["!="], "!=": ["=="],
    "+": ["-"], "-": ["+"], "*": ["+"], "/": ["*"], "%": ["/"], "<<": [">>"], ">>": ["<<"],
    "&": ["|"], "|": ["&"], "^": ["|"], "++": ["--"], "--": ["++"], "!": [""], "~": [""],
    "+=": ["-="], "-=": ["+="], "|=": ["^=", "="], "&=": ["="], "^=": ["|="],
    "<<=": [">>="], ">>=": ["<<="],
}
# fmt: on
_FEW = 8  # entries of a table, or lines alike. Of more, only the first and the last are edited
_COMPARISONS = {"<", "<=", ">", ">=", "==", "!="}
_WIDE = re.compile(r"\b(?:size_t|uintptr_t|u?int(?:16|32)_t) +(\w+(?:, \w+(?=[,;]))*)")
_COMMENT_OR_STRING = re.compile(r'/\*.*?\*/|"(?:\\.|[^"\\\n])*"', re.DOTALL)
_DIRECTIVE = re.compile(r"^#(?:.*\\\n)*.*", re.M)
_DEFINE = re.compile(r"#define (\w+)(\([^)]*\))?(.*)", re.DOTALL)
_BRACKETS = r"\((?:[^()]|\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\))*\)"
_PARSER = Parser(Language(tree_sitter_c.language()))


def without_comments(source: str) -> str:
    return _COMMENT_OR_STRING.sub(lambda m: m[0] if m[0][0] == '"' else blank(m[0]), source)


@dataclass(frozen=True)
class Definition:
    """Describes a function, a macro, or anything else at the top of a file."""

    name: str
    tree: Node
    offset: int  # from a place in the tree to the same in the file
    is_function: bool = False

    @cached_property
    def words(self) -> set[str]:
        return set(re.findall(r"\w+", _text(self.tree)))


def decorations(codes: Iterable[str]) -> re.Pattern[str]:
    """Matches attributes, and the macros that stand for them, which no parser can expect."""
    defines = [m for code in codes for d in _DIRECTIVE.findall(code) if (m := _DEFINE.match(d))]
    names = {m[1] + (_BRACKETS if m[2] else r"\b") for m in defines if "__attribute__" in m[3]}
    headings = {m[1] + _BRACKETS for m in defines if m[3].endswith("(void)")}
    return re.compile(r"\b(?:" + "|".join([*names - headings, f"__attribute__{_BRACKETS}"]) + ")")


def definitions(code: str, decoration: re.Pattern[str]) -> Iterator[Definition]:
    plain = decoration.sub(lambda found: blank(found[0]), code)
    for directive in _DIRECTIVE.finditer(code):
        if (define := _DEFINE.match(directive[0])) and "__attribute__" not in define[3]:
            head, body = "void f(void) { ", define[3].replace("\\\n", " \n")
            tree = _parsed(f"{head}{body}; }}").children[0].children[-1]
            yield Definition(define[1], tree, directive.start() + define.start(3) - len(head))
    plain = _DIRECTIVE.sub(lambda found: blank(found[0]), plain)
    # What is left of a heading like GUARD(name) is that of a function.
    plain = re.sub(r"^([A-Z]{5,}\()(\w+)\)$", _as_heading, plain, flags=re.M)
    yield from _top_level(_parsed(plain))


def _as_heading(found: re.Match[str]) -> str:
    return f"{'int':{len(found[1]) - 1}}{found[2]}()"


def _top_level(parent: Node) -> Iterator[Definition]:
    for node in parent.named_children:
        if node.type in ("linkage_specification", "declaration_list"):
            yield from _top_level(node)
        elif node.type == "function_definition":
            yield Definition(_name(node), node, 0, is_function=True)
        else:
            yield Definition(_name(node), node, 0)


def _name(node: Node) -> str:
    while inner := node.child_by_field_name("declarator"):
        node = inner
    return _text(node) if not node.children else node.type.partition("_")[0]


def edits(code: str, found: Iterable[Definition]) -> Iterator[Edit]:
    members = " ".join(re.findall(r"struct \{[^}]*", code))
    for definition in found:
        declared = _WIDE.findall(f"{members} {_text(definition.tree)}")
        wide, offset = set(re.findall(r"\w+", " ".join(declared))), definition.offset
        repeated = _repeated_lines(definition.tree)
        for node in _walk(definition.tree):
            if node.start_point.row in repeated:
                continue
            for start, stop, text in _changes(node, wide):
                span = start + offset, stop + offset
                if text != ";" or code[span[1] - 1] == ";":  # a macro's last one is ours
                    yield Edit(definition.name, *span, text, definition.is_function)


def _repeated_lines(tree: Node) -> set[int]:
    """Finds the middle of unrolled code: many assignments that differ only in their numbers."""
    alike = defaultdict(list)
    for row, line in enumerate(_text(tree).split("\n"), tree.start_point.row):
        if "= " in line and line.endswith(";"):
            alike[re.sub(r"\d+", "", line)].append(row)
    return {row for rows in alike.values() if len(rows) > _FEW for row in rows[1:-1]}


def _walk(node: Node) -> Iterator[Node]:
    """Leaves out parameters, whose bounds mean nothing, and the middle of a table."""
    if node.type in ("parameter_list", "sizeof_expression"):
        return
    yield node
    children = node.named_children
    if node.type == "initializer_list" and len(children) > _FEW:
        children = [children[0], children[-1]]
    for child in children:
        yield from _walk(child)


def _changes(node: Node, wide: set[str]) -> Iterator[Change]:
    field = node.child_by_field_name
    if (operator := field("operator")) and node.type != "pointer_expression":
        is_negation = node.type == "unary_expression" and operator.type == "-"
        for other in [""] if is_negation else _OPERATORS.get(operator.type, ()):
            yield _to(operator, other)
    match node.type:
        case "binary_expression":
            yield from _of_operands(node, wide)
        case "number_literal":
            yield from _of_number(node)
        case "argument_list":
            for argument in node.named_children:
                yield from (*_narrowed(argument, wide), *_shortened(argument))
        case "cast_expression" if re.fullmatch(r"u?int\d+_t|size_t", _text(field("type"))):
            yield node.start_byte, node.named_children[-1].start_byte, ""
        case "expression_statement" | "return_statement" | "break_statement" if _acts(node):
            yield _to(node, ";")
        case "if_statement" | "conditional_expression" if condition := field("condition"):
            yield _to(condition, "(0)")
            if field("alternative"):
                yield _to(condition, "(1)")
        case "init_declarator" if (value := field("value")) and value.type == "call_expression":
            yield _to(value, "0")
        case "string_literal":
            yield from _of_assembly(node)


def _acts(statement: Node) -> bool:
    """Says whether a statement may go. C does not define the loss of a last `return`."""
    block = statement.parent
    if statement.has_error:
        return False
    if statement.type == "return_statement" and block and block.parent:
        return block.parent.type != "function_definition"
    return not re.fullmatch(r"(\(void\)\w+,? ?)*;", _text(statement))


def _of_operands(node: Node, wide: set[str]) -> Iterator[Change]:
    left, operator, right = node.children[0], node.children[1], node.children[-1]
    if operator.type in ("&&", "||"):
        yield operator.start_byte, right.end_byte, ""
        if left.type != "binary_expression" or left.children[1].type != operator.type:
            yield left.start_byte, operator.end_byte, ""
    elif operator.type in _COMPARISONS:
        yield from (*_narrowed(left, wide), *_narrowed(right, wide))
        if operator.type in ("<", "!=") and _text(right) not in ("0", "NULL"):
            yield _to(right, f"({_text(right)}) - 1")


def _of_number(node: Node) -> Iterator[Change]:
    """Yields a number's change: an array gets shorter, and any other number larger."""
    above = node.parent
    while above and above.type.endswith("_expression"):
        above = above.parent
    step = -1 if above and above.type == "array_declarator" else 1
    if digits := re.match(r"-?(0x[0-9a-fA-F]+|[1-9]\d*|0)", _text(node)):
        yield node.start_byte, node.start_byte + digits.end(), moved(digits[0], step)


def _narrowed(node: Node, wide: set[str]) -> Iterator[Change]:
    if node.type in ("identifier", "field_expression") and re.split(r"\W", _text(node))[-1] in wide:
        yield _to(node, f"(uint8_t){_text(node)}")


def _shortened(argument: Node) -> Iterator[Change]:
    if argument.type == "sizeof_expression" or re.fullmatch(r"\w+BYTES", _text(argument)):
        yield _to(argument, f"{_text(argument)} - 1")


def _of_assembly(string: Node) -> Iterator[Change]:
    """Yields the changes of whole statements, and not of constraints or registers' names."""
    text = _text(string)
    for piece in re.finditer(r'(?:(?<=^")|(?<=\\t))([a-z][^"\\]*)(\\n|"$)?', text):
        if piece[2] == "\\n" or (piece[2] and re.fullmatch(r"ret|\w+ .*[^ ,]", piece[1])):
            for start, stop, other in assembly.changes(text, *piece.span(1)):
                yield string.start_byte + start, string.start_byte + stop, other


def _to(node: Node, text: str) -> Change:
    return node.start_byte, node.end_byte, text


def _text(node: Node | None) -> str:
    return node.text.decode() if node and node.text else ""


def _parsed(code: str) -> Node:
    """Parses the code at one byte a character, so that the tree's places are the string's."""
    return _PARSER.parse(code.encode("ascii", "replace")).root_node
