"""The public kernels that are written once, in C, over whichever arithmetic a folder has."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from codegen.kernels import remainders
from codegen.kernels.contract import Range, Ring
from codegen.kernels.fast.finish import Output
from codegen.kernels.parts import Part, Source
from codegen.kernels.remainders import Remainder, of_number
from codegen.kernels.ring.methods import Method, OwnTransform, without_transform
from codegen.kernels.ring.transforms import signed_convolver
from codegen.kernels.stack import Counted
from codegen.profiles import Profile
from rlwe_ref.ntt import Transform

_TEMPLATES = "kernels/ring"
_BATCH = 32  # values that share one inversion


@dataclass(frozen=True)
class RemaindersPlan:
    remainders: tuple[Remainder, ...]


def remainders_part(each: Iterable[Remainder], profile: Profile) -> Part:
    plan = RemaindersPlan(tuple(dict.fromkeys(each)))
    if profile.has_assembly:
        source = Source("_remainders.S", f"{_TEMPLATES}/remainders.S.j2", plan)
        return Part((source,), remainders.STACK_BYTES)
    return Part((Source("_portable_remainders.c", f"{_TEMPLATES}/remainders.c.j2", plan),))


@dataclass(frozen=True)
class DerivedPlan:
    ring: Ring
    transform: Transform | None
    profile: Profile  # of the folder
    has_accessors: bool = False  # whether its assembly has its own poly_set and poly_get
    multiplies_groups: bool = False  # whether its assembly has a product of a few blocks
    small: int | None = None
    is_tuned: bool = False  # whether the product may have transforms of its own, for speed

    group = 8  # coefficients, which fill a whole number of packed bytes

    @property
    def source(self) -> Source:
        """The same C serves both builds."""
        return Source("_kernels.c", f"{_TEMPLATES}/derived.c.j2", self)

    @cached_property
    def whole(self) -> Method:
        if not self.transform:
            return without_transform(self.ring, self.profile, self.small)
        may_tune = self.is_tuned and self.profile.spends_flash and not self.ring.is_wide
        values = self.ring.canonical.values
        tuned = signed_convolver(self.transform, values, Output.CANONICAL) if may_tune else None
        return OwnTransform(self.transform, tuned)

    @cached_property
    def methods(self) -> dict[str, Method]:
        """By the name of the function."""
        if not self.small:
            return {"poly_mul": self.whole}
        small = self.whole
        if not self.transform:
            small = without_transform(self.ring, self.profile, self.small, beside=self.whole)
        return {"poly_mul": self.whole, "poly_mul_small": small}

    @property
    def block_size(self) -> int:
        """The size of the products that the C works out itself, where there are any."""
        return self.transform.block_size if self.transform else self.ring.n

    @property
    def batch(self) -> int:
        return min(_BATCH, self.ring.n)

    @property
    def value_bytes(self) -> int:
        return 4 if self.ring.is_wide else 2

    def remainders(self, build: Profile) -> tuple[Remainder, ...]:
        q, half = self.ring.q, 1 << 8 * self.value_bytes - 1
        products = Range(0, q * q if self.ring.is_wide else (1 << 32) - 1)
        own = (
            of_number("reduce", "a product modulo q", q, products),
            of_number("reduce_signed", "a signed value modulo q", q, Range(-half, half - 1)),
        )
        others = (each for method in self.methods.values() for each in method.remainders(build))
        return tuple(dict.fromkeys((*own, *others)))

    @property
    def declared(self) -> tuple[Remainder, ...]:
        """Both builds have remainders of the same names and types."""
        return self.remainders(Profile.PORTABLE)

    def parts(self, build: Profile) -> tuple[Part, ...]:
        """Returns what the build of this profile needs beside the source."""
        parts = (part for method in self.methods.values() for part in method.parts(build))
        distinct = {(part.sources[0].infix, part.sources[0].suffix): part for part in parts}
        return (remainders_part(self.remainders(build), build), *distinct.values())

    def counted(self, build: Profile, arithmetic: Part, poly_bytes: int) -> dict[str, Counted]:
        own_code = "kernels" if build.has_assembly else "portable kernels"
        kernels = max(part.stack_bytes for part in (arithmetic, *self.parts(build)))
        buffers = dict.fromkeys(("poly_load", "poly_store", "poly_scale"), 0)
        if self.transform:
            in_groups = self.multiplies_groups and build.has_assembly
            buffers["pointwise_P"] = self.group * poly_bytes // self.ring.n if in_groups else 0
        if self.transform and self.transform.block_size == 1:
            buffers["pointwise_invert"] = self.batch * self.value_bytes
        counted = {name: Counted(size, kernels, own_code) for name, size in buffers.items()}
        for name, method in self.methods.items():
            size = method.buffer_bytes(poly_bytes, is_small=name == "poly_mul_small")
            counted[name] = Counted(size, kernels, own_code)
        return counted | {"poly_unpack": Counted(0, arithmetic.stack_bytes, own_code)}
