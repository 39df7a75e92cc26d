"""The portable C of every scheme, in the ways that users build it for other processors."""

import shutil
from itertools import cycle, islice, product

import pytest

from codegen.sim import BuildError, SimulationError
from codegen.verify.contract import examples_of
from codegen.verify.effort import Effort
from codegen.verify.rules import leaves_no_secret, matches_model
from codegen.verify.session import Session
from rlwe_ref import Binary, Binomial, Gaussian, Params, RingParams, mldsa, mlkem
from tests.host_target import (
    SANITISERS,
    ForUsersOfCpp,
    HostTarget,
    big_endian,
    tools,
    under_memcheck,
)
from tests.simulated import folder_of
from tests.tiers import pairwise, tiered

SETS = {
    "mlkem": mlkem.LEVELS["mlkem512"],
    "mldsa": mldsa.LEVELS["mldsa44"],
    "gaussian": Params(128, 7681, Gaussian(sigma=4)),
    "binomial": Params(64, 97, Binomial(5), aes_bits=256),
    "wide": Params(32, 8380417, Gaussian(sigma=20)),
    "binary": Params(64, 251, Binary()),
    "karatsuba": RingParams(64, 8192, small=4, shake=True),
    "primes": RingParams(32, 65535, small=3),
}
COMPILERS = ("gcc", "clang")
LEVELS = ("-O0", "-O1", "-O2", "-O3", "-Os")
WORD_BITS = (8, 32, 64)
VECTORISED_SPONGE = ("karatsuba", "gcc", "-O3", 32)  # left to itself, gcc spills 2 KiB of lanes


def in_turn(*factors, also=()):
    """Returns every combination. CI covers all pairs of the factors, as the sets take turns."""
    ways = pairwise(factors) if len(factors) > 1 else list(product(*factors))
    turns = islice(zip(cycle(SETS), cycle(ways)), max(len(SETS), len(ways)))
    slow = [*also, *((name, *way) for name, way in turns)]
    return tiered(list(product(SETS, *factors)), slow=slow)


def folder(name):
    return folder_of(SETS[name], "portable")


def can_run(target, function, case):
    """Only the AVR simulator forces streams, and an address of 32 bits needs such a machine."""
    is_far = any(getattr(arg, "is_far", False) for arg in function.args)
    return not case.streams and (target.is_big_endian or not is_far)


def hold(target, rule):
    """Holds a call of every function, and the rare and the refused calls, to the rule."""
    with target:
        library = target.library
        session, part = Session(library, Effort.QUICK), library.model
        functions = library.interface.functions
        cases = [case for function in functions for case in examples_of(part, session, function, 1)]
        for case in (*cases, *part.rare_paths(session), *part.refused(session)):
            if can_run(target, library.interface[case.function], case):
                rule(library, case)
    assert not target.objects.warnings, target.objects.warnings


def wipes(library, case):
    """Without optimisation, C keeps an accessor's value in its frame."""
    accessors = {
        name for array in library.interface.arrays for name in (array.setter, array.getter)
    }
    if case.function not in accessors and not library.model.twin(case, library).streams:
        leaves_no_secret(library, case)


def width(bits):
    return f"-DRLWE_WORD_BITS={bits}"


@pytest.mark.parametrize(("name", "compiler", "bits"), in_turn(COMPILERS, WORD_BITS))
def test_the_sanitisers_find_nothing(name, compiler, bits):
    hold(HostTarget(folder(name), tools(compiler, "-O1", width(bits), *SANITISERS)), matches_model)


@pytest.mark.parametrize(
    ("name", "compiler", "level", "bits"), in_turn(COMPILERS, LEVELS, WORD_BITS)
)
def test_no_secret_decides_a_branch_or_an_address(name, compiler, level, bits):
    hold(under_memcheck(folder(name), compiler, level, width(bits)), matches_model)


@pytest.mark.parametrize(
    ("name", "compiler", "level", "bits"),
    in_turn(COMPILERS, LEVELS, WORD_BITS, also=[VECTORISED_SPONGE]),
)
def test_no_secret_is_left_on_the_stack(name, compiler, level, bits):
    hold(HostTarget(folder(name), tools(compiler, level, width(bits))), wipes)


@pytest.mark.parametrize(("name", "compiler"), in_turn(COMPILERS))
def test_it_is_also_cpp(name, compiler):
    hold(HostTarget(folder(name), tools(compiler, "-O1", kind=ForUsersOfCpp)), matches_model)


@pytest.mark.parametrize(("name", "level", "bits"), in_turn(("-Os", "-O2"), WORD_BITS))
def test_a_big_endian_machine_gives_the_same_bytes(name, level, bits):
    hold(big_endian(folder(name), level, width(bits)), matches_model)


# Each of these faults goes into the C of a small ring, where only its own check can see it.
SMALL = RingParams(4, 10)
SUM = "r->words[i] = add(a->words[i], b->words[i]);"
FAULTS = {
    "overrun": (
        f"{SUM} {{ const volatile uint16_t *next = b->words + i + 1; (void)*next; }}",
        lambda edited: HostTarget(edited, tools("gcc", "-fsanitize=address")),
        "heap-buffer-overflow",
    ),
    "overflow": (
        f"{SUM} {{ volatile int most = INT_MAX; most = most + i; }}",
        lambda edited: HostTarget(edited, tools("clang", *SANITISERS)),
        "signed integer overflow",
    ),
    "branch": (
        f"{SUM} if (b->words[i] == 1) {{ volatile int seen = 1; (void)seen; }}",
        lambda edited: under_memcheck(edited, "clang", "-O0"),
        "Conditional jump or move depends on uninitialised",
    ),
    "index": (
        f"{SUM} {{ static volatile uint8_t seen[Q]; seen[b->words[i]]++; }}",
        lambda edited: under_memcheck(edited, "gcc", "-O2"),
        "Use of uninitialised value",
    ),
    "not C++": (
        f"{SUM} {{ int class = 0; (void)class; }}",
        lambda edited: HostTarget(edited, tools("gcc", kind=ForUsersOfCpp)),
        "gcc failed",
    ),
    "byte order": (
        "r->words[i] = add(a->words[i], *(const uint8_t *)&b->words[i]);",
        big_endian,
        "poly_add gives r",
    ),
}


def edited(home, new):
    copy = shutil.copytree(folder_of(SMALL, "portable"), home / "folder")
    text = (copy / "ring_portable.c").read_text()
    assert text.count(SUM) == 1
    (copy / "ring_portable.c").write_text(text.replace(SUM, f"{{ {new} }}"))
    return copy


@pytest.mark.slow
@pytest.mark.parametrize(("new", "build", "complaint"), FAULTS.values(), ids=FAULTS)
def test_each_check_sees_its_fault(tmp_path, new, build, complaint):
    faulty = edited(tmp_path, new)
    hold(HostTarget(faulty, tools("gcc", "-O0")), matches_model)
    with pytest.raises((BuildError, SimulationError), match=complaint):
        hold(build(faulty), matches_model)


@pytest.mark.slow
def test_a_frame_below_the_wipe_is_seen(tmp_path):
    faulty = edited(tmp_path, f"{SUM} {{ volatile uint16_t deep[999]; deep[0] = b->words[i]; }}")
    with pytest.raises(SimulationError, match=r"poly_add leaves \d secret-dependent bytes"):
        hold(HostTarget(faulty, tools("gcc")), wipes)


@pytest.mark.slow
def test_memcheck_sees_the_look_ups_of_a_build_for_no_cache():
    with pytest.raises(SimulationError, match="Use of uninitialised value"):
        hold(under_memcheck(folder("gaussian"), "gcc", "-O0", "-DRLWE_NO_CACHE"), matches_model)
