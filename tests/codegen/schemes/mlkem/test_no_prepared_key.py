"""Unos that make their own keys, and take keys that pass through them once."""

from pathlib import Path

import pytest
from cryptography.hazmat.primitives.asymmetric import mlkem as theirs

from codegen import generate
from codegen.checking import load
from codegen.interface import Result
from codegen.sim.firmware import Firmware, Stop
from rlwe_ref import mlkem
from rlwe_ref.mlkem import LEVELS
from rlwe_ref.mlkem.keys import summary_of
from tests.codegen.schemes.mlkem.test_on_an_uno import SERIAL_BYTES, UNO
from tests.firmware_builds import build, sources_of
from tests.simulated import MEGA, folder_of, library_of
from tests.tiers import tiered
from tools.sketches import provisioned

SLICE_CYCLES, MOST_SLICES = 100_000, 5_000
SEED, COINS = bytes(range(64)), bytes(range(0x80, 0xA0))
BUILDS = [(name, profile) for name in LEVELS for profile in ("fast", "me")]


def two_unos(folder, params, profile):
    """Returns both boards, once they have ended, and what each has sent."""
    generate(params, folder / "p", profile=profile, prefix="p", eeprom_random=True)
    program = (Path(__file__).with_name("two_unos.c"), *sources_of(folder / "p"))
    flags = ("-Os", "-Wl,--gc-sections", "-I", folder / "p", f"-DRESERVED={SERIAL_BYTES}")
    flags += (f"-DV_BYTES={params.n * params.dv // 8}",)
    boards = [
        Firmware(build(folder, UNO, *flags, role, *program), UNO, eeprom=provisioned(secret))
        for role, secret in (("-DOWNER", SEED[:32]), ("-DGUEST", COINS))
    ]
    sent = [b"", b""]
    for _ in range(MOST_SLICES):
        stops = [board.run(max_cycles=SLICE_CYCLES) for board in boards]
        for index, board in enumerate(boards):
            sent[index] += (output := board.take_output())
            boards[1 - index].send(output)
        if stops == [Stop.HALTED, Stop.HALTED]:
            return boards, sent
    raise AssertionError(f"they wait at {[board.place for board in boards]}")


@pytest.mark.parametrize(
    ("name", "profile"), tiered(BUILDS, slow=[("mlkem512", "me"), ("mlkem1024", "fast")])
)
def test_two_unos_agree_on_a_secret(tmp_path, name, profile):
    params = LEVELS[name]
    (owner, guest), sent = two_unos(tmp_path, params, profile)
    assert owner.variable("result", 2) == guest.variable("result", 2) == bytes(2)
    pk, sk = mlkem.keypair_derand(params, owner.variable("seed", 64))
    ct = sent[1][-params.ciphertext_bytes :]
    assert sent[0].startswith(2 * pk)
    assert owner.variable("ss", 32) == guest.variable("ss", 32) == mlkem.decaps(params, ct, sk)
    for board in (owner, guest):
        assert not any(board.variable("reserved", SERIAL_BYTES))


@pytest.mark.parametrize(
    ("name", "profile", "kind"),
    [
        ("mlkem768", "fast", theirs.MLKEM768PrivateKey),
        pytest.param("mlkem1024", "me", theirs.MLKEM1024PrivateKey, marks=pytest.mark.slow),
    ],
)
def test_keys_and_ciphertexts_pass_both_ways_with_cryptography(name, profile, kind):
    uno = load(folder_of(LEVELS[name], profile), UNO)
    secret_key = kind.from_seed_bytes(SEED)
    pk = uno.invoke("keypair_stream_derand", {"seed": SEED}).outputs["pk"]
    assert pk == secret_key.public_key().public_bytes_raw()

    ss, ct = secret_key.public_key().encapsulate()
    assert uno.invoke("decaps_stream", {"seed": SEED, "ct": ct}).outputs["ss"] == ss

    other = kind.from_seed_bytes(SEED[::-1])
    pk = other.public_key().public_bytes_raw()
    summary = uno.invoke("summarize_stream", {"pk": pk}).outputs["summary"]
    made = uno.invoke("encaps_stream_derand", {"t": pk[:-32], "summary": summary, "seed": COINS})
    assert other.decapsulate(made.outputs["ct"]) == made.outputs["ss"]


def test_no_byte_of_v_leaves_under_another_key():
    params = LEVELS["mlkem512"]
    (pk, _), (other, _) = (mlkem.keypair_derand(params, seed) for seed in (SEED, SEED[::-1]))
    inputs = {"t": other[:-32], "summary": summary_of(pk), "seed": COINS}
    called = library_of(params, "fast", MEGA).invoke("encaps_stream_derand", inputs)
    u = mlkem.encaps_derand(params, pk, COINS)[0][:640]
    assert (called.result, called.outputs) == (Result.ERR_KEY, {"ct": u, "ss": bytes(32)})
