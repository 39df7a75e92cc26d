"""Proves that a kernel for a wide modulus meets its specification.

The machine runs it on words (words.py). Every value passes through a lift (lifts.py) on its way
back into [0, q), so the forms never grow beyond one product.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from codegen.kernels.contract import Range
from codegen.prove.arithmetic.bench import Bench
from codegen.prove.arithmetic.kernels import Kernel
from codegen.prove.arithmetic.polynomials import Polynomial, are_equal, symbol
from codegen.prove.arithmetic.proving import run_kernel
from codegen.prove.arithmetic.specification import Factors, Input, Map, Result
from codegen.prove.arithmetic.storage import Piece
from codegen.prove.findings import NotProven
from codegen.prove.symbolic.values import Value
from codegen.prove.wide.domain import number, value_of
from codegen.prove.wide.forms import Atom, Form, Quotient
from codegen.prove.wide.lifts import follow_lifts
from codegen.prove.wide.triples import Triples, digits_of, spelt
from codegen.prove.wide.words import Byte, Whole, new_word, settled
from rlwe_ref.ntt import Vector

_BATCH = 1 << 16
# A function of one word: a constant, and the weight of each byte's place or of a quotient.
_Shape = tuple[int, tuple[tuple["int | tuple[_Shape, int]", int], ...]]


class WideKernel(Kernel):
    """Its inputs are not negative and have no encoding, and only single bits are encoded."""

    def prove(self, bench: Bench) -> None:
        domain = Triples()
        buffers = {name: [domain.junk(8) for _ in range(n)] for name, n in self.sizes.items()}
        for given in self.inputs:
            _lay_out(buffers[given.home], given, self.first_numbers[given.name])
        machine = bench.machine(domain, buffers)
        follow_lifts(machine, domain, self.q)
        run_kernel(self, bench, machine)
        encodes = cache(_encodes)
        for index, wanted in enumerate(self.polynomials()):
            bench.on_tick()
            for result in self.results:
                held = _held(buffers[result.buffer], result, index)
                if not are_equal(self._meaning(held, result, encodes), wanted, self.q):
                    raise NotProven(f"output {index} is not the model's")

    def _meaning(self, held: Form, result: Result, encodes: Callable[..., bool]) -> Polynomial:
        """Returns what an output means, or what it is the encoding of."""
        if not result.encoded:
            assert result.values
            return settled(held, result.values, self.q).meaning
        words: set[Whole] = set()
        shape = _shape_of(held, words)
        if len(words) != 1:
            raise NotProven("an output does not come from one value")
        (word,) = words
        if not encodes(shape, Range(word.low, word.high), result.encoded, self.q):
            raise NotProven("an output is encoded wrongly for some value")
        return word.meaning


@dataclass(frozen=True, eq=False)
class PairedKernel(WideKernel):
    """Its model adds a second product to that of `factors`."""

    other_factors: Factors | None = None

    def _products(self, constants: Vector) -> Iterator[tuple[list[int], list[int], list[int]]]:
        for factors in (self.factors, self.other_factors):
            yield from WideKernel._products(replace(self, factors=factors), constants)


def _lay_out(buffer: list[Value], given: Input, first_number: int) -> None:
    assert given.values.low >= 0 and not given.only and given.decoded is np.asarray
    bits: dict[int, dict[int, Form]] = {}
    for symbol_number, pieces in enumerate(given.storage.pieces, first_number):
        word = [value_of(byte) for byte in new_word(given.values, symbol(symbol_number))]
        if _is_plain(pieces):
            for piece, byte in zip(pieces, word, strict=True):
                buffer[given.offset + piece.byte] = byte
            continue
        digits = [digit for byte in word for digit in digits_of(byte)]
        for piece in pieces:
            bits.setdefault(piece.byte, {}).update((at, digits[bit]) for bit, at in piece.moves)
    for place, known in bits.items():
        others = digits_of(buffer[given.offset + place]) if len(known) < 8 else ()
        buffer[given.offset + place] = spelt([known.get(at) or others[at] for at in range(8)])


def _is_plain(pieces: list[Piece]) -> bool:
    return len(pieces) == 3 and all(piece.mask == 0xFF for piece in pieces)


def _held(buffer: list[Value], result: Result, index: int) -> Form:
    pieces = result.storage.pieces[index]
    held = [buffer[result.offset + piece.byte] for piece in pieces]
    whole = number(held)  # which raises if a byte was lost
    if _is_plain(pieces):
        return whole
    return sum(_weighted_digits(pieces, held), Form.of(0))


def _weighted_digits(pieces: list[Piece], held: list[Value]) -> Iterator[Form]:
    for piece, byte in zip(pieces, held, strict=True):
        digits = digits_of(byte)
        yield from (digits[position] << bit for bit, position in piece.moves)


def _shape_of(form: Form, words: set[Whole]) -> _Shape:
    """Describes a form without naming its word, which it adds to `words`."""

    def part(atom: Atom) -> "int | tuple[_Shape, int]":
        if type(atom) is Quotient:
            return _shape_of(atom.dividend, words), atom.divisor
        if type(atom) is not Byte:
            raise NotProven("an output does not come from one value")
        words.add(atom.whole)
        return atom.whole.bytes.index(atom)

    return form.constant, tuple((part(atom), weight) for atom, weight in form.weights.items())


def _encodes(shape: _Shape, values: Range, encoded: Map, q: int) -> bool:
    """Tries every value. The outputs of a loop have one shape, so this runs once."""
    for start in range(values.low, values.high + 1, _BATCH):
        batch = np.arange(start, min(start + _BATCH, values.high + 1))
        if not np.array_equal(_evaluated(shape, batch, {}), encoded(batch % q)):
            return False
    return True


def _evaluated(shape: _Shape, values: Vector, known: dict[object, Vector]) -> Vector:
    constant, parts = shape
    total = np.full_like(values, constant)
    for part, weight in parts:
        if part not in known and isinstance(part, int):
            known[part] = values >> 8 * part & 0xFF
        elif part not in known and isinstance(part, tuple):
            known[part] = _evaluated(part[0], values, known) // part[1]
        total += weight * known[part]
    return total
