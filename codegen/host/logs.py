"""Finds values in a terminal's log, among greetings, labels, timestamps and noise.

There is one rule, which knows no terminal. A *stretch* is hex that is spelled one way: words of
one width with one separator. A value is a whole stretch, or the stretches that end consecutive
lines behind a like margin. A value is never cut out of a longer one, nor put together from two.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import groupby, islice, pairwise
from typing import NamedTuple

from codegen.host.hex_text import SEPARATORS, ByteOrderError, NotHexError, parse_hex, plain_lines

# Noise may touch a long word, but a short one that touches a letter is part of ordinary text.
_WORD = re.compile(
    r"(?:(?:0x|\\x)[0-9a-f]+?(?=0x|[^0-9a-f]|$))+|[0-9a-f]{8,}|\b[0-9a-f]+\b", re.I | re.ASCII
)
_WIDEST_GROUP = 32  # digits; a wider word is a value by itself
_WIDEST_WRAP = 512  # columns; nothing wraps a line that is wider
_TIGHT_GAPS = (":", ".", "-", "/", ",")
_MOST_WORDS = 40_000  # about half a second's search
_DENSE = re.compile(
    r"(?:[0-9a-f]{2}[ ,:-]{0,2}(?:0x|\\x)?){12}|(?:\b\w\w?[ ,]+){16}", re.I | re.ASCII
)
_LONG_STRETCH = 16  # digits; a shorter one is a timestamp or a reading


class Value(NamedTuple):
    first_line: int
    last_line: int
    data: bytes

    @property
    def place(self) -> str:
        is_one = self.first_line == self.last_line
        return str(self.first_line) if is_one else f"{self.first_line}-{self.last_line}"


class _Stretch(NamedTuple):
    line: int
    text: str
    margin: str  # what stands before it, with any number for any other
    stop: int  # the column where it ends

    @property
    def digits(self) -> int:
        return len(re.sub(r"(?i)0x|[^0-9a-f]", "", self.text))


class Log:
    """Splits a text into stretches once, for all the questions that are asked of it."""

    def __init__(self, text: str) -> None:
        lines = plain_lines(text)
        self._lines = _searchable(lines)
        self._stretches = {n: _stretches(n, line) for n, line in self._lines.items()}
        self._last_line = len(lines)  # if it holds anything, the log was cut within it
        self.has_swappable_hex = False  # known once `values` has been called

    def values(self, sizes: Sequence[int] | None = None) -> list[Value]:
        """Returns the values of these rising sizes. Without sizes, some may overlap."""
        alone = {stretch for stretches in self._stretches.values() for stretch in stretches}
        ends = [
            stretches[-1]
            for number, stretches in self._stretches.items()
            if stretches and not SEPARATORS.sub("", self._lines[number][stretches[-1].stop :])
        ]
        found, before = [], {end.line + 1: end for end in ends}
        for block in _blocks(ends):
            for piece in _pieces(block):
                if len(piece) > 2 and _is_shorter(piece[-1], piece[0]):
                    alone.remove(piece[-1])  # the end of a wrapped value is no value by itself
                found += self._wrapped(before.get(piece[0].line), piece, sizes)
        found += [value for stretch in alone for value in self._value([stretch], sizes)]
        return sorted(found)

    @property
    def long_digits(self) -> int:
        """Counts the hex digits that are not part of a timestamp or a reading."""
        counts = (stretch.digits for line in self._stretches.values() for stretch in line)
        return sum(count for count in counts if count >= _LONG_STRETCH)

    def damaged_rival(self, value: Value, other_sizes: Collection[int]) -> int | None:
        """Returns a line that may hold another such value, which has lost or gained something.

        That is a line with about as many digits, or a later one that starts as the value does or
        has half its digits. A log may start in the middle of a value, so earlier lines count less.
        """
        is_other_item = {}
        for other in sorted(self.values(), key=lambda other: len(other.data)):
            lines = range(other.first_line, other.last_line + 1)
            is_other_item.update(dict.fromkeys(lines, len(other.data) in other_sizes))
        opening = self._opening(value.first_line)
        label, is_wrapped = opening[0][0], value.first_line < value.last_line
        for number, stretches in self._stretches.items():
            is_later = number > value.last_line
            if is_later and is_wrapped and self._opening(number) == opening:
                return number
            if is_other_item.get(number) or value.first_line <= number <= value.last_line:
                continue
            long = [stretch for stretch in stretches if stretch.digits >= _LONG_STRETCH]
            share = sum(stretch.digits for stretch in long) / (2 * len(value.data))
            starts = long[:1] or (stretches[-1:] if number == self._last_line else [])
            is_alike = any(self._label(stretch) == label for stretch in starts)
            if (0.5 if is_later else 0.9) < share < 1.1 or (is_later and is_alike):
                return number
        return None

    def _opening(self, first: int) -> list[tuple[str, int]]:
        """Returns the label and the length of the longest stretch, in this line and the next."""
        lines = (self._stretches[n] for n in (first, first + 1) if n in self._stretches)
        longest = (max(stretches, key=lambda stretch: len(stretch.text)) for stretches in lines)
        return [(self._label(stretch), len(stretch.text)) for stretch in longest]

    def _label(self, stretch: _Stretch) -> str:
        return _margin(self._lines[stretch.line][: stretch.stop - len(stretch.text)])

    def _wrapped(
        self, head: _Stretch | None, span: list[_Stretch], sizes: Sequence[int] | None
    ) -> list[Value]:
        """Finds a value across lines. A terminal gives only the first part, `head`, a margin."""
        first = span[0]
        if head and head.margin and not first.margin and first.stop <= head.stop <= _WIDEST_WRAP:
            whole = self._value([head, *span], sizes) if len(head.text) > _WIDEST_GROUP else []
            if whole:
                return whole
        return self._value(span, sizes) if len(span) > 1 else []

    def _value(self, stretches: Sequence[_Stretch], sizes: Sequence[int] | None) -> list[Value]:
        """Returns one value or none."""
        text = "\n".join(stretch.text for stretch in stretches)
        if len(text) < (_LONG_STRETCH if sizes is None else sizes[0]):  # most of a long log
            return []
        try:
            data = parse_hex(text)
        except NotHexError as error:
            if isinstance(error, ByteOrderError) and len(text) > 2 * _WIDEST_GROUP:
                self.has_swappable_hex = True
            return []
        is_wanted = sizes is None or len(data) in sizes
        return [Value(stretches[0].line, stretches[-1].line, data)] if is_wanted else []


def _searchable(lines: list[str]) -> dict[int, str]:
    """Returns the lines by their numbers. A table of readings would take many seconds to search.

    So where there are too many words, only lines that are dense with hex are kept, each with its
    two neighbours, and where there are still too many, none.
    """
    kept = {number: line for number, line in enumerate(lines, 1) if _WORD.search(line)}
    if _has_too_many_words(kept.values()):
        dense = [number for number, line in kept.items() if _DENSE.search(line)]
        kept = {n: kept[n] for number in dense for n in range(number - 1, number + 2) if n in kept}
    return {} if _has_too_many_words(kept.values()) else kept


def _has_too_many_words(lines: Iterable[str]) -> bool:
    return any(islice(_WORD.finditer("\n".join(lines)), _MOST_WORDS, None))


def _stretches(number: int, line: str) -> list[_Stretch]:
    """Splits a line. A word between two spellings goes to the tighter or the longer one."""
    words = list(_WORD.finditer(line))
    gaps = [_gap(left, right, is_last=right is words[-1]) for left, right in pairwise(words)]
    runs = [(gap, list(run)) for gap, run in groupby(range(len(gaps)), gaps.__getitem__) if gap]
    owners = list(range(len(words)))
    for _, run in sorted(runs, key=lambda run: (run[0] in _TIGHT_GAPS, len(run[1]))):
        owners[run[0] : run[-1] + 2] = [-1 - run[0]] * (len(run) + 1)

    stretches = []
    for _, group in groupby(range(len(words)), owners.__getitem__):
        indices = list(group)
        start, stop = words[indices[0]].start(), words[indices[-1]].end()
        is_last = indices[-1] == len(words) - 1  # the margin of no other matters
        margin = _margin(line[:start]) if is_last else ""
        stretches.append(_Stretch(number, line[start:stop], margin, stop))
    return stretches


def _margin(text: str) -> str:
    return re.sub(r"\d+", "0", SEPARATORS.sub("", text))


def _gap(left: re.Match[str], right: re.Match[str], *, is_last: bool) -> str:
    """Returns what joins two words into a stretch, or nothing if they are not alike."""
    gap = re.sub(r"\s+", " ", left.string[left.end() : right.start()])
    if gap not in _TIGHT_GAPS and not SEPARATORS.fullmatch(gap):
        return ""
    (prefixed, width), (next_prefixed, next_width) = _form(left[0]), _form(right[0])
    is_remainder = is_last and next_width < width and width % 2 == next_width % 2 == 0
    are_alike = prefixed == next_prefixed and (width == next_width or is_remainder)
    return gap if are_alike and width <= _WIDEST_GROUP else ""


def _form(word: str) -> tuple[bool, int]:
    """Returns whether a word has a prefix, and its width. A byte may lack its leading zero."""
    has_prefix = word[1:2] in ("x", "X")
    return has_prefix, max(len(word) - 2 * has_prefix, 2)


def _blocks(ends: Sequence[_Stretch]) -> Iterator[list[_Stretch]]:
    """Yields the stretches of consecutive lines with a like margin."""
    for _, block in groupby(enumerate(ends), lambda end: (end[1].line - end[0], end[1].margin)):
        yield [stretch for _, stretch in block]


def _pieces(block: Sequence[_Stretch]) -> Iterator[list[_Stretch]]:
    """Splits lines into wrapped values. Those of one are equally long, but for a shorter last."""
    piece: list[_Stretch] = []
    for stretch in block:
        if piece and (
            len(piece[0].text) > _WIDEST_WRAP
            or _is_shorter(piece[-1], piece[0])
            or _is_shorter(piece[0], stretch)
        ):
            yield piece
            piece = []
        piece.append(stretch)
    yield piece


def _is_shorter(one: _Stretch, other: _Stretch) -> bool:
    words, other_words = (len(_WORD.findall(stretch.text)) for stretch in (one, other))
    if words == other_words and (words > 1 or len(other.text) <= 2):  # a byte may lack its zero
        return False
    return len(one.text) < len(other.text) - 2 * (other_words > 1)  # a space at either end
