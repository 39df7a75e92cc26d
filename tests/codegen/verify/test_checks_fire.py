"""Breaks generated code on purpose, and expects the right check to catch it."""

import re
import shutil

import pytest

from codegen.checking import verify
from codegen.verify.effort import Effort
from codegen.verify.replay import token_of
from codegen.verify.session import Status
from rlwe_ref import PRESETS, Binary, Binomial, Gaussian, Params
from tests.command_line import run_cli
from tests.simulated import MEGA, XMEGA, folder_of

GAUSSIAN = Params(32, 7681, Gaussian(s="11.31"))
WIDE = Params(32, 7681, Gaussian(sigma="8"))
PAPERS = {"profile": "hs"}
BINOMIAL = Params(32, 257, Binomial(2))
BINARY = Params(32, 256, Binary())
SP_TO_X = "in XL, 0x3d $ in XH, 0x3e"


def at_entry(function, code):
    return rf"^rlwe_{function}:", rf"\g<0>\n{code}"


def flipping_a_bit(table, skipped_lines, column):
    """Of one value in a table, some lines after its label."""
    lines = rf"(?:.*\n){{{skipped_lines}}}"
    return rf"^(rlwe_{table}\w*:.*\n{lines}\s*\.\w+\s+(?:\w+, +){{{column}}})(\w+)", r"\1\2 ^ 1"


# The check that must fail, what it must say, the pattern and its replacement, and how to run it.
FAULTS = {
    "a dropped carry": ("ntt", "gives a", r"(\.macro +spread[\s\S]*?)adc", r"\1add", {}),
    "a wrong twiddle": ("ntt", "gives a", *flipping_a_bit("twiddles", 0, 2), {"profile": "hs"}),
    "a missing reduction": ("intt", "gives a", r"\.macro +lift.*", r"\g<0>\n.exitm", {}),
    "a bit deep in the matrix": (
        "sampler walks",
        "rlwe_sample gives a",
        *flipping_a_bit("ky_matrix", 90, 3),
        {"effort": Effort.NORMAL, **PAPERS},
    ),
    "a bit in the matrix": (
        "exact distribution",
        "over",
        *flipping_a_bit("ky_matrix", 30, 2),
        PAPERS,
    ),
    "a bit in a table": ("exact distribution", "over", *flipping_a_bit("ky_first", 0, 0), PAPERS),
    "a bit in a page": ("exact distribution", "over", *flipping_a_bit("ky_pages", 144, 2), {}),
    "a bit in a leaf": (
        "exact distribution",
        "over",
        *flipping_a_bit("ky_leaves", 90, 2),
        {"params": WIDE},
    ),
    "a bit in the last page": (
        "sampler walks",
        "rlwe_sample gives a",
        *flipping_a_bit("ky_pages", 408, 2),
        {"effort": Effort.NORMAL},
    ),
    "a block too few": ("sampler walks", "sample", r"define BLOCKS \d+", r"\g<0> - 1", {}),
    "old bytes after the last block": (
        "sampler walks",
        "and then zeros",
        r"st +Z\+, zero",
        "adiw ZL, 1",
        {},
    ),
    "a slow deep walk": (
        "sampler timing",
        "rlwe_sample takes",
        r"subi +level, -2",
        r"\g<0> $ cpi level, hi8(rlwe_ky_pages + 19 * 256) $ brne 8f $ nop $ nop $ 8:",
        {},
    ),
    "a ring not wiped": ("wiping", "dead stack", r"st +Y\+, zero", "", {}),
    "lost signs": ("goodness of fit", "chi-squared", r"neg +value", "clc", {}),
    "a clobbered register": ("pointwise", "r16 changed", *at_entry("pointwise", "inc r16"), {}),
    "a changed input": (
        "decrypt, _P",
        "writes outside its outputs",
        *at_entry("unmask", "movw ZL, r22 $ st Z, r1"),
        {},
    ),
    "a hang": ("intt", "hangs", *at_entry("intt", "1: rjmp 1b"), {}),
    "a secret-dependent branch": (
        "constant time",
        "paths part at rlwe_decode",
        *at_entry("decode", "movw ZL, r22 $ ld r18, Z $ lsr r18 $ brcs 1f $ nop $ 1:"),
        {"effort": Effort.NORMAL},
    ),
    "a branch on a sign": (
        "constant time",
        "rlwe_sample takes",
        r"neg +value +; borrows.*",
        "rjmp 8f $ rjmp 6f $ 8: neg value $ 6:",
        {},
    ),
    "a branch on a seed": (
        "constant time",
        "rlwe_keypair_derand takes",
        r"rlwe_prg_init\(&work.prg, seed\);",
        r"\g<0> if (seed[3] > 9) rlwe_prg_start(&work.prg, 0);",
        {"params": BINOMIAL},
    ),
    "a skipped wipe": ("wiping", "dead stack", r"rlwe_poly_wipe\(&work.poly\);", "", {}),
    "a spill not wiped": (
        "wiping",
        "dead stack",
        r"(?<=sizeof work.poly) \+ SPILL",
        "",
        {"params": PRESETS["rlwe256"]},
    ),
    "round keys left": ("wiping", "dead stack", r"rlwe_prg_end\(&prg\);", "", {"params": BINARY}),
    "a seed left": (
        "wiping",
        "rlwe_keypair leaves",
        r"rlwe_zero_\(seed, sizeof seed\);",
        "",
        {"effort": Effort.NORMAL},
    ),
    "an engine not wiped": (
        "wiping",
        "in the AES engine",
        r"(?<=rlwe_prg_end:\n) +control AES_RESET_bm",
        "",
        {"mcu": XMEGA},
    ),
    "an uncleared register": (
        "junk",
        "gives [ar]",
        *at_entry("ntt", "movw ZL, r24 $ ld r18, Z $ sbrc r2, 0 $ clr r18 $ st Z, r18"),
        {"effort": Effort.NORMAL},
    ),
    "data below the stack pointer": (
        "interrupts",
        "rlwe_ntt",
        *at_entry("ntt", f"push r25 $ pop r0 $ {SP_TO_X} $ ld r25, X"),
        {},
    ),
    "a torn stack pointer": (
        "interrupts",
        "half changed",
        *at_entry("ntt", f"{SP_TO_X} $ out 0x3e, XH $ out 0x3d, XL"),
        {},
    ),
    "a blank key accepted": ("error results", "returns 0", r"!rlwe_is_blank\w*\(pk, 1\)", "1", {}),
    "an output not zeroed": (
        "error results",
        "gives",
        r"\*--end = 0;(?=\n    return error)",
        "*--end = 1;",
        {},
    ),
    "errors in the wrong order": (
        "error results",
        "returns -3, and the model -2",
        r"flags & RLWE_BAD_KEY \?",
        "flags == RLWE_BAD_KEY ?",
        {},
    ),
    "failed randomness ignored": (
        "drawn seeds",
        "returns 0, and the model -1",
        r"sizeof seed\) == 0",
        "sizeof seed) <= 0",
        {},
    ),
    "a clipped sample": (
        "extreme noise",
        "gives",
        r"rlwe_noise\(&work->poly, &work->prg\);",
        r"\g<0> uint16_t *w = work->poly.words; if (*w > 40 && *w < 99) *w = 40;",
        {"profile": "hs"},
    ),
    "a low stack bound": ("keypair_derand", "STACKBYTES", r"(STACKBYTES) \d+", r"\1 99", {}),
    "a wrong size": ("header", "Q is 7", r"(define RLWE_Q) \d+", r"\1 7", {}),
    "a wrong accessor": (
        "poly_set, poly_get",
        "gives a",
        r"SET\(a, i, value\);",
        "SET(a, i, value | 1);",
        {},
    ),
    "static RAM": ("build", "static RAM", r"    workspace work;", "static workspace work;", {}),
    "an emptied portable ntt": (
        "C fallback",
        "rlwe_.* gives",
        r"void ntt_body\([^)]*\)\n\{",
        r"\g<0> return;",
        {"effort": Effort.NORMAL},
    ),
    "a syntax error": ("build", "avr-gcc failed.*nonsense", *at_entry("ntt", "nonsense"), {}),
    "one wrong product": (
        "every product",
        "rlwe_pointwise gives r",
        r"\*r = montgomery\(montgomery",
        "*r = *a == 77 && *b == 200 ? 0 : montgomery(montgomery",
        {"params": BINOMIAL, "profile": "portable", "effort": Effort.EXHAUSTIVE},
    ),
}


def edited(original, folder, pattern, replacement):
    shutil.copytree(original, folder)
    count = 0
    for path in folder.glob("*.[chS]"):
        text, found = re.subn(pattern, replacement, path.read_text(), flags=re.MULTILINE)
        path.write_text(text)
        count += found
    assert count, "the generated code has changed, and this fault needs a new pattern"
    return folder


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.slow
def test_verify_catches(fault, tmp_path):
    check, message, pattern, replacement, options = FAULTS[fault]
    original = folder_of(options.get("params", GAUSSIAN), options.get("profile", "fast"))
    folder = edited(original, tmp_path / "edited", pattern, replacement)
    mcu, effort = options.get("mcu", MEGA), options.get("effort", Effort.QUICK)
    findings = {finding.check: finding for finding in verify(folder, mcu, effort, only=[check])}
    assert findings["files"].detail.startswith("edited: rlwe")
    assert findings[check].status is Status.FAILED
    assert re.search(message, findings[check].detail)
    if example := findings[check].counterexample:
        assert run_cli("verify", folder, "--mcu", mcu, "--replay", token_of(*example)).status == 1


def test_the_unedited_folders_pass():
    for params, profile in ((GAUSSIAN, "fast"), (GAUSSIAN, "hs"), (BINARY, "fast")):
        findings = verify(folder_of(params, profile), MEGA, Effort.QUICK)
        others = {f.check: f.status for f in findings if f.status is not Status.PASSED}
        notes = {"sampler timing": Status.NOTE} if profile == "hs" else {}
        assert others == notes | {"C fallback": Status.SKIPPED}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("function", "layer", "value"),
    [("ntt", 2, "x2"), ("intt_unscaled", 1, "x1")],
    ids=["ntt", "decoder"],
)
def test_a_deleted_reduction_that_few_inputs_need_is_caught(function, layer, value, tmp_path):
    before = rf"^cbd512_{function}:[\s\S]*?; Layer {layer}\n(?:    \w*(?:fold|barrett) .*\n)*?"
    fold = rf"({before})    (?:fold|barrett) +{value}\b.*\n"
    folder = edited(folder_of(PRESETS["cbd512"], "fast"), tmp_path / "edited", fold, r"\1")
    *_, finding = verify(folder, only=["worst ranges"])
    assert (finding.check, finding.status) == ("worst ranges", Status.FAILED)


@pytest.mark.sweep
def test_the_product_is_right_for_every_pair_of_factors():
    """A second opinion on `prove`, whose tests cover the products of every preset."""
    folder = folder_of(PRESETS["rlwe256"], "fast")
    *_, finding = verify(folder, MEGA, Effort.EXHAUSTIVE, only=["every product"])
    assert (finding.check, finding.status) == ("every product", Status.PASSED)
