"""ML-KEM's secrets and stack, proven across devices, compilers and flags."""

import pytest

from codegen.chips.devices import DEVICES
from codegen.errors import GeneratorError
from codegen.prove.findings import ProofPart
from codegen.schemes import scheme_of
from codegen.sim.compiler import Compiler, unpacked_avr_gcc
from rlwe_ref.mlkem import LEVELS
from tests.engines import prove
from tests.simulated import XMEGA, folder_of
from tests.tiers import by_pairs

COMPILERS = {"usual": "avr-gcc", "14": str(unpacked_avr_gcc())}
# One with `rcall`'s two-byte return address, one with three bytes, and each of the later cores.
MCUS = ("atmega328p", "atmega2560", XMEGA, "atmega4809")
FLAGS = ("-O0", "-Os -mcall-prologues", "-O2 -flto -mrelax", "-O3")


def is_known(name, profile, mcu, compiler, flags):
    return compiler == "14" or not DEVICES[mcu].core.needs_recent_libc


def leaves_room_for_a_key(name, profile, mcu, compiler, flags):
    return not (name == "mlkem1024" and profile != "me" and mcu in MCUS[:2] and flags == "-O0")


def can_be_proven(*build):
    return is_known(*build) and leaves_room_for_a_key(*build)


@pytest.mark.slow
def test_a_program_that_leaves_no_room_for_a_key_is_refused():
    folder, compiler = folder_of(LEVELS["mlkem1024"], "fast"), Compiler(flags=("-O0",))
    options = {"functions": ["decaps_stream_P"], "compiler": compiler}
    with pytest.raises(GeneratorError, match="no room for a key in the first 64 KiB"):
        list(prove(folder, MCUS[1], [ProofPart.SECRETS], **options))


@pytest.mark.parametrize(
    ("name", "profile", "mcu", "compiler", "flags"),
    by_pairs(
        list(LEVELS),
        ["fast", "me", "portable"],
        MCUS,
        list(COMPILERS),
        FLAGS,
        allowed=can_be_proven,
    ),
)
def test_it_keeps_its_secrets_and_its_stack(name, profile, mcu, compiler, flags):
    chosen = Compiler(COMPILERS[compiler], tuple(flags.split()))
    folder, parts = folder_of(LEVELS[name], profile), [ProofPart.SECRETS, ProofPart.STACK]
    # The link's C is the same in every profile, and following its handshake is slow.
    functions = scheme_of(LEVELS[name]).interface.functions
    names = [f.name for f in functions if profile == "me" or not f.name.startswith("link_")]
    proofs = list(prove(folder, mcu, parts, functions=names, compiler=chosen))
    assert [proof.part for proof in proofs] == parts
    for proof in proofs:
        assert {"decaps", "decaps_stream_P", "open"} <= {f.subject for f in proof.findings}
        assert proof.failures == []
