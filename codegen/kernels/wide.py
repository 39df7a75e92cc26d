"""The assembly for a modulus above 2^16, whose values take three bytes each.

Three bytes leave one bit of room above q = 2^23, so every value stays in [0, q). A product is by
a *factor* f, and gives x·f/2^24. `fast` and `me` share it, and differ only in what they unroll.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from codegen.chips.abi import CALL_SAVED, RETURN_ADDRESS
from codegen.kernels.contract import Contract, Range, Ring
from codegen.kernels.parts import Part, Source
from codegen.profiles import Profile
from rlwe_ref.ntt import Transform

WORD_BYTES = 3
RADIX = 1 << 8 * WORD_BYTES
LARGEST_Q = RADIX // 2
_PARTS = range(1, 8)  # the nodes of the whole, the halves and the quarters
_TOP_LAYERS = _LEAF_LAYERS = 2  # the four values of two layers fill the registers
_COUNTERS = 4  # bytes that the walk over the tree of twiddles keeps on the stack

# The registers of each value, lowest first. The first two are a pair, for movw.
REGISTERS = {
    "term": (4, 5, 17),
    "x0": (22, 23, 24),
    "x1": (10, 11, 14),
    "x2": (26, 27, 21),
    "x3": (12, 13, 15),
    "factor": (18, 19, 20),
}


class Factor(NamedTuple):
    """A product takes the low byte of x times `low`, and its other two bytes times `high`."""

    low: int  # f/256 modulo q
    high: int  # f itself


class Subtree(NamedTuple):
    """Holds the layers below one node, whose twiddles are the table's entries `first` to `last`."""

    first: int
    last: int
    values: int


@dataclass(frozen=True)
class SumsPlan:
    """What needs no product works for any modulus, also an even one."""

    ring: Ring
    has_ring_calls: bool = True  # or else only `add_run`

    registers = REGISTERS

    def __post_init__(self) -> None:
        if not self.ring.is_wide or self.ring.q > LARGEST_Q:
            raise ValueError(f"q = {self.ring.q} is not for signed values of three bytes")

    @property
    def contracts(self) -> dict[str, Contract]:
        form = self.ring.canonical
        return {
            **dict.fromkeys(("poly_add", "poly_sub"), Contract(form, form)),
            "poly_pack": Contract(form, None),
            "read_poly": Contract(None, form),
        }


@dataclass(frozen=True)
class WidePlan:
    transform: Transform
    is_unrolled: bool  # products are in line, and the table has both halves of each factor
    inverse_factor: int = 1  # by which the inverse transform also multiplies
    has_looped_inverse: bool = False  # beside the unrolled one, on the same table
    paired_run: int = 0  # the values that `add_paired_products` takes, if there is one
    has_ring_calls: bool = True  # those on whole polynomials; ML-DSA needs only those on runs

    registers = REGISTERS
    saves = CALL_SAVED

    def __post_init__(self) -> None:
        q, largest = self.ring.q, self.ring.q - 1
        if 2 * 0xFF * largest >> 32 or not Range(-q, largest).holds(self.term):
            raise ValueError(f"a product modulo {q} may overflow")

    @property
    def ring(self) -> Ring:
        return Ring(self.transform.n, self.transform.q)

    @property
    def term(self) -> Range:
        """The range of a product before it is lifted. Two Montgomery steps divide it by 2^16."""
        q = self.ring.q
        return Range(-(0xFFFF * q >> 16), (0xFF + (q - 1 >> 8)) * (q - 1) >> 16)

    @property
    def q_inverse(self) -> int:
        return pow(self.ring.q, -1, 256)

    def factor(self, w: int) -> Factor:
        """Returns the factor that multiplies by w."""
        return Factor(w * RADIX // 256 % self.ring.q, w * RADIX % self.ring.q)

    @property
    def restoring(self) -> Factor:
        """It gives the product of two variables the 2^24 back that it has lost."""
        return self.factor(RADIX)

    @property
    def fold_weights(self) -> list[int]:
        """What bytes 2, 3 and 4 of a whole product weigh modulo q, times 2^16."""
        return [(1 << 8 * place + 16) % self.ring.q for place in (2, 3, 4)]

    @property
    def folds_products(self) -> bool:
        """Whether one reduction serves a product of two variables, so that no factor is lost.

        Its two low bytes come on top of the rest, and the smallest q have no room for them.
        """
        q = self.ring.q
        largest = (2 * 0xFF + ((q - 1) ** 2 >> 32)) * (q - 1) // 0x10000 + 0xFFFF
        is_wanted = self.has_ring_calls and self.is_unrolled and self.transform.block_size == 1
        return is_wanted and largest < q // 2

    @property
    def merges_top(self) -> bool:
        """Whether layers 0 and 1 are one pass, whose twiddles are immediates."""
        return self.is_unrolled and self.transform.layers > _TOP_LAYERS

    @property
    def merges_leaves(self) -> bool:
        """Whether the last two layers are one pass. It reads each twiddle once either way."""
        return self.is_unrolled and self.transform.block_size == 1 and self.has_parts

    @property
    def passes(self) -> list[int]:
        """For each layer, the number of the pass that it belongs to."""
        last = self.transform.layers - 1
        joins = {1} if self.merges_top else set()
        joins |= {last} if self.merges_leaves else set()
        return [layer - sum(join <= layer for join in joins) for layer in range(last + 1)]

    @property
    def has_parts(self) -> bool:
        """Whether it has `ntt_below`."""
        return self.transform.layers >= _TOP_LAYERS + _LEAF_LAYERS

    @property
    def leaf_values(self) -> int:
        """The loop over layers stops at parts of this size."""
        return 1 << _LEAF_LAYERS if self.merges_leaves else self.transform.block_size

    @property
    def entry_bytes(self) -> int:
        return WORD_BYTES * (2 if self.is_unrolled else 1)

    @cached_property
    def nodes(self) -> tuple[int, ...]:
        """The table lists a node, then all below its left child, and then all below its right."""
        return tuple(sorted(range(1, self.transform.blocks), key=bin))

    @property
    def twiddles(self) -> list[Factor]:
        return [self.factor(self.transform.twiddles[node]) for node in self.nodes]

    @property
    def roots(self) -> list[int]:
        return [self.factor(root).high for root in self.transform.roots]

    def subtree(self, node: int) -> Subtree:
        depth, first = node.bit_length() - 1, self.nodes.index(node) if self.nodes else 0
        return Subtree(first, first + (self.transform.blocks >> depth) - 2, self.ring.n >> depth)

    @property
    def parts(self) -> list[Subtree]:
        return [self.subtree(node) for node in _PARTS]

    @property
    def top_forward(self) -> list[Factor]:
        """The twiddles of nodes 1, 2 and 3."""
        return [self.factor(w) for w in self.transform.twiddles[1:4]]

    @property
    def last_factor(self) -> Factor:
        return self.factor(self._owed)

    @property
    def top_inverse(self) -> dict[str, Factor]:
        """By output. Layer 1 pays the last factor for both of its differences at no cost."""
        root, left, right = (-w for w in self.transform.inverse_twiddles[1:4])
        owed = self._owed
        products = {"left": left * owed, "right": right * owed, "x2": root * owed, "x3": root}
        return {name: self.factor(w) for name, w in products.items()}

    @property
    def _owed(self) -> int:
        return self.inverse_factor * pow(self.transform.blocks, -1, self.ring.q)

    @property
    def contracts(self) -> dict[str, Contract]:
        form = self.ring.canonical
        closed = dict.fromkeys(("ntt", "intt", "pointwise", "pointwise_add"), Contract(form, form))
        return SumsPlan(self.ring).contracts | closed

    @property
    def stack_bytes(self) -> int:
        """A public function calls one that saves the registers, which calls two levels more."""
        waiting = WORD_BYTES * self.transform.block_size + 2
        return 4 * RETURN_ADDRESS + len(CALL_SAVED) + max(_COUNTERS, waiting)


def sums_part(ring: Ring, profile: Profile, ring_calls: bool = True) -> Part:
    """Returns the accessors, sums and packing, which both profiles with assembly share."""
    assert profile.has_assembly
    plan = SumsPlan(ring, ring_calls)
    source = Source("_sums.S", "kernels/wide/sums.S.j2", plan)
    return Part((source,), 2 * RETURN_ADDRESS + len(CALL_SAVED), plan.contracts)


def part(
    transform: Transform,
    profile: Profile,
    *,
    inverse_factor: int = 1,
    looped_too: bool = False,
    paired_run: int = 0,
    ring_calls: bool = True,
) -> Part:
    """Returns the files of `sums_part`, the transforms and the products."""
    is_unrolled = profile.spends_flash
    has_looped = looped_too and is_unrolled
    plan = WidePlan(transform, is_unrolled, inverse_factor, has_looped, paired_run, ring_calls)
    sources = (
        *sums_part(plan.ring, profile, ring_calls).sources,
        Source("_ntt.S", "kernels/wide/ntt.S.j2", plan),
        Source("_products.S", "kernels/wide/products.S.j2", plan),
    )
    return Part(sources, plan.stack_bytes, plan.contracts)
