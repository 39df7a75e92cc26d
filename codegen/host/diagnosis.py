"""Says what an input of the wrong size is, and what to do about it."""

import re

from codegen.emit.scheme import Scheme
from codegen.errors import GeneratorError
from codegen.files.reading import Source
from codegen.host.contract import Item
from codegen.host.hex_text import NotHexError, is_text, parse_hex
from codegen.host.logs import values_in
from codegen.schemes import ALL_PRESETS, scheme_of
from rlwe_ref.text import decoded_text

_KEYS = {Item.PUBLIC_KEY, Item.SECRET_KEY}
_LONG_VALUE = 16  # bytes; anything shorter in a log is a timestamp or a reading
_DER_SEQUENCE = b"\x30\x82"  # with a length of two bytes
_BASE64 = re.compile(r"[A-Za-z0-9+/\r\n]{64,}={0,2}")
_NOT_HEX = re.compile(r"[G-Zg-z]")  # five in eight of base64's characters


def wrong_size(source: Source, item: Item, scheme: Scheme, wanted: str) -> GeneratorError:
    contents = source.contents
    length, found, is_hex = len(contents), f"{len(contents)} bytes", True
    if is_text(contents):
        text = decoded_text(contents)
        try:
            length = len(parse_hex(text))
            found = f"{length} bytes in hex ({len(contents)} as raw)"
        except NotHexError as error:
            longest = max(values_in(text), key=lambda value: len(value.data), default=None)
            if longest and len(longest.data) >= _LONG_VALUE:
                length = len(longest.data)
                found = f"at most {length} bytes of hex in one value, on line {longest.place}"
            else:
                found, is_hex = f"{found} and is not hex ({error})", False

    if len(contents.removesuffix(b"\n").removesuffix(b"\r")) in scheme.host.sizes[item]:
        remedy = "remove the line break at its end"
    elif not contents:
        remedy = "check what should have written it, and that no > has emptied it"
    elif not is_hex and item is not Item.MESSAGE:
        remedy = _remedy_for_text(decoded_text(contents))
    elif item in _KEYS and contents.startswith(_DER_SEQUENCE):
        remedy = "it starts as DER does, so check that it is whole and not encrypted"
    else:
        remedy = _remedy_for_length(length, item, scheme)
    return GeneratorError(f"{source.shown} has {found}, but {wanted}; {remedy}")


def _remedy_for_text(text: str) -> str:
    if _BASE64.fullmatch(text.strip()) and len(_NOT_HEX.findall(text)) > len(text) // 3:
        return "it looks like base64, so decode it first, as `base64 -d` does"
    return "give hex with two digits a byte, or a space between bytes"


def _remedy_for_length(length: int, item: Item, scheme: Scheme) -> str:
    others = [other for other, sizes in scheme.host.sizes.items() if length in sizes]
    presets = [
        name
        for name, known in ALL_PRESETS.items()
        if length in scheme_of(known).host.sizes.get(item, ())
    ]
    fits = [f"a {item.value} of {' or '.join(presets)}"] if presets else []
    fits += [f"this set's {' or '.join(other.value for other in others)}"] if others else []
    if item is Item.MESSAGE:
        remedy = "pad or split the message"
    elif item in _KEYS and _KEYS.intersection(others):
        remedy = f"give the {item.value} of the pair"
    else:
        remedy = "check the set, and that it is whole"
    return f"{remedy} (that size fits {', or '.join(fits)})" if fits else remedy
