"""`verify` refuses each mistake that implementations of ML-DSA have been known to make."""

import pytest

from codegen.checking import load
from codegen.verify.effort import Effort
from codegen.verify.session import Session, Status
from rlwe_ref.mldsa import LEVELS
from tests.proofs import edited
from tests.tiers import tiered

C = "_scheme.c"
ORDER = r"if \(at < least\)"
NORM = r"\(z, GAMMA1 - BETA, "
# By name: the check that must fail, the file, and the edit.
MISTAKES = {
    "repeated hints": (
        "hint encodings",
        C,
        ORDER,
        "if (at + 1u == least) continue; if (at < least)",
    ),
    "falling counts": ("hint encodings", C, r"return next - end;", "return 0;"),
    "unordered hints": ("hint encodings", C, ORDER, "if (at + 1u == least)"),
    "too many hints": ("hint encodings", C, r"if \(end > OMEGA\)", "if (0)"),
    "any padding": ("hint encodings", C, r"return found;", "return 0;"),
    "z at its bound": ("bound of z", C, NORM + r"N\)", "(z, GAMMA1 - BETA + 1, N)"),
    "z below it": ("bound of z", C, NORM + r"N\)", "(z, GAMMA1 - BETA - 1, N)"),
    "z in pieces": ("bound of z", C, NORM + r"CHUNK\)", "(z, GAMMA1 - BETA + 1, CHUNK)"),
    "a hint at zero": ("wrap of Decompose", C, r"\(value_of\(low\) - 1\) <", "value_of(low) <="),
    "a hint at gamma2": ("wrap of Decompose", C, r"- 1\) < GAMMA2", "- 1) < GAMMA2 - 1"),
    "no wrap": ("wrap of Decompose", "_fields.S", r"    and     high, spare\n", ""),
    "a short hash": ("challenge hashes", C, r"i < C_TILDE_BYTES;", "i < C_TILDE_BYTES - 1;"),
    "a trusted callback": ("changed readings", C, r" && has_changed\(&s\)", " && !has_changed"),
    "tags of one row": ("changed readings", C, r"j, \(i \| which\) == 0\)", "j, which == 0)"),
    "q in the matrix": ("samplers", "_matrix.S", r"cpi     w0, lo8\(Q\)", "cpi     w0, lo8(Q + 1)"),
    "flash without an end": ("flash ranges", C, r"ADDRESS FLASHEND", "ADDRESS (FLASHEND + 1)"),
    "signing's z": ("sign", C, r"w\[j\], GAMMA1 - BETA,", "w[j], GAMMA1 - BETA + 1,"),
    "signing's r0": ("sign", C, r"GAMMA2 - BETA, N", "GAMMA2 - BETA + 1, N"),
    "signing's ct0": ("sign", C, r"product, GAMMA2, GROUP", "product, GAMMA2 + 1, GROUP"),
    "signing's hints": ("sign", C, r"count == OMEGA\)", "count == OMEGA - 1)"),
    "a hint at -gamma2": ("sign", C, r" - \(byte & 1\)\)", ")"),
}


@pytest.mark.parametrize(
    ("name",), tiered([(name,) for name in MISTAKES], slow=[("z at its bound",)])
)
def test_a_mistake_is_found(name, tmp_path):
    check, suffix, *edit = MISTAKES[name]
    library = load(edited(tmp_path, LEVELS["mldsa44"], "fast", suffix, edit))
    session = Session(library, Effort.NORMAL, replays=False)
    finding = session.run(check, library.model.checks(Effort.NORMAL)[check])
    assert finding.status is Status.FAILED
    assert any(word in finding.detail for word in ("model", "hangs", "end of flash"))
