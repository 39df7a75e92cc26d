"""The inputs of `seal` and `open`, which have no fixed size."""

import os

from codegen.console import say, warn
from codegen.errors import GeneratorError
from codegen.files.reading import MAX_FILE_BYTES, read_source
from codegen.host.contract import Options
from codegen.host.hex_text import hex_or_none, is_text
from codegen.host.inputs import Inputs, value_in_log
from codegen.host.logs import values_in
from rlwe_ref.text import decoded_text

MAX_MESSAGE_BYTES = 64 << 20  # a message is held whole, so that none is released before its tag
MAX_HEX_BYTES = MAX_FILE_BYTES // 8  # `open` then takes it wrapped, and in UTF-16
LIMIT = f"{MAX_MESSAGE_BYTES >> 20} MiB"


def read_plaintext(inputs: Inputs, name: str, *, as_hex: bool) -> bytes:
    """Always as it is, whatever it looks like."""
    if as_hex:
        limit, too_long = MAX_HEX_BYTES, "the most that is sealed as hex; leave out --hex"
    else:
        limit, too_long = MAX_MESSAGE_BYTES, f"and at most {LIMIT} can be sealed; split it"
    source = read_source(name, "message", too_long, limit, prompt="as text")
    inputs.sources.append(source)
    return source.contents


def read_sealed(inputs: Inputs, name: str, overhead: int, line: int | None) -> bytes:
    """A sealed message starts with a ciphertext, which is never text."""
    too_long = f"and no message of over {LIMIT} is sealed; is it the right file?"
    source = read_source(name, "sealed message", too_long, MAX_MESSAGE_BYTES + overhead)
    inputs.sources.append(source)
    contents = source.contents
    if len(contents) > MAX_FILE_BYTES:
        if line is not None or is_text(contents[:MAX_FILE_BYTES]):
            raise GeneratorError(
                f"{source.shown} is too long to read as text; give at most {MAX_FILE_BYTES} "
                "bytes of it, or the raw bytes"
            )
        return contents
    if line is None and not is_text(contents):
        return contents
    sizes = range(overhead, MAX_FILE_BYTES)
    whole = hex_or_none(contents)
    if whole and line is None:  # a timestamp or a second message can pass for more hex
        values = values_in(decoded_text(contents), sizes)
        if all(value.data == whole for value in values):
            return whole
    if found := value_in_log(source, "sealed message", sizes, line, "--line"):
        return found
    raise GeneratorError(
        f"{source.shown} is text, and holds no hex of the {overhead} bytes or more of a sealed "
        "message; is it the right file?"
    )


def read_options(inputs: Inputs, info: str, psk: str | None, psk_id: str | None) -> Options:
    """Text counts as the bytes that were typed."""
    from rlwe_ref.hpke.schedule import check_options  # not at the start of every command

    if (psk is None) != (psk_id is None) or psk_id == "":
        raise GeneratorError("--psk and a --psk-id that is not empty go together; give both")
    key = b"" if psk is None else _read_psk(inputs, psk)
    options = Options(os.fsencode(info), key, os.fsencode(psk_id or ""))
    check_options(*options)
    return options


def _read_psk(inputs: Inputs, name: str) -> bytes:
    source = read_source(name, "PSK", "which no PSK has; is it the right file?")
    inputs.sources.append(source)
    if key := hex_or_none(source.contents):
        say("note", f"read the PSK in {source.shown} as {len(key)} bytes of hex")
        return key
    if not source.contents:
        raise GeneratorError(f"{source.shown} is empty; check what should have written the PSK")
    if is_text(source.contents):
        warn(
            f"{source.shown} is text but not hex, so the PSK is all its {len(source.contents)} "
            "bytes, line breaks included; use random bytes, since a password can be guessed"
        )
    return source.contents
