"""`make sweep`: every narrow prime from n = 256 on, and a sample of other sets, modules and rings.

Each is generated, built and run against the model in every profile, on ATmega and XMEGA in turn.
Those with n = 256 or less go through `prove` too, every tenth build by default.
"""

import argparse
import itertools
import multiprocessing
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from hypothesis import HealthCheck, Phase, given, settings
from hypothesis.strategies import SearchStrategy

from codegen import generate
from codegen.checking import provable, verify
from codegen.chips.devices import DEFAULT_MCU
from codegen.emit.scheme import ParameterSet
from codegen.prove.folder import prove
from codegen.schemes import scheme_of
from codegen.verify.effort import Effort
from codegen.verify.session import Status
from rlwe_ref import Binary, Binomial, Gaussian, Params, RlweError
from rlwe_ref.params import DEGREES, supported_primes
from rlwe_ref.rings import RING_DEGREES
from tools.drawn_sets import (
    modules_and_profiles,
    rings_and_profiles,
    sets_and_profiles,
    wide_sets_and_profiles,
)

Job = tuple[ParameterSet, str, str, tuple[str, ...] | None]  # set, profile, device, and checks

DEVICES = (DEFAULT_MCU, "atxmega128a1")
LARGE = [n for n in DEGREES if n >= 256]
SMALL = [n for n in DEGREES if n < 256]
# What depends on the modulus. The smaller sets get every check.
ARITHMETIC = ("ntt", "intt", "pointwise", "keypair_derand", "encrypt_derand, _P", "decrypt, _P")
_AS_USUAL = (("sampler timing", Status.NOTE), ("C fallback", Status.SKIPPED))
NOISES: tuple[Gaussian | Binomial, ...] = (
    Gaussian(s="11.31"),
    Binomial(2),
    Gaussian(sigma="0.5"),
    Binomial(16),
    Gaussian(sigma="20"),
    Binomial(3),
    Gaussian(sigma="3.2"),
)


def problems_of(
    params: ParameterSet, profile: str, mcu: str, only: tuple[str, ...] | None = None
) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as name:
        try:
            generate(params, name, profile=profile)
            findings = list(verify(Path(name), mcu, Effort.QUICK, unlimited_ram=True, only=only))
        except RlweError as error:
            return {"generate": str(error)}
    return {
        f.check: f.detail
        for f in findings
        if f.status is not Status.PASSED and (f.check, f.status) not in _AS_USUAL
    }


def unproven(params: ParameterSet, profile: str, mcu: str) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as name:
        try:
            generate(params, name, profile=profile)
            proofs = list(prove(provable(name, mcu)))
        except RlweError as error:
            return {"prove": str(error)}
    return {f"{p.part.value} of {f.subject}": f.detail for p in proofs for f in p.failures}


def drawn(
    count: int, strategy: SearchStrategy[tuple[ParameterSet, str]]
) -> list[tuple[ParameterSet, str]]:
    found = []

    @settings(
        max_examples=count,
        derandomize=True,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(strategy)
    def collect(example: tuple[ParameterSet, str]) -> None:
        found.append(example)

    collect()
    return found


def jobs(sample: int) -> Iterator[Job]:
    noises = itertools.cycle(NOISES)
    large = [Params(n, q, next(noises)) for n in LARGE for q in supported_primes(n)]
    large += [Params(n, q, Binary()) for n in LARGE[:2] for q in (128, 251, 256, 512)]
    for index, params in enumerate(large):
        for turn, profile in enumerate(scheme_of(params).profiles, index):
            yield params, profile, DEVICES[turn % 2], ARITHMETIC
    others = drawn(sample, sets_and_profiles(SMALL)) + drawn(1 + sample // 5, modules_and_profiles)
    others += drawn(1 + sample // 5, wide_sets_and_profiles(DEGREES))
    others += drawn(sample, rings_and_profiles((RING_DEGREES[0], *SMALL)))
    others += drawn(1 + sample // 10, rings_and_profiles(LARGE))
    for turn, (chosen, profile) in enumerate(others):
        yield chosen, profile, DEVICES[turn % 2], None


def run(task: tuple[Job, bool]) -> tuple[Job, dict[str, str]]:
    job, is_proven = task
    return job, problems_of(*job) | (unproven(*job[:3]) if is_proven else {})


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sample", type=int, default=100, help="how many smaller sets to draw")
    parser.add_argument("--every", type=int, default=1, help="run only every so many builds")
    parser.add_argument("--processes", type=int, help="by default, one for each processor")
    parser.add_argument("--prove-every", type=int, default=10, help="of the builds up to n = 256")
    options = parser.parse_args()
    work, failed = list(jobs(options.sample))[:: options.every], 0
    provable = [job for job in work if job[0].n <= LARGE[0]]
    proven = set(provable[:: options.prove_every])
    tasks = [(job, job in proven) for job in work]
    with multiprocessing.Pool(options.processes) as pool:
        for done, ((params, profile, mcu, _), problems) in enumerate(pool.imap(run, tasks), 1):
            failed += bool(problems)
            for check, detail in problems.items():
                build = f"{scheme_of(params).arguments} --profile {profile}"
                print(f"FAIL {build} on {mcu}: {check}: {detail}")
            if done % 25 == 0:
                print(f"{done} of {len(work)} builds, {failed} failed", file=sys.stderr, flush=True)
    sets = {params for params, *_ in work}
    primes = sum(isinstance(p, Params) and p.n in LARGE and not p.is_binary for p in sets)
    print(
        f"{len(work)} builds of {len(sets)} sets, {primes} of them a prime at n >= 256, "
        f"{len(proven)} put to the proofs: "
        f"{failed} failed"
    )
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
