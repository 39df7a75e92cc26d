"""What `rlwe-avr bench --json` prints. It has one shape, for one set or for all."""

from dataclasses import fields

from codegen.bench.measurement import Cost, Measurement, Results
from codegen.description.contract import Json
from codegen.kernels.parts import Techniques

FORMAT_VERSION = 1
_TECHNIQUES = (*(field.name for field in fields(Techniques)), "software_aes")


def results_json(results: Results) -> Json:
    return {"format_version": FORMAT_VERSION, "results": list(map(_result, results.values()))}


def _result(result: Measurement) -> Json:
    job, figures = result.job, result.figures
    return {
        "set": job.set_name,
        "n": job.params.n,
        "q": job.params.q,
        "profile": job.profile,
        "mcu": job.mcu,
        "techniques": {**dict.fromkeys(_TECHNIQUES), **job.benchmark.techniques(job)},
        "compiler": job.toolchain.as_json(),
        "folder": job.folder and str(job.folder.path),
        "cycles_are": job.cycles_are,
        "calls": {call: _cost(cost) for call, cost in result.costs.items()},
        **{f"{name}_bytes": figures.get(name) for name in ("stack", "ram", "flash")},
        **{f"{name}_bytes": size for name, size in result.flash.items()},
        "does_not_fit": list(result.misfits.values()),
        "published": [
            {"name": p.name, "source": p.source, "mcu": p.rival.mcu, "figures": p.figures}
            for p in job.published
        ],
    }


def _cost(cost: Cost) -> Json:
    return {
        "seeds": len(cost.cycles),
        "cycles": {"mean": cost.mean, "min": min(cost.cycles), "max": max(cost.cycles)},
        "stack_bytes": cost.stack_bytes,
        "ram_bytes": cost.ram_bytes,
        "flash_bytes": cost.flash_bytes,
        **({"attempts": cost.attempts} if cost.attempts else {}),
        **({"functions": cost.functions} if cost.functions else {}),
    }
