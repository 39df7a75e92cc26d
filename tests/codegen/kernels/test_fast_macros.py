"""The macros of the lazy transforms in the simulator, on every 16-bit input, against the plan."""

import numpy as np
import pytest

from codegen import generate
from codegen.checking import load
from codegen.kernels.fast.ranges import WORD, Factors, Twiddle, barrett_of, unsigned_barretts
from codegen.sim import InOut
from rlwe_ref import PRESETS, Binomial, Params
from rlwe_ref.ntt import transform_of
from tests.tiers import tiered

BATCH = 4096
EVERY_WORD = np.arange(WORD.low, WORD.high + 1)
# void x_rig(int16_t *values, uint16_t w0, uint16_t w1)
RIG = """
    .section .text.x_rig, "ax", @progbits
    .global x_rig
x_rig:
    .irp    saved, 2, 3, 4, 5, 6, 7, 8, 9, 16, 17, 28, 29
    push    r\\saved
    .endr
    movw    data, r24
    movw    w0, r22
    movw    w1, r20
    ldi     spare, hi8({q})
    mov     q_high, spare
    clr     zero
    ldi     XL, lo8({batch})
    ldi     XH, hi8({batch})
    .set    x0, {register}
    .set    x1, 22
1:  load    x0, 0
    {body}
    store_next x0
    sbiw    XL, 1
    breq    2f
    rjmp    1b
2:  .irp    saved, 29, 28, 17, 16, 9, 8, 7, 6, 5, 4, 3, 2
    pop     r\\saved
    .endr
    clr     r1
    ret
"""
FORWARD_PRODUCT = ["clr x1", "clr x1 + 1", "forward x1, x0, w0, w1", "copy x0, x1"]
SETS = [PRESETS["rlwe256"], PRESETS["rlwe512"], Params(256, 16001, Binomial(2))]
each_set = pytest.mark.parametrize("params", SETS, ids=lambda params: str(params.q))
each_register = pytest.mark.parametrize("register", [8, 20])


def rig(params, folder, register, body):
    """Returns a function that runs the macros in `body` on x0 = each of some values."""
    generate(params, folder, prefix="x")
    with (folder / "x_ntt.S").open("a") as source:
        lines = "\n    ".join(body)
        source.write(RIG.format(q=params.q, batch=BATCH, register=register, body=lines))
    library = load(folder, flags=["-Wl,--undefined=x_rig"])

    def run(values, *arguments):
        batches = np.resize(values, -(-len(values) // BATCH) * BATCH).astype("<i2")
        runs = (
            library.call("rig", InOut(batch.tobytes()), *arguments)
            for batch in batches.reshape(-1, BATCH)
        )
        results = np.frombuffer(b"".join(done.outputs[0] for done in runs), dtype="<i2")
        return results[: len(values)].astype(np.int64)

    return run


def check_products(params, run, factors):
    for w in factors:
        twiddle = Twiddle.of(w, params.q)
        products = run(EVERY_WORD, *twiddle.words)
        bound = Factors(params.q, (twiddle,)).product(WORD)
        assert not ((products - EVERY_WORD * w) % params.q).any()
        assert bound.low <= products.min() <= products.max() <= bound.high


@each_set
@each_register
@pytest.mark.slow
def test_products_by_the_extreme_twiddles(params, register, tmp_path):
    def weight(w):
        return sum(map(abs, Twiddle.of(w, params.q)))

    ranked = sorted(transform_of(params).twiddles, key=weight)
    run = rig(params, tmp_path, register, FORWARD_PRODUCT)
    check_products(params, run, [ranked[0], ranked[-1]])


@pytest.mark.parametrize("params", tiered([(params,) for params in SETS], slow=[(SETS[0],)]))
@pytest.mark.parametrize("body", [FORWARD_PRODUCT, ["scale x0, w0, w1"]], ids=["forward", "scale"])
def test_products_by_every_twiddle(params, body, tmp_path):
    check_products(params, rig(params, tmp_path, 20, body), transform_of(params).twiddles)


@pytest.mark.slow
@each_set
@each_register
def test_barrett(params, register, tmp_path):
    barrett = barrett_of(params.q)
    run = rig(params, tmp_path, register, [f"before_barrett {barrett.reciprocal}", "barrett x0"])
    reduced, bound = run(EVERY_WORD), barrett.apply(WORD)
    assert not ((reduced - EVERY_WORD) % params.q).any()
    assert (reduced.min(), reduced.max()) == bound


@each_set
def test_canonical(params, tmp_path):
    reduction = unsigned_barretts(params.q)[0]
    run = rig(params, tmp_path, 8, [f"before_canonical {reduction.reciprocal}", "canonical x0"])
    values = np.arange(reduction.domain.low, reduction.domain.high + 1)
    assert (run(values) == values % params.q).all()
