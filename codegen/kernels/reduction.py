"""SAMS2 byte by byte, as templates/kernels/liu/product.j2 spells it out, and what that costs."""

from dataclasses import dataclass

from codegen.chips.instructions import cycles_of


def byte_length(value: int) -> int:
    return (value.bit_length() + 7) // 8


@dataclass(frozen=True)
class Correction:
    """Subtracts `amount` from a value of at most `largest`, unless that makes it negative."""

    amount: int
    largest: int

    @property
    def largest_after(self) -> int:
        return max(self.amount - 1, self.largest - self.amount)

    @property
    def takes_three_bytes(self) -> bool:
        return self.largest >= 1 << 16

    @property
    def leaves_three_bytes(self) -> bool:
        return self.largest_after >= 1 << 16

    @property
    def has_sign_bit(self) -> bool:
        """Whether the difference always fits a signed 16-bit word."""
        return self.largest_after < 1 << 15

    @property
    def cycles(self) -> int:
        sign = (
            "" if self.has_sign_bit else "mov sbci sbrs mov" if self.leaves_three_bytes else "sbc"
        )
        return cycles_of(f"movw subi sbci {sign} sbrs movw")


def corrections(q: int, largest: int) -> tuple[Correction, ...]:
    """Returns the steps from [0, largest] to [0, q). Each halves the q's that may be left."""
    steps = []
    while largest >= q:
        steps.append(Correction((largest // q + 1) // 2 * q, largest))
        largest = steps[-1].largest_after
    return tuple(steps)


@dataclass(frozen=True)
class Term:
    """Reads z >> shift off the bytes of z, once they have moved right by shift mod 8 bits."""

    shift: int
    moves: tuple[tuple[int, ...], ...]  # for each bit still to go: the bytes, highest first
    bytes: tuple[int, ...]  # where the term then is, lowest first


@dataclass(frozen=True)
class Row:
    """Takes the quotient times one byte of q off the remainder."""

    position: int
    digit: int
    quotient_bytes: int  # those that reach into the remainder


@dataclass(frozen=True)
class Reduction:
    q: int
    largest: int  # of the inputs
    max_remainder: int
    remainder_bytes: int  # z − t·q is only worked out this far, since the rest is zero
    copied: tuple[int, ...]  # bytes of z that are shifted and also needed for the remainder
    terms: tuple[Term, ...]
    rows: tuple[Row, ...]
    corrections: tuple[Correction, ...]

    @property
    def shifts(self) -> tuple[int, ...]:
        return tuple(sorted(term.shift for term in self.terms))

    @property
    def quotient_cycles(self) -> int:
        shifts = sum(len(move) for term in self.terms for move in term.moves)
        return cycles_of("mov " * len(self.copied) + "ror " * shifts + "add adc " * len(self.terms))

    @property
    def remainder_cycles(self) -> int:
        return sum(map(self._row_cycles, self.rows))

    @property
    def correction_cycles(self) -> int:
        return sum(step.cycles for step in self.corrections)

    @property
    def cycles(self) -> int:
        return self.quotient_cycles + self.remainder_cycles + self.correction_cycles

    def _row_cycles(self, row: Row) -> int:
        reach = self.remainder_bytes - row.position
        if row.digit == 1:
            return reach * cycles_of("sbc")
        products = ("mul" + " sbc" * (reach - i) for i in range(row.quotient_bytes))
        return cycles_of("ldi") + sum(map(cycles_of, products))


def schedule(q: int, largest: int, shifts: tuple[int, ...], max_remainder: int) -> Reduction:
    """Plans a reduction byte by byte. It needs largest < 65536·q and max_remainder < 2^23."""
    width = max(2, byte_length(max_remainder))
    quotient_bytes = byte_length(largest // q)
    return Reduction(
        q,
        largest,
        max_remainder,
        width,
        copied=tuple(range(shifts[0] // 8, min(width, byte_length(largest)))),
        terms=_terms(largest, shifts),
        rows=tuple(
            Row(position, digit, min(quotient_bytes, width - position))
            for position, digit in enumerate(q.to_bytes(2, "little"))
            if digit
        ),
        corrections=corrections(q, max_remainder),
    )


def _terms(largest: int, shifts: tuple[int, ...]) -> tuple[Term, ...]:
    """Shifts by whole bytes are free, so one sweep of at most seven bits meets every term."""
    order = sorted(shifts, key=lambda shift: shift % 8)
    terms, moved = [], 0
    for done, shift in enumerate(order):
        lowest_needed = min(order[done:]) // 8
        moves = tuple(
            tuple(reversed(range(lowest_needed, byte_length(largest >> bits))))
            for bits in range(moved, shift % 8)
        )
        moved = shift % 8
        terms.append(Term(shift, moves, tuple(range(shift // 8, byte_length(largest >> moved)))))
    return tuple(terms)
