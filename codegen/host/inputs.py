"""Reads a command's keys and other values: raw, as DER or PEM, as hex, or from a log."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from codegen.console import STANDARD_STREAM, say, warn
from codegen.errors import GeneratorError
from codegen.files.reading import (
    MAX_FILE_BYTES,
    Origin,
    SizeError,
    Source,
    read_pieces,
    read_source,
)
from codegen.host.contract import Host, Item
from codegen.host.diagnosis import wrong_size
from codegen.host.hex_text import hex_or_none, is_text
from codegen.host.logs import Log, Value
from rlwe_ref import RlweError
from rlwe_ref.text import decoded_text, is_printable

_SURELY_TEXT = 16  # this many random bytes are never all hex digits
_NEVER_DECIMAL = 32  # the hex of this many is never without a letter
_NEVER_PRINTABLE = 64  # and this many are never all printable
_SECRET_BYTES = 32  # of a shared secret or a seed, which a log may show beside the items
_MOST_PLACES = 8  # that a message lists


class Inputs:
    """Reads one command's inputs, and remembers their sources so that no output replaces one."""

    def __init__(
        self, host: Host, presets: Callable[[], Iterable[Host]], *names: str | None
    ) -> None:
        """An input of the wrong size is compared with those of the `presets`."""
        if names.count(STANDARD_STREAM) > 1:
            raise GeneratorError(
                "only one input can be standard input (-); give the other as a file"
            )
        self.host, self._presets = host, presets
        self.sources: list[Origin] = []

    def source(
        self,
        name: str,
        what: str,
        too_long: str,
        limit: int = MAX_FILE_BYTES,
        prompt: str = "as hex",
    ) -> Source:
        self.sources.append(source := read_source(name, what, too_long, limit, prompt))
        return source

    def pieces(self, name: str, what: str, take: Callable[[bytes], object]) -> None:
        """Passes on an input of any size as it is, in constant memory."""
        self.sources.append(read_pieces(name, what, take))

    def read(self, name: str, item: Item, line: int | None = None) -> bytes:
        """Returns the valid bytes that an input holds. `line` picks from a log."""
        host, sizes = self.host, self.host.sizes[item]
        numbers = " or ".join(map(str, sizes))
        wanted = f"a {item.value} of {host.scheme.preset or 'this set'} has {numbers}"
        source = self.source(name, item.value, f"but {wanted}; is it the right file?")
        data = None
        if line is None:
            from_hex = hex_or_none(source.contents, 2 * max(sizes))  # DER may hold both keys
            for form in filter(None, (source.contents, from_hex) if item.is_key else ()):
                with _blamed(source):
                    if key := host.unwrapped(item, form):
                        return key
            data = _whole_file(source, from_hex, item, sizes)
        if data is None and (min(sizes) >= _SURELY_TEXT or is_text(source.contents)):
            flag = "--key-line" if item.is_key else "--line"
            data = self.in_log(source, item.value, sizes, line, flag)
        if data is None:
            raise wrong_size(source, item, host, self._presets(), wanted)
        with _blamed(source):
            host.check(item, data)
        return data

    def in_log(
        self, source: Source, what: str, sizes: Sequence[int], line: int | None, flag: str | None
    ) -> bytes | None:
        """Returns the one value of a right size, or the one that `flag` picked, if there is any."""
        log = Log(decoded_text(source.contents))
        values = log.values(sizes)
        if what != Item.MESSAGE.value:  # all else is random, and a column of readings is not
            values = [
                v for v in values if len(v.data) < _NEVER_DECIMAL or not v.data.hex().isdecimal()
            ]
        picked = [v for v in values if line is None or v.first_line <= line <= v.last_line]
        if line is not None and not picked:
            remedy = f"pick from {_places(values)}" if values else f"leave out {flag}"
            raise SizeError(f"line {line} of {source.shown} holds no {what} as hex; {remedy}")
        if len(picked) > 1:
            remedy = f"pick one with {flag} N" if flag else "keep only one"
            if flag and len({value.first_line for value in picked}) == 1:
                remedy = "put each on a line of its own"
            raise GeneratorError(
                f"{source.shown} has {len(picked)} values of the size of a {what}, "
                f"on {_places(picked)}; {remedy}"
            )
        if not picked:
            return None
        (value,) = picked
        known = {_SECRET_BYTES, *(size for sizes in self.host.sizes.values() for size in sizes)}
        if line is None and (rival := log.damaged_rival(value, known)):
            remedy = f"give {flag} {value.first_line}" if flag else "keep only that"
            raise GeneratorError(
                f"{source.shown} has a whole {what} on line {value.place}, and what may be a "
                f"damaged one on line {rival}; if you mean the whole one, {remedy}"
            )
        say("note", f"read the {what} as hex from line {value.place} of {source.shown}")
        return value.data


def _whole_file(
    source: Source, from_hex: bytes | None, item: Item, sizes: tuple[int, ...]
) -> bytes | None:
    contents = source.contents
    if len(contents) in sizes:
        # A key has checks of its own, but any bytes at all decapsulate.
        if item is Item.CIPHERTEXT and len(contents) >= _NEVER_PRINTABLE and is_printable(contents):
            raise GeneratorError(
                f"{source.shown} has the size of a raw ciphertext, but is text; "
                "check the set, and that it is whole"
            )
        if from_hex and len(contents) >= _SURELY_TEXT and item is not Item.SECRET_KEY:
            warn(
                f"{source.shown} looks like hex, but is read as raw "
                f"because it has exactly {len(contents)} bytes"
            )
        return contents
    if from_hex is None or len(from_hex) not in sizes:
        return None
    if item is Item.MESSAGE:  # unlike a key, a message may well be meant as text
        say("note", f"read {source.shown} as hex, since it is not {sizes[0]} raw bytes")
    return from_hex


def _places(values: list[Value]) -> str:
    places = list(dict.fromkeys(value.place for value in values))
    if len(places) > _MOST_PLACES:
        places[_MOST_PLACES - 1 : -1] = ["..."]
    return f"line{'s' * (len(places) > 1)} {', '.join(places)}"


@contextmanager
def _blamed(source: Source) -> Iterator[None]:
    try:
        yield
    except RlweError as error:
        remedy = "" if ";" in str(error) else "; check that it is whole, and made for this set"
        raise type(error)(f"{source.shown}: {error}{remedy}") from None
