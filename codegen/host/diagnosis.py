"""Says what an input of the wrong size is, and what to do about it."""

import re
from collections.abc import Iterable

from codegen.files.reading import SizeError, Source
from codegen.host.contract import Host, Item
from codegen.host.hex_text import NotHexError, is_text, parse_hex
from codegen.host.logs import Log
from rlwe_ref.text import decoded_text

_LONG_VALUE = 16  # bytes; anything shorter in a log is a timestamp or a reading
_LONG_TEXT = 1 << 16  # characters; anything longer is not searched a second time
_DER_SEQUENCE = b"\x30\x82"  # with a length of two bytes
_BASE64 = re.compile(r"[A-Za-z0-9+/_\r\n-]{43,}={0,2}")
_NOT_HEX = re.compile(r"[G-Zg-z]")  # five in eight of base64's characters


def wrong_size(
    source: Source, item: Item, host: Host, presets: Iterable[Host], wanted: str
) -> SizeError:
    contents = source.contents
    length, found = _text_found(contents) if is_text(contents) else (len(contents), "")
    if len(contents.removesuffix(b"\n").removesuffix(b"\r")) in host.sizes[item]:
        remedy = "remove the line break at its end"
    elif not contents:
        remedy = "check what should have written it, and that no > has emptied it"
    elif length is None and item is not Item.MESSAGE:
        remedy = remedy_for_text(decoded_text(contents))
    elif item.is_key and contents.startswith(_DER_SEQUENCE):
        remedy = "it starts as DER does, so check that it is whole, and a key"
    else:
        remedy = _remedy_for_length(length or len(contents), item, host, presets)
    found = found or f"{len(contents)} bytes"
    return SizeError(f"{source.shown} has {found}, but {wanted}; {remedy}")


def remedy_for_text(text: str) -> str:
    """Returns what to do about text in which no value was found."""
    if len(text) > _LONG_TEXT:
        return "if it is the right file, cut it down to the lines that hold the value"
    log = Log(text)
    log.values()
    if log.has_swappable_hex:
        return (
            "its numbers have several bytes each, which `od -x` swaps and other tools do not, so "
            "print it with `xxd -p`, or remove the spaces if the bytes are in order"
        )
    if _BASE64.fullmatch(text.strip()) and len(_NOT_HEX.findall(text)) > len(text) // 3:
        return "it looks like base64, so decode it first, as `base64 -d` does"
    return "give hex with two digits a byte, or a space between bytes"


def _text_found(contents: bytes) -> tuple[int | None, str]:
    """Returns how many bytes the text spells, if any, and that in words."""
    text = decoded_text(contents)
    if len(text) > _LONG_TEXT:
        return None, f"{len(contents)} bytes of text, with no hex of the right size"
    try:
        length = len(parse_hex(text))
        return length, f"{length} bytes in hex ({len(contents)} as raw)"
    except NotHexError as error:
        log = Log(text)
        longest = max(log.values(), key=lambda value: len(value.data), default=None)
        if longest and len(longest.data) >= _LONG_VALUE and not log.has_swappable_hex:
            length = len(longest.data)
            return length, f"at most {length} bytes of hex in one value, on line {longest.place}"
        return None, f"{len(contents)} bytes and is not hex ({error})"


def _remedy_for_length(length: int, item: Item, host: Host, presets: Iterable[Host]) -> str:
    others = [other for other, sizes in host.sizes.items() if length in sizes]
    names = [known.scheme.arguments for known in presets if length in known.sizes.get(item, ())]
    fits = [f"a {item.value} of {' or '.join(names)}"] if names else []
    fits += [f"this set's {' or '.join(other.value for other in others)}"] if others else []
    if item is Item.MESSAGE:
        remedy = "pad or split the message"
    elif item.is_key and any(other.is_key for other in others):
        remedy = f"give the {item.value} of the pair"
    else:
        remedy = "check the set, and that it is whole"
    return f"{remedy} (that size fits {', or '.join(fits)})" if fits else remedy
