"""The sampler's output against the ideal distribution: exactly, and by a statistical test."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from fractions import Fraction
from functools import cache

import mpmath

from codegen.kernels.knuth_yao import distribution
from codegen.kernels.walk_tables import Levels, Pages
from codegen.schemes.lpr.verification.inputs import Inputs
from codegen.schemes.lpr.verification.noises import has_papers_sampler, steering_of
from codegen.schemes.lpr.verification.walks import all_ends
from codegen.verify.outcomes import simulated
from codegen.verify.session import CheckFailed, Session
from rlwe_ref import Gaussian
from rlwe_ref.noise import WORKING_BITS, Noise
from rlwe_ref.packing import unpack

MAX_DISTANCE_LOG2 = -90
SIGNIFICANCE = 1e-6
_MIN_EXPECTED = 10  # samples in a bin of the chi-squared test


@cache
def ideal(noise: Noise) -> dict[int, mpmath.mpf]:
    """Returns each signed sample's probability, from the definition and not from the matrix."""
    with mpmath.workprec(WORKING_BITS):
        weights = steering_of(noise).weights()
        total = mpmath.fsum(weights.values())
        return {sample: weight / total for sample, weight in weights.items()}


def exact_distribution(noise: Gaussian, session: Session) -> str:
    """Follows every walk through the tables as they lie in the linked program."""
    exact = _distribution_in_flash(session)
    wanted = ideal(noise)
    with mpmath.workprec(WORKING_BITS):
        gaps = []
        for magnitude in {*exact, *map(abs, wanted)}:
            have = mpmath.mpf(0)
            if magnitude in exact:
                have = mpmath.mpf(exact[magnitude].numerator) / exact[magnitude].denominator
            gaps.append(abs(have - wanted.get(magnitude, 0) * (2 if magnitude else 1)))
        log2 = float(mpmath.log(mpmath.fsum(gaps) / 2, 2))
    found = f"the tables in flash are at statistical distance 2^{log2:.1f} from the Gaussian"
    if log2 > MAX_DISTANCE_LOG2:
        raise CheckFailed(f"{found}, over the limit of 2^{MAX_DISTANCE_LOG2}")
    # A walk that ends nowhere counts as 0, so the other magnitudes say it all.
    chances = defaultdict[int, Fraction](Fraction)
    for end in all_ends(noise):
        chances[end.magnitude] += Fraction(1, 2 << end.column)
    if wrong := [m for m in {*exact, *chances} if m and exact.get(m, 0) != chances[m]]:
        raise CheckFailed(f"{found}, but give {min(wrong)} another chance than the model does")
    return found


def _distribution_in_flash(session: Session) -> dict[int, Fraction]:
    if has_papers_sampler(session.library):
        return distribution(*(_table(session, name) for name in ("first", "second", "matrix")))
    if session.library.symbol("ky_pages") in session.library.target.image.symbols:
        return Pages(_table(session, "pages")).distribution()
    return Levels(_table(session, "counts"), _table(session, "leaves")).distribution()


def _table(session: Session, name: str) -> bytes:
    image = session.library.target.image
    for symbol in (session.library.symbol(f"ky_{name}"), f"ky_{name}"):
        if symbol in image.symbols:
            return image.table(symbol)
    raise CheckFailed(f"the program has no table ky_{name}")


def goodness_of_fit(function: str, output: str, session: Session) -> str:
    """Tests an output that is a polynomial of noise, as values or bits, for its distribution."""
    inputs, samples = Inputs(session), Counter[int]()
    params = inputs.params
    calls = min(256, -(-session.effort.count(1024, 16384) // params.n))
    for index in range(calls):
        session.advance(index, calls)
        values = simulated(session.library, inputs.case(function))[0].outputs[output]
        samples.update(values if len(values) == params.n else unpack(bytes(values), 1))
    residues: dict[int, float] = {}
    for sample, chance in sorted(ideal(params.noise).items()):
        residues[sample % params.q] = residues.get(sample % params.q, 0) + float(chance)
    p_value = chi_squared_p_value(samples, residues)
    found = f"{samples.total():,} samples, chi-squared p = {p_value:.2g}"
    if p_value < SIGNIFICANCE:
        raise CheckFailed(f"the noise does not follow its distribution: {found}")
    return found


def chi_squared_p_value(seen: Mapping[int, int], chances: Mapping[int, float]) -> float:
    """Runs Pearson's test. Neighbours in `chances` share a bin until it is large enough."""
    if seen.keys() - chances.keys():
        return 0.0
    total, bins = sum(seen.values()), [[0.0, 0.0]]
    for value, chance in chances.items():
        if bins[-1][0] >= _MIN_EXPECTED:
            bins.append([0.0, 0.0])
        bins[-1] = [bins[-1][0] + total * chance, bins[-1][1] + seen.get(value, 0)]
    if bins[-1][0] < _MIN_EXPECTED:
        bins[-2:] = [[a + b for a, b in zip(*bins[-2:], strict=True)]]
    statistic = sum((count - expected) ** 2 / expected for expected, count in bins)
    return float(mpmath.gammainc((len(bins) - 1) / 2, statistic / 2, regularized=True))
