"""AES's S-box as a circuit of AND and XOR, for C that must not look a secret up in a table.

The inverse of z is its conjugate divided by its norm, and the norm lies in a field of half the
bits. So inverting in GF(2^8) takes three products in GF(2^4) and an inverse there, which in turn
takes three products in GF(2^2), where inverting is linear. Only those products are written out
here. Every wire is known by its truth table, and the XORs between them are found by elimination.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import combinations
from typing import NamedTuple

from codegen.kernels.aes import Aes, generator_powers

# For each size of field, the power of its generator that splits an element into two halves. Any
# that lies in no smaller field gives a right circuit, and these give a short one.
_SPLITS = {8: 117, 4: 12, 2: 1}
_ORDER = 255
_Element = Sequence[int]  # of the field, for each of the 256 inputs


class Gate(NamedTuple):
    """Its operands are wires. The first eight are the input's bits, and each gate adds one."""

    left: int
    operator: str
    right: int


class Circuit(NamedTuple):
    gates: tuple[Gate, ...]
    outputs: tuple[int, ...]  # the wires of the bits, before the S-box's constant is added


@cache
def sbox_circuit() -> Circuit:
    builder, sbox = _Builder(), Aes(16).sbox
    builder.prepare_inverse(range(256), 8)
    outputs = builder.wires_for([_bit([entry ^ sbox[0] for entry in sbox], i) for i in range(8)])
    return _in_order_of_need(builder.gates, outputs)


class _Builder:
    def __init__(self) -> None:
        self.tables = [_bit(range(256), i) for i in range(8)]
        self.gates: list[Gate] = []

    def prepare_inverse(self, z: _Element, bits: int) -> None:
        """Adds wires, of which each bit of the inverse of z is a sum."""
        if bits > 2:
            half, (high, low) = bits // 2, _halves(z, bits)
            norm = [_power(value, 2**half + 1) for value in z]
            self._multiply(_forms(high, half), _forms(low, half))
            self.prepare_inverse(norm, half)
            divisor = _forms([_power(value, -1) for value in norm], half)
            self._multiply(2 * divisor, _forms(high, half) + _forms(low, half))

    def wires_for(self, wanted: list[int]) -> list[int]:
        """Adds XORs until each table has its wire. What the most sums share goes first (Paar)."""
        sums = {table: self._terms_of(table) for table in wanted}
        while sums := {table: terms for table, terms in sums.items() if table not in self.tables}:
            wires = {table: wire for wire, table in enumerate(self.tables)}
            shared = Counter(pair for terms in sums.values() for pair in combinations(terms, 2))
            finishing = ((wires[a], wires[a ^ b]) for a in wires for b in sums if a ^ b in wires)
            left, right = min(finishing, default=shared.most_common(1)[0][0])
            wire = self._add(Gate(left, "^", right), self.tables[left] ^ self.tables[right])
            for table, terms in sums.items():
                if left in terms and right in terms:
                    sums[table] = [*(term for term in terms if term not in (left, right)), wire]
        return [self.tables.index(table) for table in wanted]

    def _multiply(self, lefts: list[int], rights: list[int]) -> None:
        wires = self.wires_for(lefts + rights)
        for left, right in zip(wires, wires[len(lefts) :], strict=False):
            self._add(Gate(left, "&", right), self.tables[left] & self.tables[right])

    def _add(self, gate: Gate, table: int) -> int:
        self.gates.append(gate)
        self.tables.append(table)
        return len(self.tables) - 1

    def _terms_of(self, table: int) -> list[int]:
        """Returns wires whose sum is the table, and prefers the latest."""
        basis: list[tuple[int, set[int]]] = []
        for wire, rest in [*reversed(list(enumerate(self.tables))), (-1, table)]:
            terms = {wire}
            for pivot, its_terms in basis:
                if rest ^ pivot < rest:
                    rest, terms = rest ^ pivot, terms ^ its_terms
            basis += [(rest, terms)] * bool(rest)
        assert rest == 0
        return sorted(terms - {-1})


def _in_order_of_need(gates: Sequence[Gate], outputs: Sequence[int]) -> Circuit:
    """Puts each gate just before its first use, so that fewer values wait in the frame."""
    renamed, ordered = {wire: wire for wire in range(8)}, list[Gate]()

    def placed(wire: int) -> int:
        if wire not in renamed:
            left, operator, right = gates[wire - 8]
            later, earlier = placed(max(left, right)), placed(min(left, right))
            ordered.append(Gate(earlier, operator, later))
            renamed[wire] = len(renamed)
        return renamed[wire]

    wires = tuple(map(placed, outputs))
    return Circuit(tuple(ordered), wires)


def _forms(z: _Element, bits: int) -> list[int]:
    """Returns the sums of bits that Karatsuba's method multiplies by those of another factor."""
    if bits == 1:
        return [_bit(z, 0)]
    high, low = _halves(z, bits)
    both = [one ^ other for one, other in zip(high, low, strict=True)]
    return [form for half in (high, low, both) for form in _forms(half, bits // 2)]


def _halves(z: _Element, bits: int) -> tuple[_Element, _Element]:
    """Returns two coordinates in the field of half the bits: traces of multiples of z."""
    conjugating, split = 2 ** (bits // 2), _SPLITS[bits] * _ORDER // (2**bits - 1)

    def traces(exponent: int) -> _Element:
        multiples = (_power(value, 1, exponent) for value in z)
        return [multiple ^ _power(multiple, conjugating) for multiple in multiples]

    return traces(split), traces(split * conjugating)


def _power(value: int, exponent: int, shift: int = 0) -> int:
    """Returns a power of the value, times the generator to the power `shift`. Zero stays zero."""
    powers = generator_powers()
    return value and powers[(powers.index(value) * exponent + shift) % _ORDER]


def _bit(values: Iterable[int], bit: int) -> int:
    return sum((value >> bit & 1) << place for place, value in enumerate(values))
