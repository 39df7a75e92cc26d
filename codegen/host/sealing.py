"""The messages of `seal` and `open`, which have no fixed size, and their options."""

import os
from dataclasses import dataclass

from codegen.console import warn
from codegen.errors import GeneratorError
from codegen.files.reading import MAX_FILE_BYTES
from codegen.host.contract import Kem, Options
from codegen.host.diagnosis import remedy_for_text
from codegen.host.hex_text import hex_or_none, is_text
from codegen.host.inputs import Inputs
from codegen.host.logs import Log
from codegen.host.psks import psk_in, read_psk_file
from rlwe_ref.errors import AuthenticationError, RlweError
from rlwe_ref.hpke.schedule import check_options
from rlwe_ref.text import decoded_text

MAX_MESSAGE_BYTES = 64 << 20  # a message is held whole, so that none is released before its tag
MAX_HEX_BYTES = MAX_FILE_BYTES // 8  # `open` then takes it wrapped, and in UTF-16
LIMIT = f"{MAX_MESSAGE_BYTES >> 20} MiB"


@dataclass(frozen=True)
class Sealing:
    """Holds the options of `seal` or `open`. Text counts as the bytes that were typed."""

    info: str
    psk: str | None  # the name of its file
    psk_id: str | None

    def __post_init__(self) -> None:
        if (self.psk is None) != (self.psk_id is None) or self.psk_id == "":
            raise GeneratorError("--psk and a --psk-id that is not empty go together; give both")

    def seal(self, kem: Kem, inputs: Inputs, key: bytes, name: str, *, as_hex: bool) -> bytes:
        """Seals an input as it is, whatever it looks like."""
        psk = b"" if self.psk is None else psk_in(inputs, read_psk_file(inputs, self.psk))
        options = self._options(psk)  # checked before anyone types a message
        if as_hex:
            limit, too_long = MAX_HEX_BYTES, "the most that is sealed as hex; leave out --hex"
        else:
            limit, too_long = MAX_MESSAGE_BYTES, f"and at most {LIMIT} can be sealed; split it"
        message = inputs.source(name, "message", too_long, limit, "as text").contents
        return kem.seal(message, key, options)

    def open(self, kem: Kem, inputs: Inputs, key: bytes, name: str, line: int | None) -> bytes:
        """Returns the message, or raises AuthenticationError."""
        source = None if self.psk is None else read_psk_file(inputs, self.psk)
        sealed = _read_sealed(inputs, name, kem.overhead, line)
        if source is None:
            return kem.open(sealed, key, self._options(b""))
        try:
            return kem.open(sealed, key, self._options(psk_in(inputs, source)))
        except (GeneratorError, AuthenticationError) as refusal:
            try:  # release 0.2.0 sealed with every byte of any file that was not plain hex
                message = kem.open(sealed, key, self._options(source.contents))
            except RlweError:
                raise refusal from None
        warn(f"every byte of {source.shown} was this message's PSK; give `seal` those bytes as hex")
        return message

    def _options(self, psk: bytes) -> Options:
        options = Options(os.fsencode(self.info), psk, os.fsencode(self.psk_id or ""))
        check_options(*options)
        return options


def _read_sealed(inputs: Inputs, name: str, overhead: int, line: int | None) -> bytes:
    """Reads a sealed message. Its raw form starts with a ciphertext, which is never text."""
    too_long = f"and no message of over {LIMIT} is sealed; is it the right file?"
    source = inputs.source(name, "sealed message", too_long, MAX_MESSAGE_BYTES + overhead)
    contents = source.contents
    if line is None and not is_text(contents[:MAX_FILE_BYTES]):
        return contents
    if len(contents) > MAX_FILE_BYTES:
        raise GeneratorError(
            f"{source.shown} is too long to read as text; give at most {MAX_FILE_BYTES} "
            "bytes of it, or the raw bytes"
        )
    sizes, text = range(overhead, MAX_FILE_BYTES), decoded_text(contents)
    whole = hex_or_none(contents, MAX_FILE_BYTES) if line is None else None
    # A timestamp or a second message can pass for more hex.
    if whole and all(value.data == whole for value in Log(text).values(sizes)):
        return whole
    if found := inputs.in_log(source, "sealed message", sizes, line, "--line"):
        return found
    raise GeneratorError(
        f"{source.shown} is text, and holds no hex of the {overhead} bytes or more of a sealed "
        f"message; {remedy_for_text(text)}"
    )
