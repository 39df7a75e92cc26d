"""Edits assembly: an instruction is dropped, is swapped for its kin, or has a constant moved.

It reads the source, so a line of a macro or of a repeated block is edited once for all its copies.
"""

import re
from collections.abc import Iterator

from tools.mutants.mutant import Edit, blank, moved

# fmt: off
_KIN = {
    "add": "adc", "adc": "add", "sub": "sbc", "sbc": "sub", "subi": "sbci", "sbci": "subi",
    "cp": "cpc", "cpc": "cp", "adiw": "sbiw", "sbiw": "adiw", "inc": "dec", "dec": "inc",
    "or": "eor", "eor": "or", "and": "or", "andi": "ori", "ori": "andi", "com": "neg", "neg": "com",
    "lsl": "rol", "rol": "lsl", "lsr": "asr", "asr": "lsr", "ror": "lsr", "movw": "mov",
    "mul": "muls", "muls": "mul", "mulsu": "mul", "sbrc": "sbrs", "sbrs": "sbrc",
    "breq": "brne", "brne": "breq", "brlo": "brlt", "brsh": "brge", "brlt": "brlo", "brge": "brsh",
    "brcc": "brcs", "brcs": "brcc", "brpl": "brmi", "brmi": "brpl", "brtc": "brts", "brts": "brtc",
    "brid": "brie", "brie": "brid",
}
# fmt: on
_WITH_CONSTANT = {"ldi", "subi", "sbci", "andi", "ori", "cpi", "adiw", "sbiw", "sbrc", "sbrs"}
_TABLES = {".byte", ".word"}
_COMMENT = re.compile(r"/\*.*?\*/|;[^\n]*", re.DOTALL)
_STATEMENT = re.compile(r"[ \t]*(?:[\w.\\@]+:[ \t]*)?(([\w.\\]+)(?![\w:])[^\n]*?)[ \t]*$", re.M)
_SCOPE = re.compile(r"[ \t]*\.macro\s+(\w+)|([A-Za-z]\w*):")
_NUMBER = re.compile(r"(?<![\w.%\\])(?:0x[0-9a-fA-F]+|[1-9]\d*|0)\b")


def without_comments(source: str) -> str:
    return _COMMENT.sub(lambda comment: blank(comment[0]), source)


def edits(code: str) -> Iterator[Edit]:
    scope, is_in_function = "", True
    for line in re.finditer(r".+", code):
        if start := _SCOPE.match(line[0]):
            scope, is_in_function = start[1] or start[2], not start[1]
        for change in changes(code, *line.span()):
            yield Edit(scope, *change, is_in_function)


def changes(code: str, start: int, stop: int) -> Iterator[tuple[int, int, str]]:
    """Yields those of the one statement in that span, each as a span and its replacement."""
    if not (statement := _STATEMENT.match(code, start, stop)):
        return
    operation = statement[2]
    if not operation.startswith("."):
        yield *statement.span(1), ""
    if operation in _KIN:
        yield *statement.span(2), _KIN[operation]
    if operation in _WITH_CONSTANT | _TABLES:
        operands = max(code.find(",", start, stop), statement.end(2))
        if number := _NUMBER.search(code, operands, stop):
            yield *number.span(), moved(number[0], -1 if int(number[0], 0) else 1)
