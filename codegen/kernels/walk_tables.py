"""Tables that take a Knuth-Yao walk one byte further, in the same time wherever it is.

Each of the two forms has the way back from its bytes to the distribution that they define.
"""

from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import ClassVar

from rlwe_ref import Gaussian
from rlwe_ref.knuth_yao import COLUMNS, Level, probability_matrix

_PAGE = 256
_LONGEST_WALK = -(-COLUMNS // 8)  # in bytes


@dataclass(frozen=True)
class Levels:
    """Holds the tree itself, for any width. A byte takes eight steps through `counts`."""

    counts: bytes  # of the leaves on each level
    leaves: bytes  # their magnitudes, level after level

    def distribution(self) -> dict[int, Fraction]:
        """Returns the exact probability of each magnitude. Walks that never end are left out."""
        ended: dict[int, Fraction] = {}
        nodes, first = 1, 0
        for level, leaves in enumerate(self.counts, 1):
            reached = min(2 * nodes, leaves)
            for magnitude in self.leaves[first : first + reached]:
                ended[magnitude] = ended.get(magnitude, Fraction(0)) + Fraction(1, 2**level)
            nodes, first = 2 * nodes - reached, first + leaves
        return ended


@dataclass(frozen=True)
class Pages:
    """Takes eight levels in one look-up, for narrow noise.

    An entry is a magnitude, or FIRST_NODE plus the code of the node that the walk has come to.
    Of the nodes where a byte can leave a walk, only the last can lead past the next byte too. Its
    code is 0, and after j bytes it has all of page 2j. The others need few bits, and share page
    2j - 1: each has an aligned run of 2^bits entries there, and its code is the run's middle.
    """

    FIRST_NODE: ClassVar[int] = 64

    entries: bytes

    def distribution(self) -> dict[int, Fraction]:
        """Returns the exact probability of each magnitude. Walks that never end are left out."""
        ended: Counter[int] = Counter()
        walks = Counter({0: _PAGE**_LONGEST_WALK})
        for taken in range(_LONGEST_WALK):
            before, walks = walks, Counter()
            for code, weight in before.items():
                page = _PAGE * (2 * taken - (code != 0))
                places = (page + _place(code, byte) for byte in range(_PAGE))
                for place in filter(range(len(self.entries)).__contains__, places):
                    if (entry := self.entries[place]) < self.FIRST_NODE:
                        ended[entry] += weight // _PAGE
                    else:
                        walks[entry - self.FIRST_NODE] += weight // _PAGE
        return {size: Fraction(weight, _PAGE**_LONGEST_WALK) for size, weight in ended.items()}


@cache
def levels_of(noise: Gaussian) -> Levels:
    tree = _closed_tree(noise)
    leaves = bytes(magnitude for level in tree for magnitude in level.leaves)
    return Levels(bytes(len(level.leaves) for level in tree), leaves)


@cache
def pages_of(noise: Gaussian) -> Pages | None:
    """Returns the pages, or None if the magnitudes and the codes do not fit a byte together."""
    if noise.bound >= Pages.FIRST_NODE:
        return None
    tree = _closed_tree(noise)
    pages: list[bytes] = []
    codes: dict[int, int] = {}  # by distance, one byte further down
    for level in reversed(range(0, len(tree), 8)):
        runs = {
            distance: _run(tree[level : level + 8], distance, codes)
            for distance in range(tree[level - 1].inner_nodes if level else 1)
        }
        whole_page = runs.pop(len(runs) - 1) if codes else b""  # no walk outlasts the last byte
        codes, shared = {len(runs): 0}, bytearray()
        for distance, run in sorted(runs.items(), key=lambda item: -len(item[1])):
            codes[distance] = code = len(shared) + len(run) // 2
            shared += bytes(run[(code ^ place) % len(run)] for place in range(len(run)))
        if len(shared) > _PAGE - Pages.FIRST_NODE:
            return None
        pages[:0] = [bytes(shared.ljust(_PAGE, b"\0") if whole_page else shared), whole_page]
    return Pages(b"".join(pages[1:]))


def _closed_tree(noise: Gaussian) -> list[Level]:
    """Pads the tree to whole bytes. A walk that ends in no row meets a 0 in the spare levels."""
    tree = list(probability_matrix(noise).tree)
    while len(tree) % 8:
        nodes = 2 * tree[-1].inner_nodes
        zeros = min(nodes, 0xFF)
        tree.append(Level((0,) * zeros, nodes - zeros))
    assert tree[-1].inner_nodes == 0 and max(level.inner_nodes for level in tree) < 0xFF
    return tree


def _run(levels: list[Level], distance: int, codes: dict[int, int]) -> bytes:
    """Returns the entries of a node above these levels, by the fewest low bits that decide them."""
    if not levels:
        return bytes([Pages.FIRST_NODE + codes[distance]])
    leaves = levels[0].leaves
    by_bit = [
        bytes([leaves[place]])
        if place < len(leaves)
        else _run(levels[1:], place - len(leaves), codes)
        for place in (2 * distance, 2 * distance + 1)
    ]
    if len(levels) < 8 and len(by_bit[0]) == 1 and by_bit[0] == by_bit[1]:
        return by_bit[0]  # two of the spare zeros; a whole run keeps two entries, to have a middle
    return bytes(run[rest % len(run)] for rest in range(max(map(len, by_bit))) for run in by_bit)


def _place(code: int, byte: int) -> int:
    return code ^ byte & (code ^ code - 1)
