"""The tilted FFT against direct convolution, far into the tails."""

import numpy as np
import pytest

from rlwe_ref import Binomial, Gaussian
from rlwe_ref.distribution import noise_distribution
from rlwe_ref.long_sums import symmetric_sum


@pytest.mark.parametrize(
    ("noise", "count"), [(Gaussian(sigma=3), 512), (Gaussian(sigma=4), 16), (Binomial(16), 1024)]
)
def test_every_mass_keeps_six_digits(noise, count):
    sample = noise_distribution(noise)
    term = sample.times(sample)
    found, direct = symmetric_sum(term, count), term.repeated(count, 1 << 23)
    resolved = direct.masses > 2.0**-420
    assert direct.masses[resolved].min() < 2.0**-410
    masses = found.masses[direct.values[resolved] - found.first]
    np.testing.assert_allclose(masses, direct.masses[resolved], rtol=1e-6)
