"""What both papers' reports share: samples of the noise, and what goes wrong."""

from collections.abc import Iterable, Iterator

from codegen.bench.published import Published
from codegen.report import attack, decryption, failures, sampler
from codegen.schemes.lpr.attack import LprAttack
from codegen.schemes.lpr.example import key_seed
from codegen.schemes.lpr.failures import study_of
from rlwe_ref import Params
from rlwe_ref.distribution import Distribution
from rlwe_ref.sampling import draws
from rlwe_ref.streams import Stream, key_stream


def first_stream(params: Params) -> Iterator[int]:
    return key_stream(key_seed(params), Stream.R1)


def sampled_distribution(params: Params) -> Distribution:
    return sampler.tally(draws(params.noise, first_stream(params)))


def risk_sections(params: Params) -> dict[str, object]:
    """Returns the sections on what goes wrong."""
    study = study_of(params)
    return {
        "decryption": decryption.section(study),
        "failures": failures.section(study),
        "attack": attack.section(LprAttack.of(params).progress),
    }


def of_same_degree(entries: Iterable[Published], params: Params) -> list[Published]:
    return [e for e in entries if e.rival.params.n == params.n and e.rival.device.runs_avr_code]
