"""What the project holds itself to. A test fails when a measurement exceeds its ceiling."""

from collections.abc import Iterator, Mapping

from codegen.bench.contract import FEW_SEEDS, Job
from codegen.bench.measurement import Results
from codegen.bench.papers import BUCHMANN, DILITHIUM_RING, KYBER_RING, LIU
from codegen.bench.published import figures
from codegen.chips.devices import CORTEX_M0, XMEGA
from codegen.survey.jobs import job_of, trimmed
from rlwe_ref import Binomial, Params, preset
from rlwe_ref.mlkem import LEVELS
from rlwe_ref.params import supported_primes
from tools.benchmarks import signatures
from tools.benchmarks.released import build_name
from tools.benchmarks.rings import RING_JOBS

UNO = "atmega328p"
STREAMED = "encaps_stream_P decaps_stream_P"
STREAMED_STACKS = "encaps_stream_P.stack decaps_stream_P.stack"

UNPREPARED = "keypair_stream encaps_stream decaps_stream"
UNPREPARED_STACKS = "keypair_stream.stack encaps_stream.stack decaps_stream.stack"
_KEM = "keypair encaps decaps"
_FAST = "ntt intt keypair encrypt decrypt stack flash"
_BINOMIAL = "keypair encrypt decrypt stack"
_BINARY = "encrypt_P decrypt_P"
_BINARY_ME = "encrypt_P decrypt_P encrypt_P.flash decrypt_P.flash"
_LIU = "ntt sample keypair encrypt decrypt ram flash"

RLWE256, RLWE512 = job_of(preset("rlwe256")), job_of(preset("rlwe512"))
WIDE_COLUMNS = "ntt intt pointwise keypair encrypt decrypt stack flash"
WIDE = trimmed(job_of(DILITHIUM_RING, profile) for profile in ("fast", "me"))

# fmt: off
_WHOLE = {  # thousands of cycles in `fast`, and its stack
    "mlkem512": ((2_400, 2_450, 2_650), 2_000),
    "mlkem768": ((3_850, 4_100, 4_400), 2_400),
    "mlkem1024": ((6_150, 6_450, 6_800), 2_800),
}
_STREAMS = {  # thousands of cycles in `fast`, and the stacks in each profile
    "mlkem512": ((1_250, 2_350), {"fast": (1_400, 1_650), "me": (1_200, 1_520)}),
    "mlkem768": ((1_700, 3_350), {"fast": (1_500, 1_750), "me": (1_300, 1_600)}),
    "mlkem1024": ((2_550, 4_650), {"fast": (1_600, 1_850), "me": (1_400, 1_700)}),
}
_UNPREPARED = {  # thousands of cycles
    "mlkem512": {"fast": (2_250, 3_350, 8_900), "me": (2_900, 4_400, 11_600)},
    "mlkem768": {"fast": (3_800, 5_400, 14_400), "me": (4_900, 7_000, 18_600)},
    "mlkem1024": {"fast": (6_500, 8_500, 23_500), "me": (8_300, 11_000, 30_200)},
}
_AT_EVERY_LEVEL = {
    "fast": {"flash": 18_000, "permutation": 57_500, "hpke_flash": 4_250,
             "seal.32": 32_000, "open.32": 32_000, "seal.1024": 340_000, "open.1024": 340_000},
    "me": {"flash": 9_500, "permutation": 84_000, "stack": 2_000},
}
# fmt: on
_CYCLES_PER_THOUSAND = {"fast": 1000, "me": 1300}  # `me` may take 1.3 times as long
SENSOR_ROOM = {"RAM": 400, "flash": 15_000}  # the least that the sketch leaves to its user


def _ml_kem() -> Iterator[tuple[Job, dict[str, int]]]:
    for name, level in LEVELS.items():
        (whole, stack), (streamed, stacks) = _WHOLE[name], _STREAMS[name]
        for profile, scale in _CYCLES_PER_THOUSAND.items():
            cycles = figures(_KEM, *(scale * count for count in whole))
            yield job_of(level, profile), cycles | {"stack": stack} | _AT_EVERY_LEVEL[profile]
            cycles = figures(STREAMED, *(scale * count for count in streamed))
            cycles |= figures(UNPREPARED, *(1000 * n for n in _UNPREPARED[name][profile]))
            on_uno = job_of(level, profile, UNO, seeds=FEW_SEEDS, timed=tuple(cycles))
            depths = figures(UNPREPARED_STACKS, 1_200, 1_230, 1_690)
            yield on_uno, cycles | figures(STREAMED_STACKS, *stacks[profile]) | depths


_OWN = {
    **dict(_ml_kem()),
    **signatures.WHOLE,
    **signatures.SMALL,
    RING_JOBS["Falcon"]: {"poly_mul": 385_000},
    RING_JOBS["Saber"]: {"poly_mul": 600_000, "poly_mul_small": 370_000},
    RING_JOBS["LAC"]: {"poly_mul_small": 820_000},
    RLWE256: figures(_FAST, 50_000, 56_000, 215_000, 317_000, 67_000, 900, 21_500),
    RLWE512: figures(_FAST, 126_000, 138_000, 500_000, 745_000, 157_000, 1_500, 25_500),
    job_of(KYBER_RING): figures(
        "ntt intt keypair encrypt decrypt", 44_000, 48_000, 160_000, 255_000, 78_000
    ),
    WIDE[0]: figures(
        WIDE_COLUMNS, 128_000, 145_000, 50_000, 440_000, 720_000, 255_000, 1_250, 13_500
    ),
    WIDE[1]: figures(
        WIDE_COLUMNS, 155_000, 185_000, 56_000, 550_000, 885_000, 310_000, 1_080, 8_500
    ),
    job_of(preset("cbd512")): figures(_BINOMIAL, 700_000, 1_060_000, 190_000, 1_450),
    job_of(preset("cbd1024")): figures(_BINOMIAL, 1_430_000, 2_180_000, 400_000, 2_500),
    job_of(preset("rlwe256"), "fast", XMEGA): figures("keypair encrypt", 155_000, 230_000),
    job_of(preset("rlwe256"), "me"): {"stack": 600},
    job_of(preset("rlwe512"), "me"): {"stack": 1_100},
    job_of(preset("rlwe256"), "me", XMEGA): figures("stack flash", 600, 6_500),
    job_of(preset("rlwe512"), "me", XMEGA): figures("stack flash", 1_100, 8_700),
    job_of(preset("binlwe1")): figures(_BINARY, 210_000, 100_000),
    job_of(preset("binlwe2")): figures(_BINARY, 210_000, 100_000),
    job_of(preset("binlwe3")): figures(_BINARY, 670_000, 320_000),
    job_of(preset("binlwe1"), "me", XMEGA): figures(_BINARY_ME, 420_000, 200_000, 1_599, 1_099),
    job_of(preset("binlwe2"), "me", XMEGA): figures(_BINARY_ME, 420_000, 200_000, 1_599, 1_099),
    job_of(preset("binlwe3", aes_bits=128), "me", XMEGA): figures(
        _BINARY_ME, 1_550_000, 780_000, 2_099, 1_399
    ),
}
_FROM_PAPERS = {
    job_of(*entry.rival): {name: entry.figures[name] for name in names.split()}
    for entries, names in (
        (LIU, _LIU),
        ([e for e in BUCHMANN if e.rival.mcu == CORTEX_M0], _BINARY),
    )
    for entry in entries
}
# Where there are two ceilings, our own is the lower.
CEILINGS = {job: _FROM_PAPERS.get(job, {}) | _OWN.get(job, {}) for job in _OWN | _FROM_PAPERS}

# At n = 256, the NTT for any prime below 2^14 may take this many times the cycles for 7681.
PRIME_RATIO = 1.2
PRIME_JOBS = tuple(
    job_of(Params(256, q, Binomial(2)), timed=("ntt",))
    for q in supported_primes(256)
    if q < 1 << 14
)


def prime_ratios(results: Results) -> dict[int, float]:
    cycles = {job.params.q: results[job].figures["ntt"] for job in PRIME_JOBS}
    return {q: ntt / cycles[RLWE256.params.q] for q, ntt in cycles.items()}


def exceeded(results: Results) -> Iterator[str]:
    """Yields a line for each ceiling that one of these results is above."""
    for job in filter(results.__contains__, CEILINGS):
        measured = results[job].figures
        build = build_name(job)
        if measured.get("sender_start", 0) > 2 * measured.get("permutation", 0):
            yield f"{build}: starting a context takes as long as two permutations"
        for name, ceiling in CEILINGS[job].items():
            if name not in measured:
                yield f"{build}: {name} could not be measured"
            elif measured[name] > ceiling:
                yield f"{build}: {name} is {measured[name]:,}, above its ceiling of {ceiling:,}"
    if all(job in results for job in PRIME_JOBS):
        for q, ratio in prime_ratios(results).items():
            if ratio > PRIME_RATIO:
                yield f"n = 256, q = {q}: the NTT takes {ratio:.3f} times its cycles at q = 7681"


def too_little_room(room: Mapping[str, int]) -> Iterator[str]:
    for memory, least in SENSOR_ROOM.items():
        if room[memory] < least:
            yield f"the Sensor sketch leaves {room[memory]:,} bytes of {memory}, under {least:,}"
