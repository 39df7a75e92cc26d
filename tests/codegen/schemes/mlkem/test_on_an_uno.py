"""The streamed calls in a whole program on an ATmega328P, and on its relatives."""

import re
import sys
from pathlib import Path

import pytest

from codegen.interface import Result
from rlwe_ref import mlkem
from rlwe_ref.mlkem import LEVELS
from tests.firmware_builds import PROGRAMS, ROOT, build, run, run_to_end, sources_of
from tests.simulated import folder_of
from tests.tiers import by_pairs

UNO = "atmega328p"
SERIAL_BYTES = 184  # what Arduino's Serial takes of the RAM
SEED = bytes(range(32))


def streamed(folder, params, profile, call, reserved, mcu=UNO, flags="-Os"):
    """What the program sent, and what the model says that a successful one sends."""
    pk, sk = mlkem.keypair_derand(params, bytes(range(64)))
    ct, ss = mlkem.encaps_derand(params, pk, SEED)
    if call == "DECAPS":
        kind, key, given, sent = "sk", mlkem.prepare_secret_key(params, sk), ct, b""
    else:
        kind, key, given, sent = "pk", mlkem.prepare_public_key(params, pk), SEED, ct
    (folder / "inputs.h").write_text(
        f'#include "{params.name}.h"\n'
        f"#define P(name) {params.name}_##name\n"
        f"static const P(prepared_{kind}) key PROGMEM = {{{{{str(list(key))[1:-1]}}}}};\n"
        f"static const uint8_t input[] PROGMEM = {{{str(list(given))[1:-1]}}};\n"
    )
    library = folder_of(params, profile)
    flags = (*flags.split(), "-Wl,--gc-sections", f"-D{call}", f"-DRESERVED={reserved}")
    program = ("-I", library, "-I", PROGRAMS, Path(__file__).with_name("uno_stream.c"))
    image = build(folder, mcu, *flags, *program, *sources_of(library))
    return run_to_end(image, mcu).output, sent + bytes([Result.OK, True]) + ss


@pytest.mark.parametrize(
    ("name", "profile", "call"),
    [
        pytest.param(
            name,
            profile,
            call,
            marks=() if (name, profile) == ("mlkem1024", "me") else pytest.mark.slow,
        )
        for name in LEVELS
        for profile in ("fast", "me")
        for call in ("ENCAPS", "DECAPS")
    ],
)
def test_every_level_runs_beside_serial(tmp_path, name, profile, call):
    output, wanted = streamed(tmp_path, LEVELS[name], profile, call, SERIAL_BYTES)
    assert output == wanted


@pytest.mark.parametrize(
    ("name", "profile", "call", "mcu", "flags"),
    by_pairs(
        list(LEVELS),
        ["fast", "me", "portable"],
        ["ENCAPS", "DECAPS"],
        [UNO, "atmega32u4", "atmega1284p", "atmega2560"],
        ["-O0", "-Os", "-O2", "-Os -flto", "-Os -mrelax", "-O2 -flto -mrelax"],
    ),
)
def test_devices_and_flags(tmp_path, name, profile, call, mcu, flags):
    output, wanted = streamed(tmp_path, LEVELS[name], profile, call, 1, mcu, flags)
    assert output == wanted


@pytest.mark.parametrize(("call", "reserved"), [("ENCAPS", 800), ("DECAPS", 550)])
def test_a_crowded_program_gets_an_error_and_keeps_its_variables(tmp_path, call, reserved):
    output, _ = streamed(tmp_path, LEVELS["mlkem768"], "me", call, reserved)
    assert output == bytes([Result.ERR_STACK % 256, True]) + bytes(32)


MAIN = """
#include <string.h>

#include "serial.h"

int rlwe_randombytes(uint8_t *out, size_t len)
{
    memset(out, 7, len);
    return 0;
}

int main(void)
{
    uint8_t ss[32];
    UCSR0B = 1 << TXEN0;
    send_byte((uint8_t)agree_on_secret(ss));
    send(ss, sizeof ss);
    return 0;
}
"""


@pytest.mark.slow
def test_the_manuals_example_agrees_on_a_secret(tmp_path):
    params, page = LEVELS["mlkem768"], (ROOT / "docs/mlkem.md").read_text()
    keygen = re.search(r"rlwe-avr (keygen .*)", page)[1].split()
    run(sys.executable, "-m", "codegen", *keygen, cwd=tmp_path, env={"PYTHONPATH": str(ROOT)})
    (tmp_path / "app.c").write_text(re.search(r"```c\n(#include.*?)```", page, re.S)[1] + MAIN)
    library = folder_of(params, "fast")
    flags = ("-Os", "-Wl,--gc-sections", "-I", library, "-I", PROGRAMS)
    image = build(tmp_path, UNO, *flags, tmp_path / "app.c", *sources_of(library))

    output, length = run_to_end(image, UNO).output, params.ciphertext_bytes
    _, sk = mlkem.keypair_derand(params, (tmp_path / "server.sk").read_bytes())
    assert output[length:] == bytes([Result.OK]) + mlkem.decaps(params, output[:length], sk)


@pytest.mark.parametrize("key", ["public", "secret"])
def test_the_manuals_sizes_of_prepared_keys_are_the_models(key):
    sizes = (f"{getattr(params, f'prepared_{key}_key_bytes'):,}" for params in LEVELS.values())
    row = f"| `P_PREPARED{key.upper()}KEYBYTES` | {' | '.join(sizes)} |"
    assert row in (ROOT / "docs/mlkem.md").read_text("utf-8")
