"""The generated KEM against an independent one, and under `verify`."""

import shutil
from random import Random

import pytest
from kyber_py import ml_kem

from codegen.checking import load
from codegen.interface import Result
from codegen.schemes import scheme_of
from codegen.verify.session import Status
from rlwe_ref import mlkem
from rlwe_ref.mlkem import LEVELS
from tests.codegen.schemes.mlkem.checks import assert_passes, findings_of
from tests.engines import provable_on
from tests.host_target import HostTarget
from tests.simulated import MEGA, folder_of, library_of

slow = pytest.mark.slow
PROFILES = ("fast", "me", "portable")
QUICK = {("mlkem768", "fast"), ("mlkem512", "me")}
BUILDS = [
    pytest.param(
        LEVELS[name],
        profile,
        marks=() if (name, profile) in QUICK else slow,
        id=f"{name}-{profile}",
    )
    for name in LEVELS
    for profile in PROFILES
]
SMALLEST = LEVELS["mlkem512"]


@pytest.mark.parametrize(("params", "profile"), BUILDS)
def test_whole_and_streamed_calls_equal_kyber_py(params, profile):
    theirs, random = getattr(ml_kem, str(params).replace("-", "_")), Random(profile)
    library = library_of(params, profile, MEGA)
    key_seed, seed = random.randbytes(64), random.randbytes(32)
    pk, sk = theirs.key_derive(key_seed)
    ss, ct = theirs._encaps_internal(pk, seed)
    forged = ct[:-1] + bytes([ct[-1] ^ 1])
    prepared = mlkem.prepare_public_key(params, pk), mlkem.prepare_secret_key(params, sk)
    rejection = {"ss": theirs.decaps(sk, forged)}
    for name, inputs, outputs in [
        ("keypair_derand", {"seed": key_seed}, {"pk": pk, "sk": sk}),
        ("encaps_derand", {"pk": pk, "seed": seed}, {"ct": ct, "ss": ss}),
        ("decaps", {"sk": sk, "ct": ct}, {"ss": ss}),
        ("decaps_P", {"sk": sk, "ct": forged}, rejection),
        ("encaps_stream_derand_P", {"key": prepared[0], "seed": seed}, {"ct": ct, "ss": ss}),
        ("decaps_stream_P", {"key": prepared[1], "ct": ct}, {"ss": ss}),
        ("decaps_stream_P", {"key": prepared[1], "ct": forged}, rejection),
    ]:
        called = library.invoke(name, inputs)
        assert (name, called.result, called.outputs) == (name, Result.OK, outputs)


@pytest.mark.parametrize(("params", "profile"), [b for b in BUILDS if "portable" not in b.id])
def test_verify_passes(params, profile):
    assert_passes(library_of(params, profile, MEGA))


@slow
@pytest.mark.parametrize("params", [SMALLEST, LEVELS["mlkem1024"]], ids=str)
def test_the_c_passes_under_the_sanitisers(params):
    checks = ["keypair_derand", "encaps, _P, _stream", "decaps, _P, _stream", "forged ciphertexts"]
    with HostTarget(folder_of(params, "portable")) as target:
        assert_passes(provable_on(target), *checks, "bad keys", "failing callbacks")


@slow
@pytest.mark.parametrize(
    ("profile", "flags"), [("fast", ["-O1"]), ("me", ["-O0"]), ("me", ["-O3", "-flto"])], ids=str
)
def test_the_stack_is_bounded_and_wiped_with_the_longest_return_addresses(profile, flags):
    library = load(folder_of(SMALLEST, profile), "atmega2560", flags=flags, unlimited_ram=True)
    assert_passes(library, "drawn seeds", "wiping")


@slow
@pytest.mark.parametrize(
    ("profile", "file", "old", "new", "check"),
    [
        ("fast", "_bytes.S", "or      difference, r0", "mov     difference, r0", "comparison"),
        (
            "fast",
            "_scheme.c",
            "ct + i * U_BYTES, ROW_BYTES(i))",
            "ct + i * U_BYTES, ROW_BYTES(i) - 4)",
            "forged ciphertexts",
        ),
        (
            "fast",
            "_scheme.c",
            "    mlkem512_keccak_absorb(&j_sponge, bytes, ROW_BYTES(row));\n",
            "",
            "decaps, _P, _stream",
        ),
        ("fast", "_scheme.c", " || is_secret(row->sum)", "", "bad keys"),
        ("fast", "_bytes.S", "lo8(3329 - 0x8000)", "lo8(3330 - 0x8000)", "bad keys"),
        (
            "fast",
            "_scheme.c",
            "i < SEED_BYTES; i++)\n        bad",
            "i < 31; i++)\n        bad",
            "check_secret_key, _P",
        ),
        (
            "fast",
            "_compression.S",
            "    add     top - \\depth + 1, r1\n",
            "    clc\n",
            "compression",
        ),
        ("fast", "_scheme.c", "WIPE_STACK(NEED_keypair_derand)", "WIPE_STACK(8)", "keypair_derand"),
        ("me", "_ntt.S", "    barrett \\a\n", "", "worst ranges"),
    ],
)
def test_verify_catches_a_fault(tmp_path, profile, file, old, new, check):
    folder = shutil.copytree(folder_of(SMALLEST, profile), tmp_path / "edited")
    path = folder / f"{scheme_of(SMALLEST).default_prefix}{file}"
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    (finding,) = findings_of(load(folder), check, is_edited=True)
    assert (finding.check, finding.status) == (check, Status.FAILED)
