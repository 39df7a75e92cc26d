"""The ring's part in `explain`: its product, its transform and its packing."""

from collections.abc import Mapping
from dataclasses import dataclass

from codegen.explain import excerpts, ntt, packing
from codegen.explain.contract import Lesson
from codegen.explain.exercise import Exercise
from codegen.explain.layout import page
from codegen.kernels.parts import plan_among
from codegen.kernels.ring.transforms import LazyAlone
from codegen.profiles import Profile
from codegen.schemes.ring import RingAlone
from codegen.schemes.ring.design import methods_of
from codegen.schemes.ring.example import Example
from rlwe_ref.ntt import transform_of


@dataclass(frozen=True)
class RingAloneLessons:
    scheme: RingAlone

    @property
    def topics(self) -> Mapping[str, Lesson]:
        """Without a transform, that topic shows what takes its place."""
        transform = self._ntt if self.scheme.ring.has_transform else self._multiply
        return {"multiply": self._multiply, "ntt": transform, "packing": self._packing}

    def _multiply(self, exercise: Exercise) -> str:
        params = self.scheme.params
        methods, example = methods_of(params, Profile.FAST), Example.of(params.ring, exercise)
        return page("ring/multiply", params=params, methods=methods, example=example)

    def _ntt(self, exercise: Exercise) -> str:
        scheme, design = self.scheme, self.scheme.design(Profile.FAST)
        has_words = design.assembly and scheme.ring.bits <= 16
        plan = plan_among(design.sources, LazyAlone)
        return page(
            "ntt",
            params=scheme.params,
            **ntt.facts(transform_of(scheme.ring), exercise),
            ranges=plan.ntt.layer_ranges if plan and not plan.is_signed else (),
            butterfly=excerpts.butterfly(scheme, "ntt") if has_words else None,
        )

    def _packing(self, exercise: Exercise) -> str:
        ring = self.scheme.ring
        facts = packing.facts(Example.of(ring, exercise).b, ring.bits)
        return page("ring/packing", params=self.scheme.params, ring=ring, **facts)
