"""The facts of one product modulo a wide q, for explain/wide/product.txt.j2."""

from codegen.emit.scheme import Scheme
from codegen.explain import excerpts
from codegen.explain.montgomery import Clearing
from codegen.kernels.wide import WidePlan
from rlwe_ref.ntt import Transform


def product_facts(scheme: Scheme, transform: Transform, x: int) -> dict[str, object]:
    """Returns the steps of x times the first twiddle, as the assembly takes them."""
    plan, w = WidePlan(transform, is_unrolled=True), transform.twiddles[1]
    factor = plan.factor(w)
    first = Clearing.of(x % 256 * factor.low + x // 256 * factor.high, transform.q)
    return {
        "x": x,
        "w": w,
        "factor": factor,
        "term": plan.term,
        "clearings": [first, Clearing.of(first.result, transform.q)],
        "code": excerpts.macro(scheme, "fast", "multiply_x3"),
    }
