"""SAMS2 for one modulus: the choice of shifts, and the worst input taken through every step."""

import math

from codegen.explain import excerpts
from codegen.explain.exercise import STANDARD, Exercise
from codegen.explain.layout import page
from codegen.kernels.reduction import Reduction
from codegen.kernels.sams2 import candidates, cheapest_reduction, worst_input
from rlwe_ref.modular import sams2_quotient, sams2_remainder


def modulus_lesson(q: int, exercise: Exercise = STANDARD) -> str:
    reduction = cheapest_reduction(q)
    code = excerpts.sams2_alone(reduction)
    return page("sams2", params=None, code=code, **facts(reduction, exercise))


def facts(reduction: Reduction, exercise: Exercise) -> dict[str, object]:
    """Works a reduction through, on the worst input or, with a seed, on a random product."""
    q, largest, shifts = reduction.q, reduction.largest, reduction.shifts
    worst, places = worst_input(q, largest, shifts), largest.bit_length() - 1
    z = worst if exercise.seed is None else math.prod(exercise.values((0, 0), q))
    remainder = sams2_remainder(z, q, shifts)
    return {
        "q": q,
        "reduction": reduction,
        "expansion": f"{(1 << places) // q:0{places}b}",
        "candidates": candidates(q, largest),
        "z": z,
        "is_worst": z == worst,
        "quotient": sams2_quotient(z, shifts),
        "terms": [(shift, z >> shift) for shift in shifts],
        "remainder": remainder,
        "subtractions": subtractions(remainder, [step.amount for step in reduction.corrections]),
    }


def subtractions(value: int, amounts: list[int]) -> list[tuple[int, int, int]]:
    """Lists each amount, between the value before it and the value after."""
    steps = []
    for amount in amounts:
        steps.append((value, amount, value - amount if value >= amount else value))
        value = steps[-1][-1]
    return steps
