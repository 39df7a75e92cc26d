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
    ("mldsa44", "fast"): ((9_200, 11_300, 9_100), (4_330, 4_690, 4_830, 23_700)),
    ("mldsa44", "me"): ((13_900, 14_400, 13_700), (1_940, 4_660, 2_470, 12_100)),
    ("mldsa65", "fast"): ((16_100, 16_900, 15_500), (5_110, 6_350, 5_620, 23_600)),
    ("mldsa87", "fast"): ((26_800, 31_200, 26_800), (6_680, 8_010, 7_200, 23_600)),
}
_SMALL = {  # on an Uno: thousands of cycles, and then bytes, as in SMALL_COLUMNS
    ("mldsa44", "fast"): ((12_800, 18_000), (1_690, 1_820, 17_200)),
    ("mldsa44", "me"): ((16_000, 21_200), (1_670, 1_780, 7_900)),
    ("mldsa65", "fast"): ((22_800, 34_000), (1_700, 1_840, 17_000)),
    ("mldsa87", "fast"): ((40_600, 62_200), (1_710, 1_880, 17_000)),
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
