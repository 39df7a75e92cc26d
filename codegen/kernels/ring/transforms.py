"""A 16-bit prime's transform, its inverse and the product between them, for whole products."""

import contextlib
from dataclasses import dataclass, replace
from functools import cache

from codegen.kernels import fast, portable
from codegen.kernels.contract import Contract, Form, Range, Ring
from codegen.kernels.fast.finish import Output
from codegen.kernels.fast.lazy import Routine, Transforms, lazy_transforms
from codegen.kernels.fast.products import ProductPlan, period_of, product_plan
from codegen.kernels.fast.ranges import NoProofError
from codegen.kernels.parts import Part, Source
from codegen.kernels.portable import RADIX
from codegen.profiles import Profile
from rlwe_ref.ntt import Transform

_TEMPLATES = "kernels/ring"


@dataclass(frozen=True)
class Convolver:
    """Its ntt, pointwise and intt take two polynomials to their product."""

    transform: Transform
    part: Part  # whose functions and files have the infix

    @property
    def infix(self) -> str:
        return f"mod{self.transform.q}_"

    @property
    def takes_signed(self) -> bool:
        taken = self.part.contracts["ntt"].takes
        return bool(taken and taken.values.low < 0)

    @property
    def outputs(self) -> Range:
        gives = self.part.contracts["intt"].gives
        assert gives
        return gives.values


@dataclass(frozen=True)
class LazyAlone:
    """Plans lazy transforms with none of a scheme's variants."""

    transforms: Transforms
    ntt: Routine
    intt: Routine
    is_signed: bool = False  # the values between them are, and it has their product too

    @property
    def contracts(self) -> dict[str, Contract]:
        q = self.transforms.transform.q
        canonical = Form(Range(0, q - 1))
        if not self.is_signed:
            return dict.fromkeys(("ntt", "intt"), Contract(canonical, canonical))
        factors, products = Form(self.ntt.outputs), Form(self.intt.inputs, (pow(RADIX, -1, q),))
        return {
            "ntt": Contract(Form(self.ntt.inputs), factors),
            "pointwise": Contract(factors, products),
            "intt": Contract(products, Form(self.intt.outputs)),
        }


@dataclass(frozen=True)
class WordsPlan:
    """For the assembly on 16-bit words that is not a transform."""

    ring: Ring
    products: ProductPlan | None  # if it has pointwise and pointwise_add
    has_sums: bool  # and packing

    @property
    def period(self) -> int:
        return period_of(self.ring)


def canonical_part(transform: Transform, profile: Profile, *, has_sums: bool) -> Part:
    """Returns the assembly whose every result is in [0, q). Only `fast` merges layers."""
    ring = Ring(transform.n, transform.q)
    source = Source("_ntt.S", "kernels/fast/exact_ntt.S.j2", fast.exact_plan(transform))
    with contextlib.suppress(NoProofError):
        if profile.spends_flash:
            source = Source("_ntt.S", f"{_TEMPLATES}/lazy_ntt.S.j2", canonical_lazy(transform))
    plan = WordsPlan(ring, product_plan(transform, ()), has_sums)
    names = ("ntt", "intt", "pointwise", "pointwise_add")
    contracts = dict.fromkeys(names, Contract(ring.canonical, ring.canonical))
    sources = source, Source("_products.S", f"{_TEMPLATES}/words.S.j2", plan)
    return Part(sources, fast.KERNEL_STACK, contracts)


@cache
def canonical_lazy(transform: Transform) -> LazyAlone:
    """Raises NoProofError if q leaves too little room in 16 bits."""
    lazy, canonical = lazy_transforms(transform), Range(0, transform.q - 1)
    return LazyAlone(
        lazy, lazy.forward(canonical, Output.CANONICAL), lazy.inverse(canonical, Output.CANONICAL)
    )


@cache
def signed_convolver(transform: Transform, inputs: Range, output: Output) -> Convolver | None:
    """It never brings a value into [0, q) on the way. Not every prime has one."""
    q = transform.q
    if transform.block_size > 1 or q % 256 != 1:
        return None
    try:
        lazy = lazy_transforms(transform)
        ntt = lazy.forward(inputs, Output.SIGNED)
        reach = ntt.outputs.magnitude**2
        products = Range(-((reach + (RADIX - 1) * q) // RADIX), reach // RADIX)
        if not products.fits:
            return None
        plan = LazyAlone(lazy, ntt, lazy.inverse(products, output, RADIX), is_signed=True)
    except NoProofError:
        return None
    source = Source("_ntt.S", f"{_TEMPLATES}/lazy_ntt.S.j2", plan)
    return _named(transform, Part((source,), fast.KERNEL_STACK, plan.contracts))


@cache
def helper(transform: Transform, profile: Profile, inputs: Range) -> Convolver:
    """Returns the quickest that the profile allows. It takes either `inputs` or all of [0, q)."""
    if profile.has_assembly:
        signed = profile.spends_flash and signed_convolver(transform, inputs, Output.SIGNED)
        return signed or _named(transform, canonical_part(transform, profile, has_sums=False))
    source = Source("_portable.c", f"{_TEMPLATES}/helper.c.j2", portable.plan_of(transform))
    form = Ring(transform.n, transform.q).canonical
    return _named(
        transform, Part((source,), contracts=dict.fromkeys(("ntt", "intt"), Contract(form, form)))
    )


def _named(transform: Transform, part: Part) -> Convolver:
    sources = tuple(replace(source, infix=f"_mod{transform.q}") for source in part.sources)
    return Convolver(transform, replace(part, sources=sources))
