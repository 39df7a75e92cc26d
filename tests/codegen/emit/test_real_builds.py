"""Generated folders in whole programs, under the devices, flags and neighbours that users have."""

import subprocess
from functools import cache

import pytest

import rlwe_ref
from codegen import generate
from codegen.checking import load
from codegen.chips.devices import DEVICES
from codegen.description.fit import ram_needs
from codegen.host.contract import Host, Item
from codegen.host.keys import key_header
from codegen.kernels.eeprom import Region
from codegen.schemes import part_of, scheme_of
from tests import known_answers as known
from tests.calls import called
from tests.command_line import run_cli
from tests.firmware_builds import (
    PROGRAMS,
    STRICT,
    build,
    macro,
    run,
    run_to_end,
    sources_of,
    stack_of_calls,
)
from tests.tiers import by_pairs

slow = pytest.mark.slow
MCUS = ("atmega328p", "atmega32u4", "atmega1284p", "atmega2560")
LARGE_MCUS = MCUS[2:]
FLAGS = ("-O0", "-Os", "-O2", "-Os -flto", "-Os -mrelax", "-O2 -flto -mrelax -Wl,--gc-sections")
VARIANTS = (
    *(("rlwe256", profile) for profile in ("fast", "hs", "me", "portable")),
    *(("binlwe2", profile) for profile in ("fast", "me", "portable")),
    ("cbd512", "fast"),
    ("cbd512", "me"),
)
OTHER_VARIANTS = tuple(
    (name, "fast") for name in ("rlwe512", "cbd1024", "binlwe1", "binlwe3", "blocks_of_4")
)
OK = b"\0"
SPARE_RAM = 32  # the program has room for the longer seed, and `main` has its return address


def each(variants):
    return pytest.mark.parametrize("variant", variants, ids="-".join)


@cache
def answers(name):
    params = known.SETS[name]
    public, secret = rlwe_ref.keypair_derand(params, known.key_seed(params))
    seed = known.encryption_seed(params)
    ciphertext = rlwe_ref.encrypt_derand(params, known.message(params), public, seed)
    assert known.digests(public, secret, ciphertext) == known.DIGESTS[name]
    return public, secret, ciphertext, rlwe_ref.decrypt(params, ciphertext, secret)


@pytest.fixture(scope="module")
def folder_of(tmp_path_factory):
    """A set's sources, with its known keys as headers."""

    @cache
    def made(name, profile):
        folder, params = tmp_path_factory.mktemp(f"{name}-{profile}"), known.SETS[name]
        generate(params, folder, profile=profile, prefix=name)
        for item, key in zip((Item.PUBLIC_KEY, Item.SECRET_KEY), answers(name), strict=False):
            (folder / f"{item.name}.h").write_bytes(
                key_header(part_of(scheme_of(params), Host), item, key, name)
            )
        return folder

    return made


class Project:
    """The sets of one program, which finds them in sets.h."""

    def __init__(self, home, folders):
        self.home, self.folders = home, folders
        self.sources = sources_of(*folders.values())
        sets = [known.SETS[name] for name, _ in folders]
        lines = [
            *(
                f'#include "{folder / header}.h"'
                for (name, _), folder in folders.items()
                for header in (name, "PUBLIC_KEY", "SECRET_KEY")
            ),
            "#define FOR_EACH_SET(do) " + " ".join(f"do({n}, {n.upper()})" for n, _ in folders),
            f"#define CIPHERTEXTBYTES {max(params.ciphertext_bytes for params in sets)}",
            f"#define MESSAGEBYTES {max(params.message_bytes for params in sets)}",
            "#define CIPHERTEXT " + ", ".join(map(str, answers(next(iter(folders))[0])[2])),
        ]
        (home / "sets.h").write_text("\n".join(lines) + "\n")

    def expected(self, keys_in_ram):
        sets = [answers(name) for name, _ in self.folders]
        from_flash = [OK + pk + sk + OK + ct + OK + msg for pk, sk, ct, msg in sets]
        from_ram = [OK + ct + OK + msg for _, _, ct, msg in sets if keys_in_ram]
        return b"".join(from_flash + from_ram)

    def check(self, mcu, flags, before=(), after=(), preamble=b""):
        """Runs answers.c, and returns its image."""
        keys_in_ram = all(fits(variant, "encrypt", mcu) for variant in self.folders)
        inputs = [*before, PROGRAMS / "answers.c", *self.sources, *after]
        image = build(self.home, mcu, *flags.split(), f"-DKEYS_FIT_RAM={keys_in_ram:d}", *inputs)
        firmware = run_to_end(image, mcu)
        assert firmware.output == preamble + self.expected(keys_in_ram)
        assert stack_of_calls(firmware, image, mcu) <= self.stack_bytes(mcu)
        return image

    def stack_bytes(self, mcu):
        return max(
            macro(folder / f"{name}.h", f"{name.upper()}_STACKBYTES", mcu)
            for (name, _), folder in self.folders.items()
        )


@pytest.fixture
def project(tmp_path, folder_of):
    return lambda *variants: Project(tmp_path, {each: folder_of(*each) for each in variants})


@cache
def fits(variant, call, mcu):
    name, profile = variant
    return call in ram_needs(scheme_of(known.SETS[name]), profile).fitting(DEVICES[mcu], SPARE_RAM)


@pytest.mark.parametrize(
    ("variant", "mcu", "flags"),
    by_pairs(
        VARIANTS,
        MCUS,
        FLAGS,
        allowed=lambda variant, mcu, _: variant[0] != "cbd512" or mcu in LARGE_MCUS,
        quick=[(VARIANTS[0], MCUS[0], "-Os -flto")],
    ),
)
def test_devices_and_flags(project, variant, mcu, flags):
    # With its sampler of fixed time and all its kernels, that folder alone fills 32 KiB.
    is_too_large = variant == ("rlwe256", "fast") and mcu not in LARGE_MCUS
    project(variant).check(mcu, flags + " -Wl,--gc-sections" * is_too_large)


@slow
@each(OTHER_VARIANTS)
@pytest.mark.parametrize("flags", [FLAGS[0], FLAGS[-1]])
def test_the_other_sets(project, variant, flags):
    project(variant).check("atmega2560", flags)


@pytest.mark.parametrize(
    ("variant", "place", "target"),
    by_pairs(VARIANTS, ["before", "after"], [("atmega1284p", "-Os"), ("atmega2560", FLAGS[-1])]),
)
def test_beside_70_kb_of_other_flash_data(project, variant, place, target):
    mcu, flags = target
    ballast = {place: [PROGRAMS / "ballast.c"]}
    image = project(variant).check(mcu, f"{flags} -DHAS_BALLAST", **ballast, preamble=b"\7")
    assert image.symbols["main"].address > 70_000


@pytest.mark.parametrize(
    ("profiles", "flags"),
    [
        (("fast", "me"), "-Os"),
        pytest.param(("fast", "fast"), FLAGS[-1], marks=slow),
        pytest.param(("me", "portable"), "-O0", marks=slow),
        pytest.param(("portable", "portable"), "-Os -flto", marks=slow),
        pytest.param(("hs", "hs"), "-Os -mrelax", marks=slow),
    ],
)
def test_two_sets_in_one_firmware(project, profiles, flags):
    project(*zip(("rlwe256", "cbd512"), profiles, strict=True)).check("atmega2560", flags)


@slow
def test_every_preset_in_one_firmware(project):
    project(*((name, "fast") for name in rlwe_ref.PRESETS)).check(
        "atmega1284p", "-Os -Wl,--gc-sections"
    )


@slow
@each(VARIANTS)
@pytest.mark.parametrize("flags", ["-O0", "-Os -Wl,--gc-sections"])
def test_a_program_that_only_decrypts_needs_no_random_source(project, variant, flags):
    chosen = project(variant)
    inputs = [PROGRAMS / "decrypt_only.c", *chosen.sources]
    image = build(chosen.home, "atmega1284p", *flags.split(), *inputs)
    assert run_to_end(image, "atmega1284p").output == OK + answers(variant[0])[3]
    unused = [name for name in image.symbols if "prg" in name or name.endswith("global_a")]
    assert bool(unused) == ("--gc-sections" not in flags)


@pytest.mark.parametrize(
    ("variant", "call", "flags"),
    by_pairs(VARIANTS, ["KEYPAIR", "ENCRYPT"], ["-Os -flto", "-O2 -flto"]),
)
def test_the_stacks_of_the_generator_and_the_scheme_do_not_add_up(
    tmp_path, project, variant, call, flags
):
    """The sketches' check of their RAM counts on this."""
    (name, profile), chosen, mcu = variant, project(variant), "atmega2560"
    folder = tmp_path / "with-generator"
    generate(known.SETS[name], folder, profile=profile, eeprom_random=True)
    inputs = [f"-DCALL={call}", PROGRAMS / "one_call.c", *sources_of(folder)]
    image = build(tmp_path, mcu, *flags.split(), *inputs)
    firmware = run_to_end(
        image, mcu, eeprom=b"\xff" * Region.address + Region().contents(bytes(32))
    )
    assert firmware.output[:1] == OK
    deepest = max(chosen.stack_bytes(mcu), Region.stack_bytes)
    assert stack_of_calls(firmware, image, mcu) <= known.SETS[name].seed_bytes + deepest


@slow
@pytest.mark.parametrize("flags", FLAGS)
def test_a_whole_program_without_a_multiplier(project, flags):
    project(("toy", "fast")).check("at90usb162", flags + " -Wl,--gc-sections" * (flags == "-O0"))


@slow
@each([("rlwe256", "fast"), ("cbd512", "me"), ("binlwe2", "fast")])
def test_presets_without_a_multiplier(folder_of, variant):
    """No such device has the RAM for these, so the simulator lends it."""
    params, (public, secret, ciphertext, message) = known.SETS[variant[0]], answers(variant[0])
    library = load(folder_of(*variant), mcu="at90usb162", unlimited_ram=True)
    runs = [
        called(library, "keypair_derand", known.key_seed(params)),
        called(
            library, "encrypt_derand", known.message(params), public, known.encryption_seed(params)
        ),
        called(library, "decrypt", ciphertext, secret),
    ]
    assert [b"".join(done.outputs) for done in runs] == [public + secret, ciphertext, message]
    assert max(done.stack_bytes for done in runs) <= library.constant("STACKBYTES")


@slow
@each(VARIANTS)
@pytest.mark.parametrize("compiler", ["gcc -std=c99 -pedantic", "g++"])
def test_the_host_takes_the_portable_fallback(project, variant, compiler):
    chosen = project(variant)
    program = chosen.home / "program"
    flags = [*STRICT, "-O2", "-DKEYS_FIT_RAM", "-I", chosen.home, "-o", program]
    assert run(*compiler.split(), *flags, PROGRAMS / "answers.c", *chosen.sources) == ""
    assert subprocess.check_output(program) == chosen.expected(keys_in_ram=True)


@slow
@each((*VARIANTS, ("blocks_of_4", "fast")))
def test_the_c_files_link_to_the_assembly_when_compiled_as_cpp(project, variant):
    chosen = project(variant)
    flags = [*STRICT, "-mmcu=atmega1284p", "-Os", "-I", chosen.home, "-o", chosen.home / "cpp.elf"]
    assert run("avr-g++", *flags, "-DKEYS_FIT_RAM", PROGRAMS / "answers.c", *chosen.sources) == ""


@slow
@pytest.mark.parametrize(
    "chosen",
    ["mlkem512", "mldsa44", "--n 64 --q 251 --binary", "--n 64 --q 8192 --small 4 --shake"],
)
@pytest.mark.parametrize("compiler", ["avr-g++ -mmcu=atmega1284p", "g++"])
def test_the_other_schemes_link_as_cpp(tmp_path, chosen, compiler):
    assert run_cli("generate", *chosen.split(), "--out", tmp_path).status == 0
    (tmp_path / "main.c").write_text("int main(void) { return 0; }\n")
    assert run(*compiler.split(), *STRICT, "-Os", *sources_of(tmp_path), "-o", tmp_path / "a") == ""


@slow
@pytest.mark.parametrize("profile", ["fast", "hs", "me", "portable"])
@pytest.mark.parametrize("mcu", ["avrxmega3", "atxmega128a1"])
def test_devices_that_are_only_compiled_for(tmp_path, profile, mcu):
    for name in ("rlwe256", "cbd512", "binlwe2")[: 2 if profile == "hs" else 3]:
        generate(known.SETS[name], tmp_path / name, profile=profile, eeprom_random=True)
        sources = sources_of(tmp_path / name)
        assert run("avr-gcc", f"-mmcu={mcu}", "-Os", *STRICT, "-c", *sources, cwd=tmp_path) == ""
        symbols = run("avr-nm", "--defined-only", *tmp_path.glob(f"{name}_*.o"))
        assert f" T {name}_prg_block\n" in symbols
