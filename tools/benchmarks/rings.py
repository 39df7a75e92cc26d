"""The rings of today's schemes, as docs/rings.md lists them, and the table of their cycles."""

from codegen.bench.contract import Job
from codegen.bench.measurement import Results
from codegen.bench.table import Table
from codegen.survey.jobs import job_of
from rlwe_ref import RingParams

_COLUMNS = {
    "ntt": "NTT",
    "intt": "INTT",
    "pointwise": "Pointwise",
    "poly_mul": "Product",
    "poly_mul_small": "With a small factor",
    "poly_mul.stack": "Product's stack",
    "poly_mul.flash": "Product's flash",
}
RINGS = {
    "ML-KEM": RingParams(256, 3329),
    "ML-DSA": RingParams(256, 8380417),
    "Falcon": RingParams(512, 12289),
    "Hawk": RingParams(512, 18433),
    "HAETAE": RingParams(256, 64513),
    "NewHope": RingParams(1024, 12289),
    "Saber": RingParams(256, 8192, small=4),
    "SMAUG": RingParams(256, 1024, small=1),
    "LAC": RingParams(512, 251, small=1),
}
# Every kernel takes one time for all values, so one seed tells all.
RING_JOBS: dict[str, Job] = {name: job_of(params, seeds=1) for name, params in RINGS.items()}


def rings_table(results: Results) -> Table:
    rows = [
        (name, job.params.n, job.params.q, *map(results[job].figures.get, _COLUMNS))
        for name, job in RING_JOBS.items()
    ]
    return Table("Rings", ("Ring of", "n", "q", *_COLUMNS.values()), rows)
