"""States what the assembly kernels of a ring compute, in whichever folder they are."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from codegen.kernels.contract import Contract, Form, Ring
from codegen.kernels.parts import Source, plan_among
from codegen.kernels.ring.derived import RemaindersPlan
from codegen.kernels.ring.transforms import Convolver
from codegen.prove.arithmetic.bench import Claim
from codegen.prove.arithmetic.kernels import Kernel, Variants
from codegen.prove.arithmetic.specification import Factors, Input, Result
from codegen.prove.arithmetic.storage import packed, storage_of
from codegen.prove.wide.kernels import WideKernel
from codegen.prove.wide.remainders import RemainderClaim
from rlwe_ref.ntt import Transform, Vector

_TRANSFORMS = {"ntt": False, "intt": True, "noise_transform": False, "intt_unscaled": True}


def remainder_claims(sources: Iterable[Source]) -> list[Claim]:
    plan = plan_among((s for s in sources if s.suffix.endswith(".S")), RemaindersPlan)
    return [RemainderClaim(each) for each in plan.remainders] if plan else []


def convolver_claims(convolvers: Iterable[Convolver]) -> Iterator[Claim]:
    for each in convolvers:
        prime = KernelClaims(each.transform, each.part.contracts, each.infix)
        yield from (*prime.transforms(), *prime.products())


@dataclass(frozen=True)
class KernelClaims:
    """Where a ring has no transform, that of one block stands in."""

    transform: Transform
    contracts: Mapping[str, Contract]
    infix: str = ""  # of a helper prime's functions

    def transforms(self) -> Iterator[Claim]:
        transform = self.transform
        for name, is_inverse in _TRANSFORMS.items():
            if name in self.contracts:
                model = transform.inverse if is_inverse else transform.forward
                formula = "INTT(a)" if is_inverse else "NTT(a)"
                yield self._kernel(
                    name, formula, "a", [self._taken(name)], [self._given(name, "a")], model
                )

    def elementwise(self) -> Iterator[Claim]:
        yield self._packing("poly_pack", "out")
        unpacked = [self._given("read_poly", "r")]
        yield self._kernel(
            "read_poly", "a, unpacked", "r a", [self._packed("a")], unpacked, np.copy
        )
        yield Variants.of(self._of_two("poly_add", "a + b", np.add, output) for output in "rab")
        yield Variants.of(
            self._of_two("poly_sub", "a - b", np.subtract, output) for output in "rab"
        )

    def products(self) -> Iterator[Claim]:
        transform = self.transform
        multiply, block = transform.multiply, transform.block_size
        pointwise = (self._of_two("pointwise", "a * b", multiply, output) for output in "rab")
        yield Variants.of(replace(kernel, factors=Factors("a", "b", block)) for kernel in pointwise)
        if "pointwise_add" not in self.contracts or self.infix:
            return
        inputs = [self._taken("pointwise_add", name) for name in "rab"]
        sums = [self._given("pointwise_add", "r")]
        kernel = self._kernel(
            "pointwise_add", "r + a * b", "r a b", inputs, sums, lambda r, a, b: r + multiply(a, b)
        )
        yield replace(kernel, factors=Factors("a", "b", block))

    def _packing(self, name: str, outputs: str, form: Form | None = None) -> Kernel:
        copies = [self._packed_result(buffer, form) for buffer in outputs.split()]
        return self._kernel(name, "a, packed", f"{outputs} a", [self._taken(name)], copies, np.copy)

    def _of_two(self, name: str, formula: str, model: Callable[..., Vector], output: str) -> Kernel:
        inputs, result = [self._taken(name, operand) for operand in "ab"], self._given(name, output)
        return self._kernel(name, formula, f"{output} a b", inputs, [result], model)

    def _kernel(
        self,
        function: str,
        formula: str,
        arguments: str,
        inputs: list[Input],
        results: list[Result],
        model: Callable[..., Vector],
    ) -> Kernel:
        names, kind = tuple(arguments.split()), WideKernel if self._ring.is_wide else Kernel
        return kind(
            self.infix + function,
            formula,
            self.transform.q,
            names,
            tuple(inputs),
            tuple(results),
            model,
        )

    def _taken(self, function: str, name: str = "a") -> Input:
        form = self.contracts[function].takes
        assert form
        return Input(name, storage_of(form.layout, self._ring), form.values, form.scales[0])

    def _given(self, function: str, buffer: str) -> Result:
        form = self.contracts[function].gives
        assert form
        return Result(buffer, storage_of(form.layout, self._ring), form.values, form.scales)

    def _packed(self, name: str, form: Form | None = None) -> Input:
        form = form or self._ring.canonical
        return Input(name, packed(self._ring.n, self._ring.bits), form.values, form.scales[0])

    def _packed_result(self, buffer: str, form: Form | None = None) -> Result:
        form = form or self._ring.canonical
        return Result(buffer, packed(self._ring.n, self._ring.bits), form.values, form.scales)

    @property
    def _ring(self) -> Ring:
        return Ring(self.transform.n, self.transform.q)
