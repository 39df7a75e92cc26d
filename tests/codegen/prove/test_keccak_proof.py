"""The proof of the permutation accepts what is right, however it is spelt, and nothing else."""

import hashlib
import random
import re
import shutil

import pytest

from codegen.checking import provable
from codegen.kernels import keccak
from codegen.profiles import Profile
from codegen.prove.arithmetic.bench import Bench
from codegen.prove.arithmetic.keccak import PermutationClaim, permuted
from codegen.prove.findings import NotProven
from codegen.prove.folder import program_of
from codegen.sim import InOut
from rlwe_ref.mlkem import LEVELS
from tests.simulated import MEGA, XMEGA, folder_of

FILE = "mlkem512_keccak.S"
slow = pytest.mark.slow


def edited(tmp_path, profile, edit):
    shutil.copytree(folder_of(LEVELS["mlkem512"], profile), tmp_path, dirs_exist_ok=True)
    text = (tmp_path / FILE).read_text()
    assert edit(text) != text
    (tmp_path / FILE).write_text(edit(text))
    return provable(tmp_path)


def prove(library):
    claim = PermutationClaim(keccak.layout(library.target.manifest.profile))
    claim.check(Bench(program_of(library), library))


def refusal(library):
    with pytest.raises(NotProven) as caught:
        prove(library)
    return caught.value


def replacing(*pairs):
    def edit(text):
        for old, new in pairs:
            assert re.search(old, text), old
            text = re.sub(old, new, text, count=1)
        return text

    return edit


def test_the_standard_that_it_compares_with_is_hashlibs():
    block = b"abc\x1f".ljust(167, b"\0") + b"\x80"
    first = permuted(block.ljust(200, b"\0"))
    assert first[:168] + permuted(first)[:168] == hashlib.shake_128(b"abc").digest(336)


@pytest.mark.parametrize(
    ("profile", "mcu"),
    [
        ("fast", MEGA),
        pytest.param("me", MEGA, marks=slow),
        pytest.param("fast", XMEGA, marks=slow),
        pytest.param("me", "atmega2560", marks=slow),
    ],
)
def test_what_is_generated_is_proven(profile, mcu):
    prove(provable(folder_of(LEVELS["mlkem512"], profile), mcu))


HARMLESS = {
    "renamed registers": (
        "fast",
        replacing(("parity3, 30", "parity3, 31"), ("parity4, 31", "parity4, 30")),
    ),
    "swapped loads": ("fast", replacing((r"(    load    b.*\n)(    load    b.*\n)", r"\2\1"))),
    "a turn by a skip": (
        "me",
        replacing((r"    adc     byte, zero\n", "    brcc    .+2\n    inc     byte\n")),
    ),
    "a sum for an or": ("fast", replacing(("or      r0, r1", "add     r0, r1"))),
    "complements that cancel": (
        "me",
        replacing((r"(    eor     a00, constant\n)", r"    com     a00\n\1    com     a00\n")),
    ),
}


@slow
@pytest.mark.parametrize("name", HARMLESS)
def test_a_harmless_edit_is_proven(tmp_path, name):
    prove(edited(tmp_path, *HARMLESS[name]))


HARMFUL = {
    "a missing complement": ("fast", replacing((r"    com     \S+\n", "")), "multiplies"),
    "a wrong factor": ("me", replacing(("factor, 1 << 3", "factor, 1 << 4")), "near round 1 of"),
    "a wrong last constant": (
        "fast",
        replacing((r"(for every slice.\n    .byte   0x)0", r"\g<1>8")),
        r"bit 0 of lane \(0, 0\)",
    ),
    "a round too few": (
        "me",
        replacing((r"keccak_constants \+ 48", "keccak_constants + 46")),
        "ends unlike",
    ),
    "a carry from the caller": ("me", replacing(("    clr     carries\n", "")), "caller"),
    "a return address as data": (
        "me",
        replacing(
            (
                r"(@function.*\n.*_permute:\n)",
                r"\1pop r0\npush r0\nmovw r30, r24\nldd r26, Z + 3\n"
                r"eor r26, r0\nstd Z + 3, r26\n",
            )
        ),
        "depends on",
    ),
    "a write beside the state": (
        "fast",
        replacing((r"(    movw    data, r24\n)", r"\1    std     Y + 1, r28\n")),
        "other fields",
    ),
}


@slow
@pytest.mark.parametrize("name", HARMFUL)
def test_a_harmful_edit_is_refused(tmp_path, name):
    profile, edit, cause = HARMFUL[name]
    assert re.search(cause, str(refusal(edited(tmp_path, profile, edit))))


@slow
def test_a_fault_too_rare_to_find_by_testing_is_refused(tmp_path):
    """It flips a bit for one state in 2^40."""
    tests = "".join(f"    and     r0, a{x}1\n" for x in range(1, 5))
    trap = f"    mov     r0, a01\n{tests}    inc     r0\n    brne    .+2\n    inc     a00\n"
    edit = replacing((r"(    chi_last_row\n)", rf"\1{trap}"))
    assert refusal(edited(tmp_path, "fast", edit)).failing_input is None


@slow
@pytest.mark.parametrize("profile", ["fast", "me"])
@pytest.mark.parametrize("seed", range(4))
def test_a_deleted_step_is_refused_with_a_line_and_an_input_that_fails(tmp_path, profile, seed):
    def edit(text):
        steps = re.finditer(r"(?m)^    (eor|and|or|store_turned|store_product|rol|ror) .*\n", text)
        step = random.Random(seed).choice(list(steps))
        return text[: step.start()] + text[step.end() :]

    library, layout = edited(tmp_path, profile, edit), keccak.layout(Profile(profile))
    reason = refusal(library)
    assert program_of(library).place(reason.address).file == FILE
    stored = bytes(reason.failing_input["sponge"])
    found = library.call("keccak_permute", InOut(stored)).outputs[0]
    assert layout.load(found) != permuted(layout.load(stored))
