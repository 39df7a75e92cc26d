"""The walk over a program's stack, and the bounds that it is held against."""

from functools import cache

import pytest

from codegen.checking import provable
from codegen.prove.findings import NotProven, ProofPart
from codegen.prove.folder import program_of
from codegen.prove.stack.walker import Walker
from codegen.sim import Library
from codegen.verify.effort import Effort
from codegen.verify.outcomes import simulated
from codegen.verify.session import Session
from rlwe_ref import Binomial, Params
from tests.engines import prove
from tests.probes import target_with
from tests.proofs import edited, failures
from tests.simulated import MEGA, folder_of

FRAME = (
    "in r30, 0x3d $ in r31, 0x3e $ subi r30, lo8({0}) $ sbci r31, hi8({0}) $ "
    "out 0x3e, r31 $ out 0x3d, r30"
)
DEPTHS = {
    "leaf": ("push r0 $ push r0 $ pop r0 $ pop r0", 2),
    "caller": ("push r0 $ rcall leaf $ pop r0", 5),
    "tail_caller": ("rjmp caller", 5),
    "frame": (f"{FRAME.format(300)} $ rcall leaf $ {FRAME.format(-300)}", 304),
    "small_frame": ("rcall . $ pop r0 $ pop r0", 2),
    "rare_branch": ("cpi r24, 77 $ brne 1f $ cpi r25, 1 $ brne 1f $ rcall frame $ 1:", 306),
    "counted": ("ldi r24, 40 $ rcall pushes", 42),
    "shared_prologue": ("rcall prologue $ rcall leaf $ pop r0", 5),
    "frame_by_r1": (
        "in r30, 0x3d $ in r31, 0x3e $ "
        "subi r30, 70 $ sbc r31, r1 $ out 0x3e, r31 $ out 0x3d, r30 $ " + FRAME.format(-70),
        70,
    ),
    "after_shift": ("rcall long_shift $ rcall frame_by_r1", 72),
    "known_target": ("ldi r30, pm_lo8(leaf) $ ldi r31, pm_hi8(leaf) $ icall", 4),
}
HELPERS = {
    "long_shift": "set $ bld r1, 3 $ 1: lsl r24 $ lsr r1 $ brne 1b",
    "prologue": "pop r26 $ pop r27 $ push r0 $ push r27 $ push r26",
    "pushes": "mov r25, r24 $ 1: push r1 $ dec r24 $ brne 1b $ 1: pop r0 $ dec r25 $ brne 1b",
}
UNBOUNDED = {
    "recursive": ("dec r24 $ breq 1f $ rcall recursive $ 1:", "calls itself"),
    "by_argument": ("rcall pushes", "stack"),
    "alloca": ("in r30, 0x3d $ sub r30, r24 $ out 0x3d, r30", "set from data"),
    "computed_jump": ("movw r30, r24 $ ijmp", "cannot be followed"),
    "unbalanced": ("push r0", "off by -1"),
    "through_memory": ("sts 0x5d, r24", "as if it were memory"),
    "frame_pointer_lost": (
        "in r28, 0x3d $ in r29, 0x3e $ rcall loses_y $ out 0x3e, r29 $ out 0x3d, r28",
        "set from data",
    ),
}
SMALL = Params(32, 7681, Binomial(2))


@cache
def program():
    bodies = {name: body for name, (body, _) in (DEPTHS | UNBOUNDED).items()}
    probes = {**bodies, **HELPERS, "loses_y": "sbrc r24, 0 $ movw r28, r24"}
    lines = {name: body.replace("$", "\n") for name, body in probes.items()}
    return program_of(Library(target_with(lines, MEGA)))


def depth_of(name):
    return Walker(program()).depths(program().image.symbols[name].address, {1: 0}).used


@pytest.mark.parametrize("name", DEPTHS)
def test_the_depth_is_that_of_the_deepest_path(name):
    assert depth_of(name) == DEPTHS[name][1]


@pytest.mark.parametrize("name", UNBOUNDED)
def test_what_has_no_bound_is_refused(name):
    with pytest.raises(NotProven, match=UNBOUNDED[name][1]):
        depth_of(name)


def test_the_bound_is_what_the_simulator_measures_where_there_is_one_path():
    folder = folder_of(SMALL, "portable")
    library, (proof,) = provable(folder), prove(folder, parts=[ProofPart.STACK])
    session, found = Session(library, Effort.QUICK), {f.subject: f.detail for f in proof.findings}
    for name in ("keypair_derand", "encrypt_derand", "decrypt", "ntt"):
        (case,) = library.model.examples(session, name, 1)
        assert f"at most {simulated(library, case)[1].stack_bytes} bytes" in found[name]


@pytest.mark.parametrize(
    ("suffix", "edit", "reason"),
    [
        pytest.param("rlwe.h", (r"(#define RLWE_STACKBYTES )\d+", r"\g<1>90"), "STACKBYTES is 90"),
        pytest.param(
            "_scheme.c",
            (r"WIPE_STACK\(NEED_keypair_derand\)", "WIPE_STACK(64)"),
            "it wipes",
            marks=pytest.mark.slow,
        ),
        pytest.param(
            "_scheme.c",
            (r"REFUSAL\(NEED_keypair_derand\)", "REFUSAL(64)"),
            "it checks for",
            marks=pytest.mark.slow,
        ),
        pytest.param(
            "_scheme.c",
            (r"(static int keypair_derand_body\(.*?\{\n)", r"\1    ((void (*)(void))pk)();\n"),
            "indirect call",
            marks=pytest.mark.slow,
        ),
    ],
)
def test_a_bound_that_is_too_small_is_not_proven(tmp_path, suffix, edit, reason):
    edited(tmp_path, SMALL, "portable", suffix, edit)
    assert reason in failures(tmp_path, ProofPart.STACK)["keypair_derand"].detail
