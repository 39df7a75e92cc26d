"""ML-DSA's builds on the benchmarks page, with their ceilings."""

from codegen.bench.contract import Job
from codegen.bench.measurement import Results
from codegen.bench.published import figures
from codegen.bench.table import Cell, Table
from codegen.schemes.mldsa.benchmark import SIGNING_SEEDS
from codegen.survey.jobs import job_of
from rlwe_ref.mldsa import LEVELS

SMALL_COLUMNS = "verify_PF verify_stream_P verify_PF.stack verify_stream_P.stack verify_PF_flash"
_FEW_SIGNATURES = 3  # each takes seconds to simulate
# The largest level's secret key does not fit beside the stack, even in 16 KiB.
_SIGNER = {"mldsa44": "sign", "mldsa65": "sign", "mldsa87": "sign_P"}
_HEADER = ("Set", "Profile", "Keypair", "Sign", "Seeds", "Attempts", "Per attempt", "Verify")
_SIZES = ("Keypair stack", "Sign stack", "Verify stack", "Flash")

# fmt: off
_WHOLE = {  # thousands of cycles for a key pair, an attempt and verification; their stacks; flash
    ("mldsa44", "fast"): ((8_800, 10_400, 8_500), (4_330, 4_690, 4_920, 23_600)),
    ("mldsa44", "me"): ((13_700, 14_400, 13_300), (1_940, 4_660, 2_490, 11_900)),
    ("mldsa65", "fast"): ((15_700, 16_700, 14_600), (5_110, 6_350, 5_710, 23_400)),
    ("mldsa87", "fast"): ((26_200, 30_800, 25_100), (6_680, 8_010, 7_290, 23_400)),
}
_SMALL = {  # on an Uno: thousands of cycles, and then bytes, as in SMALL_COLUMNS
    ("mldsa44", "fast"): ((12_300, 17_400), (1_680, 1_780, 16_300)),
    ("mldsa44", "me"): ((15_800, 20_900), (1_670, 1_780, 7_200)),
    ("mldsa65", "fast"): ((22_200, 32_500), (1_700, 1_830, 16_300)),
    ("mldsa87", "fast"): ((39_400, 59_400), (1_710, 1_860, 16_300)),
}
# fmt: on


def _whole(name: str, profile: str) -> tuple[Job, dict[str, int]]:
    """Only signing gets more than one seed, since the others' time barely varies."""
    sign, (thousands, sizes) = _SIGNER[name], _WHOLE[name, profile]
    seeds = SIGNING_SEEDS if (name, profile) == ("mldsa44", "fast") else _FEW_SIGNATURES
    names = f"keypair {sign}.attempt verify keypair.stack {sign}.stack verify.stack flash"
    job = job_of(LEVELS[name], profile, seeds=seeds, timed=(sign,))
    return job, figures(names, *(1000 * count for count in thousands), *sizes)


def _small(name: str, profile: str) -> tuple[Job, dict[str, int]]:
    thousands, sizes = _SMALL[name, profile]
    job = job_of(LEVELS[name], profile, "atmega328p", seeds=1)
    return job, figures(SMALL_COLUMNS, *(1000 * count for count in thousands), *sizes)


WHOLE = dict(_whole(*build) for build in _WHOLE)
SMALL = dict(_small(*build) for build in _SMALL)


def whole_table(results: Results) -> Table:
    rows: list[tuple[Cell, ...]] = []
    for job, ceilings in WHOLE.items():
        keypair, *others = map(results[job].figures.get, ceilings)
        sign = results[job].costs[_SIGNER[job.set_name]]
        build = f"`{job.set_name}`", f"`{job.profile}`"
        rows.append((*build, keypair, sign.mean, len(sign.cycles), sign.attempts, *others))
    return Table("ML-DSA", (*_HEADER, *_SIZES), rows, 2)
