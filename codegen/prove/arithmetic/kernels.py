"""These are the claims that a kernel meets its specification."""

from collections.abc import Iterable
from dataclasses import dataclass

from codegen.prove.arithmetic.bench import Bench
from codegen.prove.arithmetic.proving import prove_kernel
from codegen.prove.arithmetic.search import failing_input
from codegen.prove.arithmetic.specification import Specification
from codegen.prove.findings import NotProven
from codegen.prove.symbolic.semantics import PROCESSOR

ASSUMPTIONS = (
    "each caller keeps a kernel's inputs in the ranges stated",
    "tables in flash lie where this link put them; buffers and the stack may lie anywhere",
    PROCESSOR,
)


class Kernel(Specification):
    @property
    def subject(self) -> str:
        return self.function

    def prove(self, bench: Bench) -> None:
        prove_kernel(self, bench)

    def check(self, bench: Bench) -> None:
        try:
            self.prove(bench)
        except NotProven as reason:
            raise NotProven(str(reason), reason.address, failing_input(self, bench)) from None


@dataclass(frozen=True)
class Variants:
    """It claims that one function is right in each of the ways in which the scheme calls it."""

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
