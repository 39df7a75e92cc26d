"""The scheme's part in `params`."""

from collections.abc import Iterator

from codegen.description.contract import Json, Line
from codegen.description.mathematics import (
    noise_json,
    probability_json,
    transform_json,
    transform_line,
)
from codegen.description.risks import power_of_two
from codegen.kernels.sams2 import sams2_plan
from codegen.schemes.lpr.description import LprDescription
from rlwe_ref import Gaussian
from rlwe_ref.knuth_yao import COLUMNS, probability_matrix, statistical_distance


class RingLweDescription(LprDescription):
    @property
    def mathematics(self) -> Json:
        params = self.scheme.params
        noise = params.noise
        sampler = _knuth_yao(noise) if isinstance(noise, Gaussian) else super().mathematics
        reduction = {} if params.is_wide else {"sams2": _sams2(params.q)}
        return {**sampler, "transform": transform_json(params), **reduction}

    def lines(self) -> Iterator[Line]:
        facts = self.mathematics
        yield from super().lines()
        yield transform_line(facts["transform"])
        if sams2 := facts.get("sams2"):
            shifts = ", ".join(map(str, sams2["shifts"]))
            rest = "remainder up to {max_remainder}, final subtractions up to {subtractions}"
            yield "SAMS2", f"shifts {shifts}; {rest.format(**sams2)}"
        else:
            yield "Width", "a coefficient takes three bytes in assembly, and four in C"
        if matrix := facts.get("matrix"):
            distance = power_of_two(matrix["statistical_distance"])
            shape = f"{matrix['rows']} x {matrix['columns']}"
            yield "Matrix", f"{shape}, at statistical distance {distance} from the true Gaussian"


def _knuth_yao(noise: Gaussian) -> Json:
    matrix = {
        "rows": len(probability_matrix(noise).rows),
        "columns": COLUMNS,
        **probability_json("statistical_distance", statistical_distance(noise)),
    }
    return {"noise": noise_json(noise, float(noise.deviation)), "matrix": matrix}


def _sams2(q: int) -> Json:
    plan = sams2_plan(q)
    return {
        "shifts": list(plan.shifts),
        "max_remainder": plan.max_remainder,
        "subtractions": plan.subtractions,
    }
