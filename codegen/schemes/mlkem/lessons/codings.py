"""The lessons on how ML-KEM turns bytes into coefficients, and coefficients into bytes."""

import hashlib

from codegen.explain import excerpts
from codegen.explain import packing as bit_string
from codegen.explain.exercise import Exercise
from codegen.explain.layout import SHOWN
from codegen.schemes.mlkem import MlKem
from codegen.schemes.mlkem.lessons.exchange import Exchange
from codegen.schemes.mlkem.lessons.pages import page
from codegen.schemes.mlkem.lessons.plans import fast_plan
from codegen.schemes.mlkem.rejection import blocks_distribution
from rlwe_ref.distribution import rounding_distribution
from rlwe_ref.mlkem import KemParams, auxiliary, pke
from rlwe_ref.packing import unpack


def sampler(params: KemParams, exercise: Exercise) -> str:
    run, eta = Exchange.of(params, exercise), params.eta1
    corner = run.rho + bytes(2)
    stream = hashlib.shake_128(corner).digest(SHOWN * params.bits // 8 * 2)
    noise_stream = auxiliary.prf(eta, run.sigma, 0)
    bits = unpack(noise_stream, 1)
    halves = [bits[start : start + eta] for start in range(0, 2 * SHOWN * eta, eta)]
    return page(
        "mlkem/sampler",
        params=params,
        run=run,
        stream=stream,
        candidates=unpack(stream, params.bits),
        block_bytes=auxiliary.XOF_BLOCK_BYTES,
        blocks=auxiliary.xof_blocks(corner),
        chances=blocks_distribution(params),
        noise_stream=noise_stream,
        halves=list(zip(halves[::2], halves[1::2], strict=True)),
        samples=pke.noise(eta, run.sigma, 0).centred(),
    )


def packing(params: KemParams, exercise: Exercise) -> str:
    values = list(Exchange.of(params, exercise).t_hat[0])
    return page("mlkem/packing", params=params, **bit_string.facts(values, params.bits))


def compression(params: KemParams, exercise: Exercise) -> str:
    run = Exchange.of(params, exercise)
    errors = {d: rounding_distribution(params.q, d) for d in (params.du, params.dv, 1)}
    plan = fast_plan(params).compression
    return page(
        "mlkem/compression",
        params=params,
        u=list(run.first_u)[:SHOWN],
        compress=auxiliary.compress,
        decompress=auxiliary.decompress,
        errors=errors,
        plan=plan,
        fraction=next(fraction for fraction in plan.fractions if fraction.width == params.du),
        code=excerpts.macro(MlKem(params), "fast", f"fraction{params.du}"),
    )
