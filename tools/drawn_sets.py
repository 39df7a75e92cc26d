"""Hypothesis strategies for parameter sets, which the sweep and the tests share."""

from collections.abc import Sequence

from hypothesis import strategies as st

from codegen.profiles import WITHOUT_HS
from codegen.schemes import scheme_of
from rlwe_ref import Binary, Binomial, Gaussian, Params, RingParams
from rlwe_ref.mlkem.params import LIMITS, KemParams
from rlwe_ref.params import (
    BINARY_LIMITS,
    LARGEST_NARROW,
    PRIME_LIMITS,
    primes_around,
    supported_primes,
)
from rlwe_ref.rings import LARGEST_SMALL, MODULUS_LIMITS

gaussians = st.decimals("0.5", "20", places=2).map(lambda sigma: Gaussian(sigma=sigma))
binomials = st.integers(1, 16).map(Binomial)
modules = st.builds(KemParams, *(st.integers(1, most) for most in LIMITS.values()))
modules_and_profiles = st.tuples(modules, st.sampled_from(WITHOUT_HS))


def wide_primes(n: int) -> st.SearchStrategy[int]:
    """Draws primes of every length, with each size of block that n allows."""
    lengths = st.integers(LARGEST_NARROW.bit_length(), PRIME_LIMITS[1].bit_length() - 2)
    places = lengths.flatmap(lambda bits: st.integers(1 << bits, 2 << bits))
    steps = st.sampled_from([n, 2 * n, 4 * n])
    nearest = st.builds(lambda step, place: primes_around(step, place)[-1], steps, places)
    return nearest.filter(lambda q: q > LARGEST_NARROW)


@st.composite
def wide_sets_and_profiles(draw: st.DrawFn, degrees: Sequence[int]) -> tuple[Params, str]:
    n = draw(st.sampled_from(degrees))
    aes_bits = draw(st.sampled_from([128, 256]))
    params = Params(n, draw(wide_primes(n)), draw(binomials | gaussians), aes_bits=aes_bits)
    return params, draw(st.sampled_from(scheme_of(params).profiles))


@st.composite
def sets_and_profiles(draw: st.DrawFn, degrees: Sequence[int]) -> tuple[Params, str]:
    n = draw(st.sampled_from(degrees))
    noise = draw(gaussians | binomials | st.just(Binary()))
    binary_moduli = st.sampled_from([128, 256]) | st.integers(*BINARY_LIMITS)
    q = draw(binary_moduli if noise == Binary() else st.sampled_from(supported_primes(n)))
    aes_bits, label = draw(st.sampled_from([128, 256])), draw(st.text(max_size=8))
    params = Params(n, q, noise, aes_bits=aes_bits, label=label)
    return params, draw(st.sampled_from(scheme_of(params).profiles))


@st.composite
def rings_and_profiles(draw: st.DrawFn, degrees: Sequence[int]) -> tuple[RingParams, str]:
    """Draws moduli of every length: any, those at a power of two, and those with a transform."""
    n, (least, most) = draw(st.sampled_from(degrees)), MODULUS_LIMITS
    top = 1 << draw(st.integers(1, most.bit_length() - 1))
    step = draw(st.sampled_from([max(8, n), 2 * n, 4 * n]))
    with_transform = st.integers(top // 2, top).map(lambda near: primes_around(step, near)[0])
    q = draw(st.integers(top // 2, top) | st.integers(top - 1, top + 1) | with_transform)
    small = draw(st.none() | st.sampled_from([1, LARGEST_SMALL]) | st.integers(1, LARGEST_SMALL))
    params = RingParams(n, min(max(q, least), most), small=small)
    return params, draw(st.sampled_from(scheme_of(params).profiles))
