"""The arithmetic proof refuses what changes a kernel's behaviour, and accepts what does not."""

import re

import numpy as np
import pytest

from codegen.checking import provable
from codegen.prove.arithmetic.bench import Bench
from codegen.prove.arithmetic.kernels import Kernel
from codegen.prove.arithmetic.proving import prove_kernel
from codegen.prove.arithmetic.search import failing_input, tried
from codegen.prove.findings import NotProven, ProofPart
from codegen.prove.folder import program_of
from rlwe_ref import PRESETS, Binomial, Params
from rlwe_ref.mlkem import LEVELS
from tests.proofs import edited, failures
from tests.simulated import folder_of
from tools.mutants.machine_code import SMALL_SET, kernels_of, verdicts

slow = pytest.mark.slow


def kernel_of(library, name) -> Kernel:
    return next(kernel for kernel in kernels_of(library) if kernel.function == name)


def refusal(library, name):
    program = program_of(library)
    with pytest.raises(NotProven) as caught:
        kernel_of(library, name).check(Bench(program, library))
    return program.failure(name, caught.value)


def without_line(folder, params, number):
    edit = (rf"\A((?:[^\n]*\n){{{number - 1}}})[^\n]*", r"\1")
    return provable(edited(folder, params, "fast", "_ntt.S", edit))


def reductions(params, function):
    """The line of each, and the layer that it comes before."""
    (path,) = folder_of(params, "fast").glob("*_ntt.S")
    inside, layer = False, None
    for number, line in enumerate(path.read_text().splitlines(), 1):
        if label := re.match(r"[a-z0-9]+_(\w+):", line):
            inside = label[1] == function
        if title := re.match(r"    ; Layer (\d+)", line):
            layer = int(title[1])
        if inside and re.match(r"    (fold|barrett) ", line):
            yield number, layer


def test_harmless_edits_are_accepted(tmp_path):
    renamed = (r"(\.set +q_high, )6(.*?\.set +zero, )7", r"\g<1>7\g<2>6")
    swapped = (r"(    ldd     \\x, Y[^\n]*\n)(    ldd     \\x \+ 1[^\n]*\n)", r"\2\1")
    library = provable(edited(tmp_path, SMALL_SET, "fast", "_ntt.S", renamed, swapped))
    assert library.target.image.flash != provable(folder_of(SMALL_SET, "fast")).target.image.flash
    for name in ("ntt", "decode"):
        kernel_of(library, name).check(Bench(program_of(library), library))


def test_a_deleted_reduction_is_named_with_its_range_and_an_input(tmp_path):
    (line, _), *_ = reductions(SMALL_SET, "intt")
    library = without_line(tmp_path, SMALL_SET, line)
    failure = refusal(library, "intt")
    low, high = map(int, re.match(r"overflow: .*? \[(-?\d+), (-?\d+)\]", failure.detail).groups())
    assert low < -(1 << 15) or high >= 1 << 15
    assert failure.place.file == "rlwe_ntt.S"
    assert line < failure.place.line < line + 40
    held = {name: np.array(values) for name, values in failure.failing_input.items()}
    assert not tried(kernel_of(library, "intt"), library, held)[0]
    intact = provable(folder_of(SMALL_SET, "fast"))
    assert tried(kernel_of(intact, "intt"), intact, held)[0]


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        ((r"\n    movw    data, r24\n", r"\g<0>    clr     YL\n"), "cannot be followed"),
        pytest.param(
            (r"\n    movw    data, r24\n", r"\g<0>    cli\n"), "interrupt flag", marks=slow
        ),
        pytest.param(
            (r"\n    movw    data, r24\n", r"\g<0>    adiw    YL, 2\n"), "outside a", marks=slow
        ),
        pytest.param(
            (r"    sbci    \\pointer \+ 1[^\n]*\n", ""),
            "cannot be followed|where a buffer",
            marks=slow,
        ),
        pytest.param(
            (
                r"    \.macro  load x[^\n]*\n",
                r"\g<0>    ld r0, Y $ cpi r16, 0 $ sbrc r0, 0 $ rjmp .\n",
            ),
            "depends on data",
            marks=slow,
        ),
    ],
)
def test_code_that_cannot_be_followed_is_not_proven(tmp_path, edit, reason):
    library = provable(edited(tmp_path, SMALL_SET, "fast", "_ntt.S", edit))
    assert re.search(reason, refusal(library, "ntt").detail)


@slow
def test_an_endless_loop_is_refused_long_before_the_machines_own_limit(tmp_path):
    loop = (r"\n    movw    data, r24\n", r"\g<0>    rjmp    .-2\n")
    library, ticks = provable(edited(tmp_path, SMALL_SET, "fast", "_ntt.S", loop)), []
    bench = Bench(program_of(library), library, lambda: ticks.append(None))
    with pytest.raises(NotProven, match="does not return"):
        prove_kernel(kernel_of(library, "ntt"), bench)
    assert len(ticks) == 2


@slow
def test_deleted_reductions_are_refused_unless_no_input_needs_them(tmp_path):
    """The plan's ranges are a little wider than the true ones, so a few reductions are spare."""
    refused = []
    for function in ("ntt", "intt"):
        for line, _ in list(reductions(SMALL_SET, function))[::3]:
            library = without_line(tmp_path, SMALL_SET, line)
            kernel, bench = kernel_of(library, function), Bench(program_of(library), library)
            try:
                prove_kernel(kernel, bench)
            except NotProven as reason:
                refused.append(str(reason))
            else:
                assert failing_input(kernel, bench) is None
    assert len(refused) >= 4
    assert all("overflow" in reason for reason in refused)


@slow
def test_a_reduction_in_the_decoders_last_pass_cannot_be_deleted(tmp_path):
    params = PRESETS["cbd512"]
    *_, line = (line for line, layer in reductions(params, "intt_unscaled") if layer == 1)
    failure = refusal(without_line(tmp_path, params, line), "decode")
    assert "overflow" in failure.detail
    assert failure.place.function == "cbd512_intt_unscaled"


@slow
@pytest.mark.parametrize(
    ("params", "profile", "count"), [(SMALL_SET, "fast", 4), (Params(16, 97, Binomial(2)), "me", 3)]
)
def test_no_mutant_that_the_simulator_shows_wrong_is_accepted(params, profile, count):
    library = provable(folder_of(params, profile))
    found = verdicts(library, kernels_of(library), count)
    assert set(found) <= {"refused", "accepted"}
    assert found["refused"] > 2 * found["accepted"]


@slow
@pytest.mark.parametrize(
    ("suffix", "edit", "function"),
    [
        (
            "_compression.S",
            (r"(\.macro  fraction4\n.*?ldi     top - 1, 0x)[0-9a-f]", r"\g<1>5"),
            "compress4",
        ),
        ("_compression.S", (r"    lsl     top [^\n]*\n", "    clc\n"), "decompress10"),
        ("_products.S", (r"(accumulate z0, middle[^\n]*\n)    adc[^\n]*\n", r"\1"), "multiply"),
    ],
)
def test_a_changed_ml_kem_kernel_is_refused(tmp_path, suffix, edit, function):
    library = provable(edited(tmp_path, LEVELS["mlkem512"], "fast", suffix, edit))
    assert refusal(library, function).failing_input


@slow
@pytest.mark.parametrize(
    ("n", "q", "profile"),
    [
        (32, 3329, "fast"),
        (16, 41, "fast"),
        (16, 40961, "fast"),
        (16, 65521, "fast"),
        (16, 65521, "hs"),
    ],
)
def test_other_kinds_of_modulus_are_proven(n, q, profile):
    assert failures(folder_of(Params(n, q, Binomial(2)), profile), ProofPart.ARITHMETIC) == {}


@slow
def test_products_with_the_global_polynomial_are_proven_whatever_its_values():
    """Some of this one's coefficients give sums that cannot be followed with constant factors."""
    library = provable(folder_of(Params(256, 35201, Binomial(2)), "fast"))
    for name in ("public_key", "mul_add_global"):
        kernel_of(library, name).check(Bench(program_of(library), library))


@pytest.mark.parametrize(
    ("edit", "function"),
    [
        ((r"(IN_FLASH\(minus_a\) = \{\s+0x\w+)", r"\1 ^ 1"), "public_key"),
        ((r"packed, minus_a, a", "packed, rlwe_global_a, a"), "public_key"),
        ((r"packed, rlwe_global_a, a", "packed, rlwe_global_a + 2, a"), "mul_add_global"),
    ],
    ids=["a changed table", "the other table", "the wrong place in it"],
)
def test_a_product_with_a_wrong_global_polynomial_is_refused(tmp_path, edit, function):
    library = provable(edited(tmp_path, Params(16, 40961, Binomial(2)), "fast", "_groups.c", edit))
    assert refusal(library, function).failing_input
