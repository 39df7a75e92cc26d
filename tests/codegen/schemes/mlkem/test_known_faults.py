"""Faults that other implementations of ML-KEM have had."""

import re
import shutil

import pytest

from codegen import generate
from codegen.checking import load
from codegen.interface import Result
from codegen.sim.compiler import Compiler
from rlwe_ref import keypair_derand, mlkem, preset
from rlwe_ref.mlkem import LEVELS
from tests.codegen.schemes.mlkem.checks import assert_passes
from tests.firmware_builds import PROGRAMS, ToolError, build, run, run_to_end, sources_of
from tests.simulated import MEGA, folder_of, library_of

slow = pytest.mark.slow
PARAMS = LEVELS["mlkem512"]
KEY_SEED, SEED = bytes(range(64)), bytes(range(32))
PK, SK = mlkem.keypair_derand(PARAMS, KEY_SEED)
CT, SS = mlkem.encaps_derand(PARAMS, PK, SEED)
M0 = ("arm-none-eabi-gcc", "-mcpu=cortex-m0", "-mthumb")
COMPILERS = [
    pytest.param(("avr-gcc", "-mmcu=atmega1284p"), id="avr"),
    pytest.param(M0, id="cortex-m0", marks=slow),
]
# clang compiles, and gcc still links, since it knows where its libraries are.
CLANG_FOR_M0 = """#!/bin/sh
case " $* " in
*" -c "*) exec clang --target=thumbv6m-none-eabi -isystem /usr/include/newlib -fshort-enums "$@";;
*) exec arm-none-eabi-gcc "$@";;
esac
"""


@pytest.mark.parametrize(
    "level", ["-Os", pytest.param("-O0", marks=slow), pytest.param("-O2", marks=slow)]
)
@pytest.mark.parametrize("compiler", COMPILERS)
def test_nothing_calls_a_division(compiler, level):
    """KyberSlash (mupq/pqm4#320). Neither core has an instruction for it, so it would be a call."""
    folder = folder_of(PARAMS, "portable")
    for suffix in ("scheme", "portable", "portable_samplers"):
        assembly = run(*compiler, level, "-S", "-o", "-", folder / f"mlkem512_{suffix}.c")
        assert re.findall(r"__\w*(?:div|mod)\w*", assembly) == []


@pytest.mark.parametrize("compiler", COMPILERS)
def test_a_division_would_be_seen(compiler):
    source = "unsigned f(unsigned x) { return x / 3329; }"
    assembly = run(*compiler, "-Os", "-S", "-o", "-", "-xc", "-", input=source)
    assert re.findall(r"__\w*(?:div|mod)\w*", assembly)


@slow
@pytest.mark.parametrize("level", ["-Os", "-O2"])
def test_clang_makes_no_branch_of_a_mask(tmp_path, level):
    """PQClean/PQClean#556, in the decoding of a message."""
    assert shutil.which("clang"), "clang is missing; on Debian or Ubuntu: apt-get install clang"
    script = tmp_path / "clang-for-m0"
    script.write_text(CLANG_FOR_M0)
    script.chmod(0o755)
    library = load(
        folder_of(PARAMS, "portable"), "cortex-m0", compiler=Compiler(str(script), (level,))
    )
    assert_passes(library, "constant time")


@pytest.mark.slow
def test_nothing_overflows_where_an_int_has_16_bits():
    """pq-code-package/mlkem-native#1726. Undefined behaviour stops this build, on the AVR."""
    flags = ["-fsanitize=signed-integer-overflow,shift", "-fsanitize-undefined-trap-on-error"]
    library = load(folder_of(PARAMS, "portable"), MEGA, flags=flags)
    assert_passes(library, "compression", "worst ranges", "SampleNTT", "noise")
    assert library.invoke("decaps", {"sk": SK, "ct": CT}).outputs == {"ss": SS}
    called = library.invoke("encaps_derand", {"pk": SK[: len(PK)], "seed": SEED})
    assert called.result == Result.ERR_KEY


@pytest.mark.parametrize(
    ("profile", "mcu"),
    [
        ("me", MEGA),
        *(
            pytest.param(*build, marks=slow)
            for build in [("fast", "atxmega128a1"), ("portable", MEGA), ("fast", "cortex-m0")]
        ),
    ],
)
def test_every_back_end_checks_every_key(profile, mcu):
    """PQClean/PQClean#601 and smuellerDD/leancrypto#22."""
    library = library_of(PARAMS, profile, mcu)
    bad = (PARAMS.q + (PK[1] >> 4 << 12)).to_bytes(2, "little") + PK[2:]
    for name, inputs in [
        ("encaps_derand", {"pk": bad, "seed": SEED}),
        ("decaps", {"sk": SK.replace(PK, bad), "ct": CT}),
        ("check_secret_key", {"sk": SK[:-33] + bytes([SK[-33] ^ 1]) + SK[-32:]}),
    ]:
        called = library.invoke(name, inputs)
        assert called.result == Result.ERR_KEY
        assert not any(any(output) for output in called.outputs.values())
    assert_passes(library, "bad keys")


@pytest.mark.parametrize("padding", [b"\0", b"\xff"])
def test_a_seed_is_not_taken_for_an_expanded_key(padding):
    """open-quantum-safe/oqs-provider#613 and bcgit/bc-java#1969."""
    inputs = {"sk": KEY_SEED.ljust(len(SK), padding), "ct": CT}
    assert library_of(PARAMS, "me", MEGA).invoke("decaps", inputs).result == Result.ERR_KEY


def test_an_array_of_a_seeds_size_stops_the_build():
    source = """#include "mlkem512.h"
        uint8_t seed[MLKEM512_KEYPAIRSEEDBYTES];
        int f(uint8_t *ss, const uint8_t *ct) { return mlkem512_decaps(ss, ct, seed); }"""
    command = ("avr-gcc", f"-mmcu={MEGA}", "-Os", "-I", folder_of(PARAMS, "me"), "-S", "-o", "-")
    with pytest.raises(ToolError, match="too short to be the key"):
        run(*command, "-xc", "-", input=source)


BESIDE_OTHERS = """
#include "serial.h"

int main(void)
{
    static uint8_t pk[MLKEM512_PUBLICKEYBYTES], sk[MLKEM512_SECRETKEYBYTES], seed[64];
    int result = mlkem512_keypair_derand(pk, sk, seed);
    send(pk, sizeof pk);
    result |= second_check_secret_key(sk) | second_keypair_derand(pk, sk, seed);
    send(pk, sizeof pk);
    result |= binlwe2_keypair_derand(pk, sk, seed);
    send(pk, BINLWE2_PUBLICKEYBYTES);
    send_byte(result == RLWE_OK && RLWE_ERR_STACK < RLWE_ERR_IO && sizeof(rlwe_write) > 0);
    return 0;
}
"""


@pytest.mark.slow
@pytest.mark.parametrize("order", [1, -1], ids=["Ring-LWE first", "Ring-LWE last"])
def test_it_links_beside_another_copy_and_beside_another_scheme(tmp_path, order):
    """pq-crystals/kyber#18: two libraries with the same Keccak symbols."""
    other, second = folder_of(preset("binlwe2"), "portable"), tmp_path / "second"
    generate(PARAMS, second, prefix="second")
    folders = (other, folder_of(PARAMS, "me"), second)
    includes = [f'#include "{name}.h"\n' for name in ("binlwe2", "mlkem512", "second")]
    (tmp_path / "main.c").write_text("".join(includes[::order]) + BESIDE_OTHERS)
    paths = [word for folder in (*folders, PROGRAMS) for word in ("-I", folder)]
    image = build(tmp_path, MEGA, "-Os", *paths, tmp_path / "main.c", *sources_of(*folders))

    pk, _ = mlkem.keypair_derand(PARAMS, bytes(64))
    binary = preset("binlwe2")
    assert (
        run_to_end(image, MEGA).output
        == 2 * pk + keypair_derand(binary, bytes(binary.seed_bytes))[0] + b"\1"
    )
