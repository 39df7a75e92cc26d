import pytest

from codegen import generate
from codegen.checking import load
from rlwe_ref import Binary, Binomial, Gaussian, Params, keypair_derand
from tests.calls import called

SETS = [
    Params(64, 257, Gaussian(sigma=4), aes_bits=256),
    Params(64, 97, Binomial(2)),
    Params(64, 256, Binary(), aes_bits=256),
]


@pytest.mark.slow
@pytest.mark.parametrize("profile", ["fast", "me", "portable"])
@pytest.mark.parametrize("params", SETS, ids=str)
def test_it_holds_for_the_randomised_calls_in_the_deepest_build(params, profile, tmp_path):
    generate(params, tmp_path, profile=profile)
    library = load(tmp_path, mcu="atmega2560", flags=["-O0"])  # three-byte return addresses
    seed, message = bytes(params.seed_bytes), bytes(params.message_bytes)
    public_key, _ = keypair_derand(params, seed)
    runs = [called(library, "keypair", seed), called(library, "encrypt", message, public_key, seed)]
    assert [run.result for run in runs] == [0, 0]
    assert max(run.stack_bytes for run in runs) <= library.constant("STACKBYTES")
