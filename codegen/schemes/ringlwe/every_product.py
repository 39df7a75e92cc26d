"""The modular product of `pointwise` on every pair of factors."""

import numpy as np

from codegen.schemes.lpr.verification.inputs import Inputs
from codegen.sim import In, Out
from codegen.verify.rules import matches_model
from codegen.verify.session import CheckFailed, Session
from rlwe_ref.ntt import Vector, transform_of


def every_product(session: Session) -> str:
    """Multiplies each a in [0, q) by each b. Within a transform's block they meet in one lane."""
    library, inputs = session.library, Inputs(session)
    n, q, transform = inputs.params.n, inputs.params.q, transform_of(inputs.params)
    array = library.interface.arrays[0]
    size = library.size_of(array.c_type)
    probe = np.arange(n) * 257 % q
    holds_words = library.fill(array, probe.tolist()) == _words(probe)

    def poly(values: Vector) -> bytes:
        return _words(values) if holds_words else library.fill(array, values.tolist())

    rows = [np.arange(start, start + n) % q for start in range(0, q, n)]
    lefts = [In(poly(row)) for row in rows]
    for factor in range(q):
        session.advance(factor, q)
        b = np.full(n, factor)
        right = In(poly(b))
        for a, left in zip(rows, lefts, strict=True):
            (got,) = library.call("pointwise", Out(size), left, right).outputs
            wanted = a * factor % q if transform.block_size == 1 else transform.multiply(a, b)
            if not (
                got == _words(wanted)
                if holds_words
                else list(library.dump(array, got)) == wanted.tolist()
            ):
                case = inputs.case("pointwise", a=tuple(a.tolist()), b=(factor,) * n, into=(0,))
                session.require_one(matches_model, case)
                raise CheckFailed(f"{library.symbol('pointwise')} fails once for b = {factor}")
    return f"all {q * q:,} pairs of factors"


def _words(values: Vector) -> bytes:
    return values.astype("<u2").tobytes()
