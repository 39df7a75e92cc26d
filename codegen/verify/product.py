"""The modular product of `pointwise` on every pair of factors."""

import numpy as np

from codegen.sim import In, Out
from codegen.verify.rules import matches_model
from codegen.verify.session import CheckFailed, Session
from rlwe_ref.ntt import Vector, transform_of


def every_product(session: Session) -> str:
    """Each a in [0, q) meets each b. Within a block of the transform, they meet in one lane."""
    library, n, q = session.library, session.params.n, session.params.q
    transform = transform_of(session.params)
    probe = np.arange(n) * 257 % q
    holds_words = library.poly(probe.tolist()) == _words(probe)

    def poly(values: Vector) -> bytes:
        return _words(values) if holds_words else library.poly(values.tolist())

    rows = [np.arange(start, start + n) % q for start in range(0, q, n)]
    lefts = [In(poly(row)) for row in rows]
    for factor in range(q):
        session.advance(factor, q)
        b = np.full(n, factor)
        right = In(poly(b))
        for a, left in zip(rows, lefts, strict=True):
            (got,) = library.call("pointwise", Out(library.poly_bytes), left, right).outputs
            wanted = a * factor % q if transform.block_size == 1 else transform.multiply(a, b)
            if not (
                got == _words(wanted)
                if holds_words
                else library.coefficients(got) == wanted.tolist()
            ):
                case = session.inputs.case(
                    "pointwise", a=tuple(a.tolist()), b=(factor,) * n, into=(0,)
                )
                session.require_one(matches_model, case)
                raise CheckFailed(f"{library.symbol('pointwise')} fails once for b = {factor}")
    return f"all {q * q:,} pairs of factors"


def _words(values: Vector) -> bytes:
    return values.astype("<u2").tobytes()
