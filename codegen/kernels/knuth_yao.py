"""The Knuth-Yao sampler's tables, as bytes in flash, and the way back from those bytes."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction

from codegen.errors import GeneratorError
from codegen.kernels.parts import Techniques
from rlwe_ref import Gaussian
from rlwe_ref.knuth_yao import FIRST_TABLE_BITS, SECOND_TABLE_BITS, Node, probability_matrix

INNER = 0x80  # marks an entry that holds a distance, not a magnitude
END = 0xFF  # in place of a column's length


@dataclass(frozen=True)
class KnuthYaoTables:
    """Holds the tables. One that is switched off is empty, and the matrix then starts earlier."""

    first: bytes  # by one byte of the stream
    second: bytes  # by 32 times the distance, plus the low five bits of the next byte
    first_column: int  # the look-up tables stand for the columns before it
    columns: tuple[bytes, ...]  # each from its highest rows down, with row r in bit r % 8
    largest_distance: int  # that the scan has to hold, once doubled and with its random bit

    inner = INNER
    end = END

    @property
    def sentinel(self) -> int:
        """A byte that the first table cannot finish a walk with."""
        return next(byte for byte, entry in enumerate(self.first) if entry >= INNER)

    @property
    def matrix(self) -> bytes:
        """The matrix as it is stored, with each column after its length."""
        return b"".join(bytes([len(column)]) + column for column in self.columns) + bytes([END])


def tables_of(noise: Gaussian, techniques: Techniques) -> KnuthYaoTables:
    matrix = probability_matrix(noise)
    count = techniques.lookup_tables
    first_column = sum((FIRST_TABLE_BITS, SECOND_TABLE_BITS)[:count])
    columns = [column[::-1] for column in matrix.column_bytes[first_column:]]
    if techniques.zero_skipping:
        columns = [column.lstrip(b"\0") or b"\0" for column in columns]
    return KnuthYaoTables(
        first=_entries(matrix.first_table) if count >= 1 else b"",
        second=b"".join(map(_entries, matrix.second_table)) if count >= 2 else b"",
        first_column=first_column,
        columns=tuple(columns),
        largest_distance=max(len(level.leaves) + level.inner_nodes for level in matrix.tree) - 1,
    )


def _entries(nodes: tuple[Node, ...]) -> bytes:
    if any(node.value >= INNER for node in nodes):
        raise GeneratorError("a Knuth-Yao look-up entry outgrows 7 bits; use a smaller sigma")
    return bytes(node.value if node.is_leaf else INNER | node.value for node in nodes)


def distribution(first: bytes, second: bytes, matrix: bytes) -> dict[int, Fraction]:
    """Returns the exact probability of each magnitude that a sampler draws with these tables.

    It follows every walk, and trusts nothing of the tables but their format. A walk that ends
    in no row counts as 0.
    """
    ended: dict[int, Fraction] = {}
    walks = {0: Fraction(1)}  # the probability of each distance
    for table, bits in ((first, FIRST_TABLE_BITS), (second, SECOND_TABLE_BITS)):
        if table:
            steps = [
                (Node(entry < INNER, entry % INNER), chance / (1 << bits))
                for distance, chance in walks.items()
                for entry in table[distance << bits : distance + 1 << bits]
            ]
            walks = _advance(steps, ended)
    columns = list(_leaves(matrix))
    # From here on a distance only grows. Damaged tables would have ever more such walks.
    hopeless = max(map(len, columns), default=0)
    for rows in columns:
        steps = [
            (Node(True, rows[d]) if d < len(rows) else Node(False, d - len(rows)), chance / 2)
            for distance, chance in walks.items()
            if distance < hopeless
            for d in (2 * distance, 2 * distance + 1)
        ]
        walks = _advance(steps, ended)
    ended[0] = Fraction(1) - sum(chance for row, chance in ended.items() if row)
    return ended


def _advance(
    steps: Iterable[tuple[Node, Fraction]], ended: dict[int, Fraction]
) -> dict[int, Fraction]:
    walks: dict[int, Fraction] = {}
    for node, chance in steps:
        tally = ended if node.is_leaf else walks
        tally[node.value] = tally.get(node.value, Fraction(0)) + chance
    return walks


def _leaves(matrix: bytes) -> Iterator[list[int]]:
    """Yields the rows with a one in each column, in the order of the scan."""
    while matrix and matrix[0] != END:
        length = matrix[0]
        column, matrix = int.from_bytes(matrix[1 : 1 + length], "big"), matrix[1 + length :]
        yield [row for row in reversed(range(8 * length)) if column >> row & 1]
