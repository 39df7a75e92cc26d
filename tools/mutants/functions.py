"""Says which functions of a linked program a mutant changes, and which others lead to them."""

import re
import struct
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator

from codegen.chips.decoder import decode
from codegen.sim.image import Image, Symbol

_AVR_FAR_JUMP = re.compile(rb"([\x0c\x0e]\x94)..", re.DOTALL)  # its target moves with any edit
_THUMB_CALL = re.compile(rb".([\xf0-\xf7]).[\xf8-\xff]", re.DOTALL)
_JUMPS = {"call", "rcall", "jmp", "rjmp", "brbs", "brbc"}
_LDI = 0xE  # the top of its opcode

Content = tuple[str, bool, bytes]  # a name, whether it is a function, and its bytes


def names_in(image: Image) -> dict[Symbol, str]:
    """Names the symbols alike in every build. Static functions that share a name get numbers."""
    seen, names = Counter[str](), {}
    for symbol in sorted((s for s in image.every_symbol if s.size), key=lambda s: s.address):
        seen[name := symbol.name.partition(".")[0]] += 1  # without an optimiser's suffix
        names[symbol] = name if seen[name] == 1 else f"{name} {seen[name]}"
    return names


def marks_in(image: Image) -> list[tuple[int, str]]:
    """Lists the labels that are there for `prove`, without the numbers that make them unique."""
    labels = (symbol for symbol in image.every_symbol if "." in symbol.name and not symbol.size)
    return sorted((label.address, label.name.rpartition(".")[0]) for label in labels)


class Functions:
    def __init__(self, image: Image, is_avr: bool) -> None:
        self._calls = _AVR_FAR_JUMP if is_avr else _THUMB_CALL
        self._original = self._contents(image)
        self._callers = _callers(image, _avr_targets if is_avr else _thumb_targets)

    def changed_in(self, mutated: Image, is_one_function: bool) -> frozenset[str]:
        """Names those that differ. It is empty if a table does, which anything may read."""
        contents = self._contents(mutated)
        different = self._original - contents
        if is_one_function:  # then another differs only by loading an address that has moved
            others = set(map(_without_constants, contents - self._original))
            edited = Counter(f for f in different if _without_constants(f) not in others)
            different = edited or different
        if all(is_function for _, is_function, _ in different):
            return frozenset(name for name, _, _ in different)
        return frozenset()

    def nearest(self, names: Iterable[str], among: Container[str]) -> tuple[set[str], bool]:
        """Follows the callers up to some of those. Also says whether every way passes one."""
        seen, left, is_cut_off = set[str](), set(names), True
        while left:
            seen.add(name := left.pop())
            if name not in among:
                is_cut_off &= bool(self._callers.get(name))
                left |= self._callers.get(name, set()) - seen
        return {name for name in seen if name in among}, is_cut_off

    def _contents(self, image: Image) -> Counter[Content]:
        marks = defaultdict[Symbol, bytes](bytes)
        for address, name in marks_in(image):
            marks[image.function_at(address)] += name.encode()
        return Counter(
            (name, s.is_function, self._calls.sub(rb"\1", code) + marks[s])
            for s, name in names_in(image).items()
            if (code := image.flash[s.address : s.address + s.size])
        )


def _without_constants(content: Content) -> object:
    name, _, code = content
    words = memoryview(code[: len(code) & ~1]).cast("H")
    return name, tuple(word & 0xF0F0 if word >> 12 == _LDI else word for word in words)


def _callers(image: Image, targets: Callable[[bytes, range], Iterable[int]]) -> dict[str, set[str]]:
    callers: defaultdict[str, set[str]] = defaultdict(set)
    names = names_in(image)
    for function in (symbol for symbol in names if symbol.is_function):
        for target in targets(
            image.flash, range(function.address, function.address + function.size)
        ):
            callee = names.get(image.function_at(target), "")
            callers[callee] |= {names[function]} - {callee}
    return dict(callers)


def _avr_targets(flash: bytes, span: range) -> Iterator[int]:
    address = span.start
    while address in span and (found := decode(flash, address)):
        if found.mnemonic in _JUMPS:
            yield found.target(address)
        address += found.size


def _thumb_targets(flash: bytes, span: range) -> Iterator[int]:
    """Reads `bl` within 4 MiB, whose two halves each hold 11 bits of the distance in words."""
    for address in span[:-2:2]:
        high, low = struct.unpack_from("<2H", flash, address)
        if high >> 11 == 0b11110 and low >> 11 == 0b11111:
            words = (high & 0x7FF) << 11 | low & 0x7FF
            yield address + 4 + 2 * (words - (words >> 21 << 22))
