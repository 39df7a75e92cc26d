"""A specification says which polynomial map modulo q a function computes, and from which inputs."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from codegen.kernels.contract import Range
from codegen.prove.arithmetic.polynomials import CONSTANT, MOST_SPARSE, Monomial, Polynomial
from codegen.prove.arithmetic.storage import Storage
from codegen.prove.symbolic.addresses import Address
from codegen.sim.arguments import Byte
from rlwe_ref.ntt import Vector

Map = Callable[[Vector], Vector]


@dataclass(frozen=True)
class Input:
    name: str
    storage: Storage
    values: Range  # signed if it reaches below 0
    scale: int = 1  # a value is this times what the model takes
    decoded: Map = np.asarray  # or it has to be decoded first
    buffer: str | None = None  # if that has another name
    offset: int = 0
    only: tuple[int, ...] = ()  # if not every value in the range occurs

    @property
    def possible(self) -> Vector:
        return (
            np.array(self.only) if self.only else np.arange(self.values.low, self.values.high + 1)
        )

    @property
    def home(self) -> str:
        return self.buffer or self.name


@dataclass(frozen=True)
class Result:
    """It is congruent to the model's output and in `values`, or else exactly its encoding."""

    buffer: str
    storage: Storage
    values: Range | None = None
    scales: tuple[int, ...] = (1,)  # of each equal part: a value is this times the model's
    encoded: Map | None = None  # it gets values in [0, q)
    offset: int = 0

    def signed(self, held: NDArray[np.signedinteger]) -> NDArray[np.signedinteger]:
        half = 1 << self.storage.bits - 1
        return (held ^ half) - half if self.values and self.values.low < 0 else held


@dataclass(frozen=True)
class Factors:
    """The model multiplies each block of one of these inputs by the same block of the other."""

    left: str
    right: str
    block: int


@dataclass(frozen=True)
class AnyTable:
    """It claims more, for any values in a table in flash, and can be easier to prove."""

    contents: bytes  # by which the table is found in flash
    name: str  # of the input that stands in for it
    specification: "Specification"


@dataclass(frozen=True, eq=False)
class Specification:
    function: str
    formula: str
    q: int
    arguments: tuple[str | Address | Byte | int, ...]  # a buffer by name, or a place inside one
    inputs: tuple[Input, ...]
    results: tuple[Result, ...]  # copies of one another
    model: Callable[..., Vector]  # of the inputs in order; affine, but for the product of `factors`
    factors: Factors | None = None
    in_flash: tuple[str, ...] = ()
    wipes: tuple[str, ...] = ()  # the inputs that it may destroy
    any_table: AnyTable | None = None

    @property
    def statement(self) -> str:
        result, ranges = self.results[0], dict[Range, list[str]]()
        for given in self.inputs:
            ranges.setdefault(given.values, []).append(given.name)
        is_scaled = any(s != 1 for s in (*result.scales, *(given.scale for given in self.inputs)))
        gives = self.formula + ", scaled" * is_scaled
        gives += f", in {list(result.values)}" if result.values else ""
        takes = (f"{', '.join(names)} in {list(values)}" for values, names in ranges.items())
        return f"{gives}, for {' and '.join(takes)}"

    @cached_property
    def sizes(self) -> Mapping[str, int]:
        ends = [(given.home, given.offset + given.storage.size) for given in self.inputs]
        ends += [(result.buffer, result.offset + result.storage.size) for result in self.results]
        return dict(sorted(ends, key=lambda pair: pair[1]))

    def modelled(self, meanings: Mapping[str, Vector]) -> Vector:
        """Runs the model on decoded inputs, with all scales. An input that is left out is zero."""
        q, scales, true = self.q, self.results[0].scales, {}
        for given in self.inputs:
            held = meanings.get(given.name, np.zeros(given.storage.count, np.int64))
            true[given.name] = held * pow(given.scale, -1, q) % q
        output: Vector = (
            self.model(*true.values()).reshape(len(scales), -1) * np.array(scales)[:, None]
        )
        return output.ravel() % q

    @cached_property
    def first_numbers(self) -> Mapping[str, int]:
        """The values of all inputs are numbered through, and each input starts at one."""
        starts = np.cumsum([0, *(given.storage.count for given in self.inputs)]).tolist()
        return {given.name: start for given, start in zip(self.inputs, starts, strict=False)}

    def polynomials(self) -> Iterator[Polynomial]:
        """Finds the polynomial of each output, by running the model on unit vectors."""
        constants = self.modelled({})
        matrix = np.empty((sum(g.storage.count for g in self.inputs), len(constants)), np.int32)
        for given in self.inputs:
            for index in range(given.storage.count):
                unit = np.zeros(given.storage.count, np.int64)
                unit[index] = 1
                number = self.first_numbers[given.name] + index
                matrix[number] = self.modelled({given.name: unit}) - constants
        products = list(self._products(constants))
        for index, row in enumerate(matrix.T):
            terms: dict[Monomial, int] = {CONSTANT: int(constants[index])}
            for left, right, coefficients in products:
                terms[left[index], right[index]] = coefficients[index]
            is_dense = len(numbers := row.nonzero()[0]) > MOST_SPARSE
            if not is_dense:
                terms |= {(number,): row.item(number) % self.q for number in numbers.tolist()}
            terms = {monomial: c for monomial, c in terms.items() if c}
            yield Polynomial(terms, row.astype(np.int64) % self.q if is_dense else None)

    def _products(self, constants: Vector) -> Iterator[tuple[list[int], list[int], list[int]]]:
        """Gives each output's two inputs and coefficient, for each pair of places in a block."""
        if not self.factors:
            return
        index, block = np.arange(len(constants)), self.factors.block
        names = sorted((self.factors.left, self.factors.right), key=self.first_numbers.__getitem__)
        for places in np.ndindex(block, block):
            ones = {name: 1 * (index % block == at) for name, at in zip(names, places, strict=True)}
            alone = sum(self.modelled({name: vector}) for name, vector in ones.items())
            left, right = (
                (self.first_numbers[name] + index - index % block + at).tolist()
                for name, at in zip(names, places, strict=True)
            )
            yield left, right, ((self.modelled(ones) - alone + constants) % self.q).tolist()
