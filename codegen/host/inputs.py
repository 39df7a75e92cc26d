"""Reads a command's keys, messages and ciphertexts: raw, as DER or PEM, as hex, or from a log."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from codegen.console import STANDARD_STREAM, say, warn
from codegen.emit.scheme import Scheme
from codegen.errors import GeneratorError
from codegen.files.reading import Source, read_source
from codegen.host.contract import Item
from codegen.host.diagnosis import wrong_size
from codegen.host.hex_text import hex_or_none, is_text
from codegen.host.logs import Value, values_in
from rlwe_ref import RlweError
from rlwe_ref.text import decoded_text, is_printable

_SURELY_TEXT = 16  # this many random bytes are never all hex digits
_NEVER_PRINTABLE = 64  # and this many never all printable
_MOST_PLACES = 8  # that a message lists


class Inputs:
    """What one command reads. It remembers the sources, so that no output replaces one."""

    def __init__(self, scheme: Scheme, *names: str | None) -> None:
        if names.count(STANDARD_STREAM) > 1:
            raise GeneratorError(
                "only one input can be standard input (-); give the other as a file"
            )
        self.scheme = scheme
        self.sources: list[Source] = []

    def read(self, name: str, item: Item, line: int | None = None) -> bytes:
        """The valid bytes that a file, or standard input, holds. `line` picks from a log."""
        host = self.scheme.host
        sizes = " or ".join(map(str, host.sizes[item]))
        wanted = f"a {item.value} of {self.scheme.preset or 'this set'} has {sizes}"
        source = read_source(name, item.value, f"but {wanted}; is it the right file?")
        self.sources.append(source)

        is_key = item in (Item.PUBLIC_KEY, Item.SECRET_KEY)
        if is_key and line is None:
            with _blamed(source):
                for form in filter(None, (source.contents, hex_or_none(source.contents))):
                    if key := host.unwrapped(item, form):
                        return key
        data = _value(source, item, host.sizes[item], line, "--key-line" if is_key else "--line")
        if data is None:
            raise wrong_size(source, item, self.scheme, wanted)
        with _blamed(source):
            host.check(item, data)
        return data


def value_in_log(
    source: Source, what: str, sizes: Sequence[int], line: int | None, flag: str
) -> bytes | None:
    """The one value of a right size, or the one that `flag` picked. None if there is none."""
    values = values_in(decoded_text(source.contents), sizes)
    picked = [v for v in values if line is None or v.first_line <= line <= v.last_line]
    if len(picked) == 1:
        say("note", f"read the {what} as hex from line {picked[0].place} of {source.shown}")
        return picked[0].data
    if line is not None and not picked:
        remedy = f"pick from {_places(values)}" if values else f"leave out {flag}"
        raise GeneratorError(f"line {line} of {source.shown} holds no {what} as hex; {remedy}")
    if not picked:
        return None
    is_one_line = len({value.first_line for value in picked}) == 1
    remedy = "put each on a line of its own" if is_one_line else f"pick one with {flag} N"
    raise GeneratorError(
        f"{source.shown} has {len(picked)} values of the size of a {what}, "
        f"on {_places(picked)}; {remedy}"
    )


def _value(
    source: Source, item: Item, sizes: tuple[int, ...], line: int | None, flag: str
) -> bytes | None:
    contents = source.contents
    if line is None:
        from_hex = hex_or_none(contents)
        if len(contents) in sizes:
            # A key has checks of its own, but any bytes at all decapsulate.
            if (
                item is Item.CIPHERTEXT
                and len(contents) >= _NEVER_PRINTABLE
                and is_printable(contents)
            ):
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
        if from_hex is not None and len(from_hex) in sizes:
            if item is Item.MESSAGE:  # unlike a key, a message may well be meant as text
                say("note", f"read {source.shown} as hex, since it is not {sizes[0]} raw bytes")
            return from_hex
    if min(sizes) < _SURELY_TEXT and not is_text(contents):
        return None
    return value_in_log(source, item.value, sizes, line, flag)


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
