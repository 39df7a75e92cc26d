"""Tables 1 and 2 of Liu et al. are ceilings for `hs` and `me`, on the paper's own device."""

import pytest

from codegen import generate
from codegen.checking import load
from rlwe_ref import preset
from tests import known_answers
from tests.calls import called

# Cycles of the NTT, keypair, encrypt and decrypt; total RAM and ROM.
PAPER = {
    ("rlwe256", "hs"): (193_731, 589_900, 671_628, 275_646, 2_609, 13_604),
    ("rlwe256", "me"): (322_288, 1_310_616, 1_532_823, 673_489, 2_129, 13_756),
    ("rlwe512", "hs"): (441_572, 2_165_239, 2_617_459, 686_367, 6_193, 18_894),
    ("rlwe512", "me"): (917_866, 3_738_052, 4_270_671, 1_444_786, 4_529, 18_010),
}
STACK_AND_FLASH_OF_ME = {"rlwe256": (600, 6_500), "rlwe512": (1_100, 8_700)}


def run_scheme(library, name):
    """keypair, encrypt and decrypt, which have to give the check values."""
    params = preset(name)
    keypair = called(library, "keypair_derand", known_answers.key_seed(params))
    pk, sk = keypair.outputs
    message, seed = known_answers.message(params), known_answers.encryption_seed(params)
    encrypt = called(library, "encrypt_derand", message, pk, seed)
    decrypt = called(library, "decrypt", *encrypt.outputs, sk)
    assert known_answers.digests(pk, sk, *encrypt.outputs) == known_answers.DIGESTS[name]
    assert decrypt.outputs == (message,)
    return keypair, encrypt, decrypt


@pytest.mark.slow
@pytest.mark.parametrize(("name", "profile"), PAPER)
def test_ceilings(tmp_path, name, profile):
    params = preset(name)
    generate(params, tmp_path, profile=profile)
    library = load(tmp_path, "atxmega128a1")
    runs = run_scheme(library, name)
    stack = max(run.stack_bytes for run in runs)
    buffers = 3 * params.public_key_bytes + params.message_bytes + params.seed_bytes
    flash = library.flash_bytes("keypair_derand", "encrypt_derand", "decrypt")
    cycles = [run.cycles for run in (called(library, "ntt", [0] * params.n), *runs)]
    for measured, ceiling in zip(
        [*cycles, stack + buffers, flash], PAPER[name, profile], strict=True
    ):
        assert measured <= ceiling
    if profile == "me":
        on_atmega = max(run.stack_bytes for run in run_scheme(load(tmp_path, "atmega2560"), name))
        most_stack, most_flash = STACK_AND_FLASH_OF_ME[name]
        assert max(stack, on_atmega) <= most_stack
        assert flash <= most_flash
