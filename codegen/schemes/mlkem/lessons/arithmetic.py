"""The lessons on ML-KEM's transform, its products and their reduction."""

from codegen.explain import excerpts, formulas, ntt
from codegen.explain.exercise import Exercise
from codegen.explain.sams2 import modulus_lesson
from codegen.schemes.mlkem import MlKem
from codegen.schemes.mlkem.lessons.exchange import Exchange
from codegen.schemes.mlkem.lessons.pages import page
from codegen.schemes.mlkem.lessons.plans import fast_transforms
from rlwe_ref.mlkem import KemParams, pke
from rlwe_ref.mlkem.params import RING
from rlwe_ref.ntt import transform_of


def transform(params: KemParams, exercise: Exercise) -> str:
    return page(
        "ntt",
        params=params,
        **ntt.facts(transform_of(RING), exercise),
        ranges=fast_transforms(params).whole.layer_ranges,
        butterfly=excerpts.butterfly(MlKem(params), "ntt"),
    )


def multiply(params: KemParams, exercise: Exercise) -> str:
    run = Exchange.of(params, exercise)
    row = run.a_hat[0]
    return page(
        "mlkem/multiply",
        params=params,
        transform=transform_of(RING),
        row=row,
        secret=run.s_hat,
        formulas=formulas,
        total=pke.dot(row, run.s_hat),
        code=excerpts.first_use(MlKem(params), "add_two_products"),
    )


def sams2(params: KemParams, exercise: Exercise) -> str:
    return f"{page('mlkem/sams2', params=params)}\n{modulus_lesson(params.q, exercise)}"
