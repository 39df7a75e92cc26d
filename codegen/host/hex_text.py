"""Hex as people paste it from a serial monitor, a terminal or a C array."""

import re
import string
from collections import Counter
from typing import NamedTuple

from rlwe_ref.text import decoded_text

SEPARATORS = re.compile(r"""[\s,;:{}\[\]"']+""")
_LINE_END = re.compile(r"\r{0,2}\n|\r")  # as an editor counts them
_CONTROL_SEQUENCE = re.compile(r"\x1b\[[\d;?]*[A-Za-z]")  # colours, and moves of the cursor
_PREFIX = re.compile(r"0x|\\x", re.IGNORECASE)
_DIGITS = re.compile(r"[0-9a-fA-F]+")
_NARROWEST_WRAP = 8  # shorter lines are numbers of their own, probably decimal
_NUMBER_WIDTHS = range(4, 17)  # digits; `od -x` and its like print such numbers, low byte last
_MANY_BYTES = 16


class NotHexError(ValueError):
    """The text is not hex. The message says where."""


class ByteOrderError(NotHexError):
    """The hex is in numbers of several bytes, which some tools swap and others do not."""


class _Word(NamedTuple):
    line: int
    digits: str


def is_text(data: bytes) -> bool:
    """Says whether the data is mostly ASCII text, as only a short random run can be."""
    text = decoded_text(data)
    return bool(text) and len(re.sub(r"[ -~\s]+", "", text)) <= len(text) // 8


def plain_lines(text: str) -> list[str]:
    return _LINE_END.split(_CONTROL_SEQUENCE.sub("", text))


def hex_or_none(data: bytes, most: int) -> bytes | None:
    """Returns the bytes of a file that is all hex, unless it plainly has more than `most`."""
    if len(data) - len(data.translate(None, string.hexdigits.encode())) > 3 * most:  # as in 0xff
        return None
    try:
        return parse_hex(decoded_text(data))
    except NotHexError:
        return None


def parse_hex(text: str) -> bytes:
    """Returns the bytes. Where their boundaries or their order are in doubt, it does not guess."""
    words = [
        word for number, line in enumerate(plain_lines(text), 1) for word in _words(number, line)
    ]
    longest = max((len(word.digits) for word in words), default=0)
    if longest <= 2:
        return _separate_bytes(_rejoined(words))

    digits = "".join(word.digits for word in words)
    is_one_run = longest >= _NARROWEST_WRAP and len({word.line for word in words}) == len(words)
    if is_one_run and len(digits) % 2:
        raise NotHexError(f"it has an odd number of digits, {len(digits)}")
    if not is_one_run and (odd := [word for word in words if len(word.digits) % 2]):
        line, value = max(odd, key=lambda word: len(word.digits))
        raise NotHexError(f"{value!r:.24} on line {line} is not two digits a byte")
    if not is_one_run and longest in _NUMBER_WIDTHS and len(words) > 1:
        raise ByteOrderError(f"it has numbers of {longest // 2} bytes, which may be swapped")
    return bytes.fromhex(digits)


def _separate_bytes(words: list[str]) -> bytes:
    """Reads a byte from each word. Where others keep a leading zero, a lone digit is damage."""
    kinds = Counter("lone" if len(word) == 1 else word[0] for word in words)
    if len(words) >= _MANY_BYTES and 0 < kinds["lone"] <= kinds["0"]:
        raise NotHexError("a byte has one digit, though others keep their leading zero")
    return bytes(int(word, 16) for word in words)


def _rejoined(words: list[_Word]) -> list[str]:
    """Mends the bytes that a terminal wrapped in two, if all others have both their digits."""
    digits = [word.digits for word in words]
    lone = [i for i, word in enumerate(digits) if len(word) == 1]
    keeps_zeros = any(len(word) == 2 and word[0] == "0" for word in digits)
    halves = list(zip(lone[::2], lone[1::2], strict=False))
    are_wrapped = all(i + 1 == j and words[i].line != words[j].line for i, j in halves)
    if keeps_zeros and are_wrapped and len(lone) % 2 == 0:
        for i, j in reversed(halves):
            digits[i] += digits.pop(j)
    return digits


def _words(number: int, line: str) -> list[_Word]:
    words = []
    for token in filter(None, SEPARATORS.split(line)):
        if _DIGITS.fullmatch(token):
            words.append(_Word(number, token))
            continue
        for group in re.split(r"(?<=\w\w)-(?=\w\w)", token):  # 0A-1B, but no negative number
            first, *prefixed = _PREFIX.split(group)
            parts = prefixed if prefixed and not first else [group]
            if not all(_DIGITS.fullmatch(part) for part in parts):
                raise NotHexError(f"line {number} has {token[:20]!r}")
            words += [_Word(number, part) for part in parts]
    return words
