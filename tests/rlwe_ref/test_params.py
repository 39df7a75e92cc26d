import copy
import pickle
from decimal import Decimal
from fractions import Fraction

import pytest
import sympy

from rlwe_ref import PRESETS, Binary, Binomial, Gaussian, ParameterError, Params, preset
from rlwe_ref.params import DEGREES, supported_primes
from rlwe_ref.presets import preset_name
from rlwe_ref.rings import _PRESET_PRIMES

NOISE = Binomial(2)


def test_sizes_of_the_presets():
    sizes = {
        name: (p.public_key_bytes, p.secret_key_bytes, p.ciphertext_bytes, p.seed_bytes)
        for name, p in PRESETS.items()
    }
    assert sizes == {
        "rlwe256": (416, 416, 832, 16),
        "rlwe512": (896, 896, 1792, 32),
        "binlwe1": (224, 32, 448, 16),
        "binlwe2": (256, 32, 512, 16),
        "binlwe3": (512, 64, 1024, 32),
        "cbd512": (896, 896, 1792, 32),
        "cbd1024": (1792, 1792, 3584, 32),
    }


@pytest.mark.parametrize("n", DEGREES)
def test_supported_primes_are_sympys(n):
    assert supported_primes(n) == [
        q for q in sympy.sieve.primerange(17, 65536) if q % (n // 2) == 1
    ]


@pytest.mark.parametrize(
    ("n", "q", "noise", "message"),
    [
        (300, 7681, NOISE, "use 256 or 512$"),
        (4, 17, NOISE, "use 8$"),
        (-8, 17, NOISE, "use 8$"),
        (4096, 12289, NOISE, "use 2048$"),
        (256.0, 7681, NOISE, "must be an integer"),
        (True, 7681, NOISE, "must be an integer"),
        (1 << 20000, 7681, NOISE, "far too large"),
        (256, 7680, NOISE, "not prime.*use 7297 or 7681$"),
        (256, 7687, NOISE, "not 1 modulo n/2 = 128.*use 7681 or 7937$"),
        (8, 13, NOISE, "use 17$"),
        (8, 65536, NOISE, "use 65521 or 65537$"),
        (256, 8388609, NOISE, "not from 17 to 2.23 = 8388608.*use 8386817$"),
        (256, 127, Binary(), "128 to 512"),
        (256, 513, Binary(), "128 to 512"),
        (256, 7681, 3.2, "the noise must be"),
    ],
    ids=range(15),
)
def test_bad_rings_name_the_way_out(n, q, noise, message):
    with pytest.raises(ParameterError, match=message):
        Params(n, q, noise)


@pytest.mark.parametrize(
    "text",
    ["nan", "sNaN", "inf", "-inf", "0", "-3", "1e999999999", "1e" + "9" * 30, "", "3,2", "1/2"],
)
@pytest.mark.parametrize("name", ["sigma", "s"])
def test_widths_that_are_no_use(name, text):
    with pytest.raises(ParameterError, match=f"^{name} = "):
        Gaussian(**{name: text})


def test_widths_are_exact_at_the_limits():
    assert Gaussian(sigma="0.5").bound == 6
    assert Gaussian(sigma="20.000").bound == 240
    assert Gaussian(sigma="1.99999999999999999999").bound == 23
    assert Gaussian(sigma=3.2).deviation == Fraction(16, 5)
    assert Gaussian(s="1.26").bound == 6
    assert Gaussian(s="50.13").bound == 239
    for width in ({"sigma": "0.49999999999999999999"}, {"sigma": "20.00000000000000000001"}):
        with pytest.raises(ParameterError, match="out of range"):
            Gaussian(**width)
    for width in ({"s": "1.25"}, {"s": "50.14"}):
        with pytest.raises(ParameterError, match=r"s from 1\.26 to 50\.13"):
            Gaussian(**width)


def test_equal_widths_are_one_set():
    for width in ("11.310", "1.131e1", 11.31, Decimal("11.31")):
        assert preset_name(Params(256, 7681, Gaussian(s=width))) == "rlwe256"
    assert preset_name(Params(256, 7681, Gaussian(sigma="11.31"))) is None


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (Gaussian, "exactly one"),
        (lambda: Gaussian(sigma=2, s=5), "exactly one"),
        (lambda: Gaussian(sigma="3." + "1" * 100), "too many digits"),
        (lambda: Gaussian(sigma=10**5000), "^sigma"),
        (lambda: Binomial(0), "1 to 16"),
        (lambda: Binomial(17), "1 to 16"),
        (lambda: Binomial(2.0), "1 to 16"),
        (lambda: Binomial(10**5000), "1 to 16"),
        (lambda: preset("kyber"), "use one of rlwe256"),
        (lambda: preset("cbd512", aes_bits=192), "128 or 256"),
        (lambda: preset("cbd512", label=b"x"), "must be text"),
        (lambda: preset("cbd512", label="\udcff"), "UTF-8"),
    ],
)
def test_other_bad_arguments(make, message):
    with pytest.raises(ParameterError, match=message):
        make()


def test_a_set_is_an_immutable_value():
    params = preset("rlwe256")
    assert {params, copy.deepcopy(params), pickle.loads(pickle.dumps(params))} == {params}
    with pytest.raises(AttributeError):
        params.q = 12289


def test_the_moduli_that_skip_sympy_are_prime():
    assert all(map(sympy.isprime, _PRESET_PRIMES))
