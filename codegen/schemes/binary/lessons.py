"""The scheme's part in `explain`. Most topics show what takes the place of their subject."""

from collections.abc import Mapping
from dataclasses import dataclass

from codegen.explain import excerpts, formulas, packing
from codegen.explain.contract import Lesson
from codegen.explain.exercise import Exercise
from codegen.explain.layout import SHOWN, page
from codegen.explain.sams2 import subtractions
from codegen.kernels.binary import COMB_MODULI, CombPlan, takes_primes
from codegen.kernels.comb import Comb
from codegen.kernels.contract import Ring
from codegen.kernels.parts import plan_among
from codegen.profiles import Profile
from codegen.schemes.binary import BinaryLwe
from codegen.schemes.lpr import attack, example, failures
from codegen.schemes.lpr.lessons import exchange, noise_stream
from rlwe_ref import NttPoly, Params


@dataclass(frozen=True)
class BinaryLweLessons:
    scheme: BinaryLwe

    @property
    def topics(self) -> Mapping[str, Lesson]:
        params = self.scheme.params
        return {
            "scheme": self._scheme,
            "ntt": lambda exercise: page("binary/ntt", **_product(params, exercise)),
            "multiply": lambda exercise: page("binary/multiply", **_product(params, exercise)),
            "sams2": self._sums,
            "sampler": lambda exercise: page("binary/sampler", **noise_stream(params, exercise)),
            "packing": self._packing,
            "attack": lambda exercise: attack.lesson(params, exercise),
            "failures": lambda exercise: failures.lesson(params, exercise),
        }

    def _scheme(self, exercise: Exercise) -> str:
        facts = exchange(self.scheme.params, exercise)
        return page("binary/scheme", **facts | {"first_coefficient": _first_coefficient})

    def _sums(self, exercise: Exercise) -> str:
        params = self.scheme.params
        q, terms = params.q, example.coefficients(params, exercise)[:SHOWN]
        total = sum(terms)
        multiples = [q << shift for shift in reversed(range(max(1, (total // q).bit_length())))]
        return page(
            "binary/sams2",
            params=params,
            in_bytes=q in COMB_MODULI,
            is_power_of_two=q.bit_count() == 1,
            terms=terms,
            subtractions=subtractions(total, multiples),
        )

    def _packing(self, exercise: Exercise) -> str:
        params = self.scheme.params
        facts = packing.facts(example.coefficients(params, exercise), params.bits)
        return page("binary/packing", params=params, exercise=exercise, **facts)


def _first_coefficient(left: NttPoly, right: NttPoly) -> str:
    """Returns entry 0's formula, with the n − 1 wrapped terms added up: they are too many."""
    wrapped = sum(a * b for a, b in formulas.wrapped_pairs(left, right))
    return f"({formulas.products([(left[0], right[0])])} - {wrapped})"


def _product(params: Params, exercise: Exercise) -> dict[str, object]:
    """Returns what templates/explain/binary/product.txt.j2 needs."""
    (a, s), n = example.factors(params, exercise), params.n
    ones = [j for j, bit in enumerate(s) if bit]
    shifted = {j: [a[i - j] if i >= j else -a[n + i - j] for i in range(n)] for j in ones}
    shown = ones if n <= SHOWN else ones[:3]
    others = [sum(shifted[j][i] for j in ones[len(shown) :]) for i in range(n)]
    column = [shifted[j][0] for j in shown] + ([others[0]] if shown != ones else [])
    comb, teeth, half = _comb(params), range(Comb.TEETH), n // 2
    return {
        "params": params,
        "a": a,
        "s": s,
        "ones": ones,
        "copies": {j: shifted[j] for j in shown},
        "others": others,
        "column": column or [0],
        "product": a * s,
        "subsets": [[a[i] for i in teeth if row >> teeth[-1 - i] & 1] for row in range(16)],
        "row": sum(s[i] << i for i in teeth),
        "share": formulas.products((a[i], s[teeth[-1 - i]]) for i in teeth),
        "comb": comb,
        "takes_primes": takes_primes(Ring(params.n, params.q), Profile.FAST),
        "add_row": excerpts.macro(BinaryLwe(params), "fast", "add_row") if comb else None,
        "words": [
            {"name": "word 0", "low": a[0], "high": a[half]},
            {"name": "word 1", "low": a[1], "high": a[half + 1]},
            {"name": "sum", "low": a[0] + a[1], "high": a[half] + a[half + 1]},
        ],
    }


def _comb(params: Params) -> Comb | None:
    plan = plan_among(BinaryLwe(params).design("fast").sources, CombPlan)
    return plan.comb if plan else None
