"""The claim that a function computes a polynomial map modulo q, for all inputs in their ranges."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from codegen.kernels.contract import Range
from codegen.prove.arithmetic.bench import Bench
from codegen.prove.arithmetic.polynomials import CONSTANT, Monomial, Polynomial
from codegen.prove.arithmetic.storage import Storage
from codegen.prove.findings import NotProven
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
    """Congruent to the model's and in `values`, or else exactly what `encoded` makes of it."""

    buffer: str
    storage: Storage
    values: Range | None = None
    scales: tuple[int, ...] = (1,)  # of each equal part: a value is this times the model's
    encoded: Map | None = None  # it gets values in [0, q)
    offset: int = 0

    def signed(self, held: Vector) -> Vector:
        half = 1 << self.storage.bits - 1
        return (held ^ half) - half if self.values and self.values.low < 0 else held


@dataclass(frozen=True)
class Factors:
    """Two inputs that the model multiplies, each block of one with the same block of the other."""

    left: str
    right: str
    block: int


@dataclass(frozen=True)
class AnyTable:
    """A stronger claim, for any values in a table of the program's. It can be the easier one."""

    contents: bytes  # by which the table is found in flash
    name: str  # of the input that stands in for it
    kernel: "Kernel"


@dataclass(frozen=True, eq=False)
class Kernel:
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
    def subject(self) -> str:
        return self.function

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

    def check(self, bench: Bench) -> None:
        from codegen.prove.arithmetic.proving import prove_kernel
        from codegen.prove.arithmetic.search import failing_input

        try:
            prove_kernel(self, bench)
        except NotProven as reason:
            raise NotProven(str(reason), reason.address, failing_input(self, bench)) from None

    def modelled(self, meanings: Mapping[str, Vector]) -> Vector:
        """From decoded inputs, with all scales. An input that is left out is zero."""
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
        """Of each output, found by running the model on unit vectors."""
        constants = self.modelled({})
        units = (
            {given.name: unit} for given in self.inputs for unit in _units(given.storage.count)
        )
        matrix = (np.array([self.modelled(unit) for unit in units]) - constants).T % self.q
        monomials: list[Monomial] = [(number,) for number in range(matrix.shape[1])]
        products = list(self._products(constants))
        for index, row in enumerate(matrix):
            terms: Polynomial = {
                CONSTANT: int(constants[index]),
                **dict(zip(monomials, row.tolist(), strict=True)),
            }
            for left, right, coefficients in products:
                terms[left[index], right[index]] = coefficients[index]
            yield {monomial: coefficient for monomial, coefficient in terms.items() if coefficient}

    def _products(self, constants: Vector) -> Iterator[tuple[list[int], list[int], list[int]]]:
        """For each pair of places in a block, and by output: the two inputs and the coefficient."""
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


@dataclass(frozen=True)
class Variants:
    """One function, called in each of the ways that the scheme uses."""

    kernels: tuple[Kernel, ...]

    @classmethod
    def of(cls, kernels: Iterable[Kernel]) -> "Variants":
        return cls(tuple(kernels))

    @property
    def subject(self) -> str:
        return self.kernels[0].subject

    @property
    def statement(self) -> str:
        return f"{self.kernels[0].statement}, called in {len(self.kernels)} ways"

    def check(self, bench: Bench) -> None:
        for kernel in self.kernels:
            kernel.check(bench)


def _units(count: int) -> Vector:
    return np.eye(count, dtype=np.int64)
