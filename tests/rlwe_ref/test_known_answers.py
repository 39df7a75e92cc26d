import pytest

from rlwe_ref import encrypt_derand, keypair_derand, preset
from rlwe_ref.ntt import transform_of
from rlwe_ref.sampling import sample
from rlwe_ref.scheme import global_polynomial
from tests import known_answers as known


@pytest.mark.parametrize("name", known.DIGESTS)
def test_check_values(name):
    params = (known.SETS | known.WIDE_SETS)[name]
    pk, sk = keypair_derand(params, known.key_seed(params))
    ct = encrypt_derand(params, known.message(params), pk, known.encryption_seed(params))
    assert known.digests(pk, sk, ct) == known.DIGESTS[name]


def test_intermediate_values_of_rlwe256():
    params = preset("rlwe256")
    assert transform_of(params).psi == 62
    assert list(global_polynomial(params))[:4] == [2394, 3333, 6781, 1222]
    r1 = sample(params, known.key_seed(params), 1)
    assert r1.centred()[:9] == [-2, -1, 2, 4, 2, -1, -3, -1, -5]
