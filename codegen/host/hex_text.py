"""Hex as people paste it from a serial monitor, a terminal or a C array."""

import codecs
import re
from typing import NamedTuple

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),  # ahead of UTF-16, whose mark it starts with
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_TIMESTAMP = re.compile(r"^\s*\d\d:\d\d:\d\d\.\d{3} -?>")  # of the Arduino IDE and PlatformIO
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_PREFIX = re.compile(r"0x|\\x", re.IGNORECASE)
_SEPARATORS = re.compile(r"""[\s,;:{}\[\]"'\ufeff\u200b\x1a]+""")
_DIGITS = re.compile(r"[0-9a-fA-F]+")
_NARROWEST_WRAP = 8  # shorter lines are numbers of their own, probably decimal


class NotHexError(ValueError):
    """Text that is not hex. The message says where."""


class _Word(NamedTuple):
    line: int
    digits: str


def decoded_text(data: bytes) -> str | None:
    """The text in any encoding that editors and shells save, or None for binary data."""
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), None)
    # One stray zero is no UTF-16: a serial line often starts with one.
    if encoding is None and data[:2].count(0) == 1 and 3 * data.count(0) > len(data):
        encoding = "utf-16-be" if data[0] == 0 else "utf-16-le"
    try:
        text = data.decode(encoding or "utf-8")
    except UnicodeDecodeError:
        text = data.decode("latin-1")  # an old editor's no-break spaces, or noise on the line
    text = text.removeprefix("\ufeff")
    odd = len(re.findall(r"[^\s!-~]", text))
    return text if odd <= len(text) // 8 else None


def parse_hex(text: str) -> bytes:
    """The bytes, in the order written. Where a byte's boundary is in doubt, it does not guess."""
    words = [
        word for number, line in enumerate(text.splitlines(), 1) for word in _words(number, line)
    ]
    longest = max((len(word.digits) for word in words), default=0)
    if longest <= 2:
        return bytes(int(digits, 16) for digits in _rejoined(words))

    digits = "".join(word.digits for word in words)
    is_one_run = longest >= _NARROWEST_WRAP and len({word.line for word in words}) == len(words)
    if is_one_run and len(digits) % 2:
        raise NotHexError(f"it has an odd number of digits, {len(digits)}")
    if not is_one_run and (odd := [word for word in words if len(word.digits) % 2]):
        line, value = max(odd, key=lambda word: len(word.digits))
        raise NotHexError(f"{value!r:.24} on line {line} is not two digits a byte")
    return bytes.fromhex(digits)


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
    for token in filter(None, _SEPARATORS.split(_TIMESTAMP.sub("", _COLOUR.sub("", line)))):
        for group in re.split(r"(?<=\w\w)-(?=\w\w)", token):  # 0A-1B, but no negative number
            first, *prefixed = _PREFIX.split(group)
            parts = prefixed if prefixed and not first else [group]
            if not all(_DIGITS.fullmatch(part) for part in parts):
                raise NotHexError(f"line {number} has {token[:20]!r}")
            words += [_Word(number, part) for part in parts]
    return words
