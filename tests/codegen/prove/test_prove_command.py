"""`rlwe-avr prove`, and the presets that it must hold for."""

import json
import multiprocessing
import re
from functools import cache

import pytest

from codegen.checking import provable
from codegen.prove.claims import reaches_of
from codegen.prove.findings import ProofPart
from codegen.prove.folder import prove
from codegen.schemes import ALL_PRESETS, scheme_of
from codegen.sim.compiler import Compiler, unpacked_avr_gcc
from codegen.sim.image import read_image
from rlwe_ref import PRESETS, Binary, Gaussian, Params
from tests.command_line import refusal, run_cli
from tests.proofs import edited, failures, line_of
from tests.simulated import MEGA, XMEGA, folder_of
from tests.tiers import tiered

TOY = Params(8, 257, Gaussian(sigma="2"))


def test_a_folder_is_proven_with_its_grounds():
    result = run_cli("prove", folder_of(TOY, "fast"))
    assert result.status == 0, result.out
    lines = result.out.splitlines()
    assert [line for line in lines if line[:1].isalpha()] == ["secrets", "stack", "arithmetic"]
    for expected in ("declassified: key_validity", "may index rlwe_ky_pages", "not covered:"):
        assert expected in result.out
    assert "walk" not in result.out
    assert lines[-1].endswith(" proven, 0 not proven")


def test_a_leak_has_status_1_and_json_says_where(tmp_path):
    leak = "    ld r0, Y $ sbrc r0, 0 $ rjmp .\n"
    edited(tmp_path, TOY, "fast", "_ntt.S", (r"\n    movw    data, r24\n", rf"\g<0>{leak}"))
    result = run_cli("prove", tmp_path, "--only", "secrets", "--json", "--cflags=-O2")
    document = json.loads(result.out)
    assert (result.status, document["format_version"], document["proven"]) == (1, 1, False)
    assert (document["compiler"]["command"], document["compiler"]["flags"][-1]) == (
        "avr-gcc",
        "-O2",
    )
    ((name, part),) = document["parts"].items()
    finding, caller = (finding for finding in part["findings"] if not finding["proven"])
    assert (name, finding["subject"], finding["secrets"]) == ("secrets", "ntt", ["a"])
    assert (caller["subject"], caller["place"]) == ("poly_mul", finding["place"])
    place = finding["place"]
    assert (place["file"], place["line"]) == (
        "rlwe_ntt.S",
        line_of(tmp_path, "_ntt.S", leak.strip()),
    )


def subjects_of(document):
    return {name: [f["subject"] for f in p["findings"]] for name, p in document["parts"].items()}


def test_named_functions_are_proven_alone_by_each_part_that_covers_them():
    folder = folder_of(TOY, "fast")
    result = run_cli("prove", folder, "--function", "rlwe_ntt", "--function", "decode", "--json")
    document = json.loads(result.out)
    assert (result.status, document["proven"]) == (0, True)
    wanted = {"secrets": ["ntt"], "stack": ["ntt"], "arithmetic": ["ntt", "decode"]}
    assert subjects_of(document) == wanted
    assert "every function but ntt, decode" in document["parts"]["arithmetic"]["not_covered"]
    document = json.loads(run_cli("prove", folder, "--function", "decode", "--json").out)
    assert subjects_of(document) == {"arithmetic": ["decode"]}


def test_an_unknown_function_is_refused_with_the_choices():
    folder = folder_of(TOY, "fast")
    assert re.search(
        "'nt'; choose from .*decrypt.* ntt,", refusal("prove", folder, "--function=nt")
    )
    message = refusal("prove", folder, "--only", "arithmetic", "--function", "decrypt")
    assert "decode" in message
    assert "keypair" not in message


def test_workers_give_the_findings_of_one_process_in_the_same_order(tmp_path):
    edited(tmp_path, TOY, "fast", "_ntt.S", (r"\n    movw    data, r24\n", r"\g<0> adiw YL, 2\n"))
    library, names = provable(tmp_path), ["ntt", "intt", "poly_add"]
    alone, shared = (list(prove(library, (), names, workers=count)) for count in (1, 2))
    assert shared == alone
    assert [finding.subject for finding in shared[-1].failures] == ["ntt"]
    assert not multiprocessing.active_children()


def test_bad_input_is_refused(tmp_path):
    folder = folder_of(TOY, "fast")
    assert "manifest.json" in refusal("prove", tmp_path)
    assert "give --mcu an AVR" in refusal("prove", folder, "--mcu", "cortex-m0")
    assert "no simulator" in refusal("prove", folder, "--mcu", "z80")
    assert "--only" in refusal("prove", folder, "--only", "everything")
    edited(tmp_path, TOY, "fast", "_message.S", (r"\Z", "nonsense\n"))
    assert "rlwe_message.S" in refusal("prove", tmp_path)


def test_a_proof_of_nothing_is_no_success():
    folder = folder_of(Params(16, 256, Binary()), "fast")
    assert "nothing can be proven" in refusal("prove", folder, "--only", "arithmetic")
    assert "choose from secrets, stack" in refusal("prove", folder, "--only", "verdicts")
    with pytest.raises(AssertionError):
        failures(folder, ProofPart.STACK, ProofPart.ARITHMETIC)


BUILDS = [(name, profile) for name, p in ALL_PRESETS.items() for profile in scheme_of(p).profiles]
# These take the longest to simulate, and a smaller preset runs the same C.
LONGEST = [(name, "portable") for name in ("mlkem768", "mlkem1024", "cbd1024")]
LONGEST += [case for case in BUILDS if case[0].startswith("mldsa") and case != ("mldsa44", "fast")]


@pytest.mark.parametrize(
    ("name", "profile"), tiered(BUILDS, slow=[case for case in BUILDS if case not in LONGEST])
)
def test_every_preset_keeps_its_secrets_and_its_stack(name, profile):
    assert failures(folder_of(ALL_PRESETS[name], profile), ProofPart.SECRETS, ProofPart.STACK) == {}


# Each of these presets has most of its kernels in common with another.
SIBLINGS = {"mlkem512": "mlkem768", "mlkem1024": "mlkem768", "cbd512": "rlwe512"}
SIBLINGS |= {"mldsa65": "mldsa44", "mldsa87": "mldsa44"}
ARITHMETIC = [(name, "fast") for name in ALL_PRESETS if not name.startswith("bin")]
ARITHMETIC += [("mlkem768", "me"), ("mldsa65", "me"), ("mldsa87", "me")]


@pytest.mark.parametrize(
    ("name", "profile"),
    tiered(ARITHMETIC, slow=[case for case in ARITHMETIC if case[0] not in SIBLINGS]),
)
def test_the_presets_arithmetic_is_proven(name, profile):
    assert failures(folder_of(ALL_PRESETS[name], profile), ProofPart.ARITHMETIC) == {}


@cache
def kernels_linked_alone(name):
    """Gives each kernel's name and claim, with the flash of a program that holds nothing else."""
    library, found = provable(folder_of(ALL_PRESETS[name], "fast")), set()
    for claim in reaches_of(library)[ProofPart.ARITHMETIC].claims:
        symbol = library.symbol(claim.subject)
        image = read_image(library.target.objects.link_only([symbol]))
        assert symbol in image.symbols
        found.add((claim.subject, claim.statement, image.flash))
    return found


@pytest.mark.slow
@pytest.mark.parametrize(("name", "sibling"), SIBLINGS.items())
def test_the_kernels_that_differ_from_a_proven_presets_are_proven(name, sibling):
    own = [subject for subject, *_ in kernels_linked_alone(name) - kernels_linked_alone(sibling)]
    assert failures(folder_of(ALL_PRESETS[name], "fast"), ProofPart.ARITHMETIC, functions=own) == {}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("profile", "mcu", "compiler"),
    [
        ("fast", XMEGA, Compiler()),
        ("me", "atmega2560", Compiler(flags=("-O0",))),
        ("fast", "atmega4809", Compiler()),
        ("portable", MEGA, Compiler(flags=("-O2", "-flto", "-mrelax", "-mcall-prologues"))),
        ("portable", MEGA, Compiler(str(unpacked_avr_gcc()), ("-O3",))),
    ],
)
def test_other_devices_and_compilers(profile, mcu, compiler):
    folder = folder_of(PRESETS["rlwe256"], profile)
    assert failures(folder, ProofPart.SECRETS, ProofPart.STACK, mcu=mcu, compiler=compiler) == {}
