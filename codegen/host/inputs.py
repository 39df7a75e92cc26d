"""Reads a key, a message or a ciphertext: raw bytes of exactly the right length, or else hex."""

import sys
from contextlib import suppress
from enum import Enum
from pathlib import Path

from codegen.console import STANDARD_STREAM, say, warn
from codegen.errors import GeneratorError
from codegen.host.hex_text import NotHexError, decoded_text, parse_hex
from rlwe_ref import PRESETS, Params, RlweError
from rlwe_ref.presets import preset_name
from rlwe_ref.scheme import read_ciphertext, read_public_key, read_secret_key

MAX_FILE_BYTES = 1 << 20  # 128 bytes of text for each byte of the largest ciphertext
_SURELY_TEXT = 16  # this many random bytes are never all hex digits


class Item(Enum):
    PUBLIC_KEY = "public key"
    SECRET_KEY = "secret key"
    CIPHERTEXT = "ciphertext"
    MESSAGE = "message"

    def size(self, params: Params) -> int:
        return int(getattr(params, f"{self.name.lower()}_bytes"))


_CHECKS = {
    Item.PUBLIC_KEY: read_public_key,
    Item.SECRET_KEY: read_secret_key,
    Item.CIPHERTEXT: read_ciphertext,
}


def check_one_standard_input(*names: str) -> None:
    if names.count(STANDARD_STREAM) > 1:
        raise GeneratorError("only one input can be standard input (-); give the other as a file")


def read_item(name: str, item: Item, params: Params) -> bytes:
    """The valid bytes that a file, or standard input, holds."""
    shown = "standard input" if name == STANDARD_STREAM else name
    try:
        contents = _contents(name, item)
    except OSError as error:
        suspect = "who may read it" if isinstance(error, PermissionError) else "the name"
        raise GeneratorError(
            f"cannot read the {item.value} from {shown}: {error.strerror}; check {suspect}"
        ) from None
    data = _interpreted(contents, shown, item, params)
    try:
        if item in _CHECKS:
            _CHECKS[item](params, data)
    except RlweError as error:
        raise type(error)(
            f"{shown}: {error}; check that it is whole, and made for this parameter set"
        ) from None
    return data


def _contents(name: str, item: Item) -> bytes:
    if name != STANDARD_STREAM:
        with Path(name).open("rb") as file:
            return file.read(MAX_FILE_BYTES + 1)
    if sys.stdin is None:
        return b""
    if sys.stdin.isatty():
        say("input", f"paste the {item.value} as hex, then press Enter and Ctrl-D")
    return sys.stdin.buffer.read(MAX_FILE_BYTES + 1)


def _interpreted(contents: bytes, shown: str, item: Item, params: Params) -> bytes:
    size = item.size(params)
    wanted = f"a {item.value} of {preset_name(params) or 'this set'} has {size}"
    if len(contents) > MAX_FILE_BYTES:
        raise GeneratorError(
            f"{shown} has over {MAX_FILE_BYTES} bytes, but {wanted}; is it the right file?"
        )

    text, from_hex, fault = decoded_text(contents), None, ""
    try:
        from_hex = parse_hex(text) if text else None
    except NotHexError as error:
        fault = f" and is not hex ({error})"
    if len(contents) == size:
        if from_hex and size >= _SURELY_TEXT:
            warn(f"{shown} looks like hex, but is read as raw because it has exactly {size} bytes")
        return contents
    if from_hex is not None and len(from_hex) == size:
        return from_hex

    length = len(from_hex or contents)
    found = f"{length} bytes in hex ({len(contents)} as raw)" if from_hex else f"{length} bytes"
    if len(contents.removesuffix(b"\n").removesuffix(b"\r")) == size:
        remedy = "remove the line break at its end"
    elif not contents:
        remedy = "check what should have written it"
    elif (count := _lines_of_size(text or "", size)) > 1:
        remedy = f"it has one on each of {count} lines, so give one line at a time"
    elif fault and item is not Item.MESSAGE:
        remedy = "keep only the hex, with two digits a byte or a space between bytes"
    else:
        remedy = _remedy_for_length(length, item, params)
    raise GeneratorError(f"{shown} has {found}{fault}, but {wanted}; {remedy}")


def _lines_of_size(text: str, size: int) -> int:
    """How many lines would each do by themselves, as in the log of a serial monitor."""
    count = 0
    for line in text.splitlines():
        with suppress(NotHexError):
            count += len(line) >= size and len(parse_hex(line)) == size
    return count


def _remedy_for_length(length: int, item: Item, params: Params) -> str:
    fits = []
    if presets := [name for name, known in PRESETS.items() if item.size(known) == length]:
        fits.append(f"a {item.value} of {' or '.join(presets)}")
    if others := [other.value for other in Item if other.size(params) == length]:
        fits.append(f"this set's {' or '.join(others)}")
    remedy = (
        "pad or split the message"
        if item is Item.MESSAGE
        else "check the set, and that it is whole"
    )
    return f"{remedy} (that size fits {', or '.join(fits)})" if fits else remedy
