"""Reads a pre-shared key (PSK). Any bytes would serve as one, so a mistake shows only here."""

from codecs import BOM_UTF8
from contextlib import suppress

from codegen.console import say
from codegen.errors import GeneratorError
from codegen.files.reading import Source
from codegen.host.contract import Item
from codegen.host.diagnosis import remedy_for_text
from codegen.host.hex_text import hex_or_none, is_text
from codegen.host.inputs import Inputs
from codegen.host.logs import Log
from rlwe_ref import RlweError
from rlwe_ref.hpke.schedule import LONGEST_FIELD, SHORTEST_PSK
from rlwe_ref.text import decoded_text

_USUAL_STEP = 8  # a raw PSK whose size is a multiple of this may end in any byte
_AS_HEX = "if you mean every byte of it, give it as hex, as `xxd -p` prints it"


def read_psk_file(inputs: Inputs, name: str) -> Source:
    """Refuses an empty file, and the keys, which are either no secret or not for the sender."""
    earlier = [source.contents for source in inputs.sources if isinstance(source, Source)]
    source = inputs.source(name, "PSK", "which no PSK has; is it the right file?")
    if not source.contents:
        raise GeneratorError(f"{source.shown} is empty; check what should have written the PSK")
    for form in filter(None, (source.contents, hex_or_none(source.contents, LONGEST_FIELD))):
        _check_no_key(inputs, source, form, earlier)
    return source


def psk_in(inputs: Inputs, source: Source) -> bytes:
    """Returns the PSK that the file holds, raw or as hex."""
    contents, text = source.contents, decoded_text(source.contents)
    if not is_written_out(contents):
        was_edited = contents[-1:].isspace() or contents.startswith(BOM_UTF8)
        if was_edited and len(contents) % _USUAL_STEP:
            raise GeneratorError(
                f"{source.shown} has {len(contents)} bytes, and an editor may have added a line "
                f"break or a byte-order mark to the PSK; remove that, or {_AS_HEX}"
            )
        return contents
    if psk := hex_or_none(contents, LONGEST_FIELD):
        say("note", f"read the PSK in {source.shown} as {len(psk)} bytes of hex")
        return psk
    # A PSK has no fixed size, so a part of a garbled one could pass for a whole one.
    psk = inputs.in_log(
        source, "PSK", range(SHORTEST_PSK, LONGEST_FIELD, 2 * _USUAL_STEP), None, None
    )
    if psk and Log(text).long_digits > 2 * len(psk):
        raise GeneratorError(f"{source.shown} holds more hex than that PSK; keep only the PSK")
    if psk:
        _check_no_key(inputs, source, psk, [])
        return psk
    raise GeneratorError(
        f"{source.shown} is text that spells no PSK, which is {SHORTEST_PSK} or more random "
        f"bytes; {remedy_for_text(text)}"
    )


def is_written_out(contents: bytes) -> bool:
    """Says whether the file is text, in any script, and so is no raw PSK."""
    text = decoded_text(contents)
    return bool(text) and (is_text(contents) or "".join(text.split()).isprintable())


def _check_no_key(inputs: Inputs, source: Source, data: bytes, keys: list[bytes]) -> None:
    host, is_key = inputs.host, data in keys
    for item in (Item.PUBLIC_KEY, Item.SECRET_KEY):
        with suppress(RlweError):
            is_key |= host.unwrapped(item, data) is not None
    sizes = (len(data), len(data.removesuffix(b"\n").removesuffix(b"\r")))
    if is_key or any(size in host.sizes[Item.PUBLIC_KEY] for size in sizes):
        raise GeneratorError(
            f"{source.shown} is a key of the pair, and no PSK; give {SHORTEST_PSK} random bytes "
            "that only the two ends have"
        )
