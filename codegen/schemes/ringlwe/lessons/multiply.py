"""Products: of two polynomials, of two coefficients, and of a coefficient and a twiddle."""

from codegen.explain import excerpts, formulas, wide
from codegen.explain.exercise import Exercise
from codegen.explain.layout import SHOWN, page
from codegen.explain.montgomery import Clearing
from codegen.kernels.fast.lazy import LazyPlan
from codegen.kernels.fast.ranges import Twiddle
from codegen.schemes.lpr import example
from codegen.schemes.ringlwe import RingLwe
from codegen.schemes.ringlwe.design import fast_plan
from rlwe_ref import Params
from rlwe_ref.modular import move_and_add
from rlwe_ref.ntt import transform_of


def lesson(params: Params, exercise: Exercise) -> str:
    transform = transform_of(params)
    a, s = example.factors(params, exercise)
    signed = s.centred()
    wrapped = [(a[i], signed[params.n - i]) for i in range(1, params.n)]
    # The largest of those on show, since they are the likeliest to have two bytes.
    left, right = (max(list(factor.ntt())[:SHOWN]) for factor in (a, s))
    if params.is_wide:
        products = wide.product_facts(RingLwe(params), transform, left)
    else:
        products = _word_facts(params, left, right)
    return page(
        "ringlwe/multiply",
        params=params,
        transform=transform,
        a=a,
        s=s,
        straight=formulas.products([(a[0], signed[0])]),
        wrapped=formulas.products(pair for pair in wrapped if pair[1]) or 0,
        wrapped_sum=sum(x * y for x, y in wrapped),
        first_coefficient=formulas.first_coefficient(a.ntt(), s.ntt()),
        **products,
    )


def _word_facts(params: Params, left: int, right: int) -> dict[str, object]:
    q, transform = params.q, transform_of(params)
    w = transform.twiddles[1]
    twiddle = Twiddle.of(w, q)
    is_lazy = isinstance(fast_plan(params).transforms, LazyPlan)
    if is_lazy:
        clearings = [Clearing.of(left % 256 * twiddle.w0 + left // 256 * twiddle.w1, q)]
    else:
        first = Clearing.of(left * (twiddle.w1 % q), q)
        clearings = [first, Clearing.of(first.result, q)]
    return {
        "left": left,
        "right": right,
        "steps": move_and_add(left, right),
        "move_and_add": excerpts.macro(RingLwe(params), "hs", "move_and_add"),
        "sams2": excerpts.macro(RingLwe(params), "hs", "sams2"),
        "is_lazy": is_lazy,
        "w": w,
        "twiddle": twiddle,
        "clearings": clearings,
    }
