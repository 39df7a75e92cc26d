"""The scheme's part in `explain`."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from codegen.explain import excerpts, ntt, packing, sams2
from codegen.explain.contract import Lesson
from codegen.explain.exercise import Exercise
from codegen.explain.layout import page
from codegen.kernels import liu
from codegen.kernels.fast.lazy import LazyPlan
from codegen.kernels.parts import Techniques
from codegen.schemes.lpr import attack, example, failures
from codegen.schemes.lpr.lessons import exchange
from codegen.schemes.ringlwe import RingLwe
from codegen.schemes.ringlwe.design import fast_plan
from codegen.schemes.ringlwe.lessons import multiply, sampler, timing
from rlwe_ref.ntt import transform_of
from rlwe_ref.storage import GROUP, PackedStorage


@dataclass(frozen=True)
class RingLweLessons:
    scheme: RingLwe

    @property
    def topics(self) -> Mapping[str, Lesson]:
        topics: dict[str, Lesson] = {
            "scheme": self._scheme,
            "ntt": self._ntt,
            "multiply": partial(multiply.lesson, self.scheme.params),
            "sams2": self._sams2,
            "sampler": partial(sampler.lesson, self.scheme.params),
            "packing": self._packing,
            "attack": partial(attack.lesson, self.scheme.params),
            "failures": partial(failures.lesson, self.scheme.params),
            "timing": partial(timing.lesson, self.scheme.params),
        }
        if self.scheme.params.is_wide:  # SAMS2 and the profile hs end at 16 bits
            del topics["sams2"], topics["timing"]
        return topics

    def _scheme(self, exercise: Exercise) -> str:
        params = self.scheme.params
        size = transform_of(params).block_size
        return page("ringlwe/scheme", block_size=size, **exchange(params, exercise))

    def _ntt(self, exercise: Exercise) -> str:
        params = self.scheme.params
        plan = None if params.is_wide else fast_plan(params).transforms
        return page(
            "ntt",
            params=params,
            **ntt.facts(transform_of(params), exercise),
            ranges=plan.ntt.layer_ranges if isinstance(plan, LazyPlan) else (),
            butterfly=excerpts.butterfly(RingLwe(params), "ntt"),
        )

    def _sams2(self, exercise: Exercise) -> str:
        params = self.scheme.params
        reduction = liu.plan_of(transform_of(params), Techniques(), packed=False).reduction
        code = excerpts.macro(RingLwe(params), "hs", "sams2")
        return page("sams2", params=params, code=code, **sams2.facts(reduction, exercise))

    def _packing(self, exercise: Exercise) -> str:
        params = self.scheme.params
        values = example.coefficients(params, exercise)
        facts = {"params": params, "exercise": exercise, **packing.facts(values, params.bits)}
        if params.is_wide:
            return page("ringlwe/packing", **facts)
        storage = PackedStorage(params.bits)
        return page(
            "ringlwe/packing",
            **facts,
            storage=storage,
            group=values[:GROUP],
            stored=storage.store(values[:GROUP]),
            load=excerpts.packed_load(RingLwe(params)),
        )
