"""Ordinary mistakes in a whole program give an error, and never a wrong secret."""

import pytest

from codegen.emit.naming import prefix_warnings
from codegen.interface import Result
from codegen.schemes import scheme_of
from codegen.sim import Flash, In, InOut, Out
from rlwe_ref import mlkem
from rlwe_ref.mlkem import LEVELS
from rlwe_ref.mlkem.auxiliary import h
from rlwe_ref.mlkem.keys import packed_matrix
from tests.firmware_builds import PROGRAMS, build, run_to_end, sources_of
from tests.simulated import folder_of, library_of

PARAMS = LEVELS["mlkem512"]
PK, SK = mlkem.keypair_derand(PARAMS, bytes(range(64)))
CT, SS = mlkem.encaps_derand(PARAMS, PK, bytes(32))
PROGRAM = """
#include <avr/pgmspace.h>
#include <string.h>

#include "mlkem512.h"
#include "serial.h"

const uint8_t flash_pk[] PROGMEM = {%s}, flash_sk[] PROGMEM = {%s};
const uint8_t placed_pk[] __attribute__((section(".placed"))) = {%s};
uint8_t ram_pk[] = {%s};
uint8_t ct[MLKEM512_CIPHERTEXTBYTES], ss[32], seed[32];

/* For a program that is linked high, this stands in for a bootloader. */
__attribute__((naked, section(".reset"))) void reset(void)
{
    __asm__("jmp __vectors");
}

int main(void)
{
    memset(ss, 0xa5, sizeof ss);
    send_byte((uint8_t)%s);
    send(ss, sizeof ss);
    return 0;
}
"""
HIGH = "-Wl,--section-start=.text=0x10000,--section-start=.reset=0,-u,reset"
PLACED = "encaps_derand_P(ct, ss, placed_pk, seed)"


def ending_at(end):
    return [f"-Wl,--section-start=.placed={end - len(PK):#x}"]


MEGA, UNO = "atmega2560", "atmega328p"
CALLS = {
    "right": ("encaps_derand_P(ct, ss, flash_pk, seed)", MEGA, [], Result.OK),
    "flash for RAM": ("encaps_derand(ct, ss, flash_pk, seed)", MEGA, [], Result.ERR_KEY),
    "RAM for flash": ("encaps_derand_P(ct, ss, ram_pk, seed)", MEGA, [], Result.ERR_KEY),
    "secret for public": ("encaps_derand_P(ct, ss, flash_sk, seed)", MEGA, [], Result.ERR_KEY),
    "a key up to 64 KiB": (PLACED, MEGA, ending_at(0x10000), Result.OK),
    "a key across 64 KiB": (PLACED, MEGA, ending_at(0x10002), Result.ERR_KEY),
    "linked high": ("encaps_derand(ct, ss, ram_pk, seed)", MEGA, [HIGH], Result.ERR_USAGE),
    "encaps on an Uno": ("encaps_derand_P(ct, ss, flash_pk, seed)", UNO, [], Result.ERR_STACK),
    "decaps on an Uno": ("decaps_P(ss, ct, flash_sk)", UNO, [], Result.ERR_STACK),
}


@pytest.mark.slow
@pytest.mark.parametrize(("call", "mcu", "flags", "result"), CALLS.values(), ids=CALLS)
def test_the_result_names_the_mistake(tmp_path, call, mcu, flags, result):
    keys = [str(list(key))[1:-1] for key in (PK, SK, PK, PK)]
    (tmp_path / "main.c").write_text(PROGRAM % (*keys, f"mlkem512_{call}"))
    library = folder_of(PARAMS, "me")
    flags = ("-Os", "-fdata-sections", "-Wl,--gc-sections", "-I", library, "-I", PROGRAMS, *flags)
    image = build(tmp_path, mcu, *flags, tmp_path / "main.c", *sources_of(library))
    wanted = SS if result is Result.OK else bytes(len(SS))
    assert run_to_end(image, mcu).output == bytes([result % 256]) + wanted


def test_a_buffer_that_is_used_twice_or_a_missing_callback_is_refused():
    library = library_of(PARAMS, "me", "atmega1284p")
    ct, ss, pk, seed = InOut(CT), InOut(bytes(range(32))), InOut(PK), In(bytes(32))
    public = Flash(mlkem.prepare_public_key(PARAMS, PK))
    secret = Flash(mlkem.prepare_secret_key(PARAMS, SK))
    for name, *arguments in [
        ("keypair_derand", sk := Out(len(SK)), sk, In(bytes(64))),
        ("encaps_derand", ct, ss, In(PK), ss),
        ("encaps_derand", ct, ss, In(PK), ct),
        ("encaps_derand", ct, ct, In(PK), seed),
        ("encaps_derand", pk, ss, pk, seed),
        ("encaps_derand", ct, pk, pk, seed),
        ("decaps", ct, ct, In(SK)),
        ("encaps_stream_derand_P", 1, 0, ss, public, ss),
        ("encaps_stream_derand_P", 0, 0, ss, public, seed),
        ("decaps_stream_P", ss, 0, 0, secret),
    ]:
        run = library.call(name, *arguments)
        assert (name, run.result) == (name, Result.ERR_USAGE)
        assert not any(any(output[:32]) for output in run.outputs)


def test_a_key_whose_secret_vector_is_zero_is_refused_whole_and_streamed():
    """Its t is the error alone, for which any real secret vector can stand."""
    library = library_of(PARAMS, "me", "atmega1284p")
    key = SK[: len(PK) - 32] + PK[-32:]
    prepared = Flash(key + h(key) + packed_matrix(PARAMS, key))
    ss, seed = InOut(bytes(range(32))), In(bytes(range(32)))
    for name, *arguments in [
        ("encaps_derand", InOut(CT), ss, In(key), seed),
        ("encaps_stream_derand_P", 1, 0, ss, prepared, seed),  # the callback is never reached
    ]:
        run = library.call(name, *arguments)
        assert (name, run.result, any(run.outputs[-1])) == (name, Result.ERR_KEY, False)


def test_a_seed_may_be_expanded_in_place():
    sk = InOut(bytes(range(64)).ljust(len(SK)))
    run = library_of(PARAMS, "me", "atmega1284p").call("keypair_derand", Out(len(PK)), sk, sk)
    assert run.outputs == (PK, SK)


def test_a_prefix_whose_functions_another_would_share_gets_a_warning():
    names = [function.name for function in scheme_of(PARAMS).interface.external]
    endings = {a.removesuffix(f"_{b}") for a in names for b in names if a.endswith(f"_{b}")}
    assert endings
    for ending in endings:
        assert "do not link together" in prefix_warnings(f"node_{ending}")[0]
    assert prefix_warnings("node") == []
