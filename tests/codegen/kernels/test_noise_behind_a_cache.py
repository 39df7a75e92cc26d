"""Off AVR and Cortex-M, no secret may decide a branch or an address of the portable noise.

Valgrind's memcheck reports either where it depends on undefined bytes, so the seed is called that.
"""

import shutil
import subprocess

import pytest

from rlwe_ref import Binomial, Gaussian, Params
from rlwe_ref.sampling import sample
from tests.simulated import folder_of

pytestmark = pytest.mark.slow

GAUSSIAN = Params(32, 17, Gaussian(sigma="4"))  # its magnitudes reach q
SEED = bytes([1]).ljust(16, b"\0")
MAIN = """
#include <stdio.h>
#include <valgrind/memcheck.h>
#include "rlwe.h"

int main(void)
{
    uint8_t seed[16] = {1};
    rlwe_poly a;
    VALGRIND_MAKE_MEM_UNDEFINED(seed, sizeof seed);
    rlwe_sample(&a, seed, 1);
    VALGRIND_MAKE_MEM_DEFINED(&a, sizeof a);
    for (unsigned i = 0; i < RLWE_N; i++)
        printf("%u ", a.words[i]);
}
"""


def under_memcheck(params, home, *compiler):
    assert shutil.which("valgrind"), "valgrind is missing; on Debian: apt-get install valgrind"
    folder = folder_of(params, "portable")
    (home / "main.c").write_text(MAIN)
    sources = [*folder.glob("*_scheme.c"), *folder.glob("*_portable*.c"), home / "main.c"]
    subprocess.run([*compiler, "-I", folder, *sources, "-o", home / "main"], check=True)
    return subprocess.run(["valgrind", "-q", home / "main"], capture_output=True, text=True)


@pytest.mark.parametrize(
    ("params", "compiler"),
    [(GAUSSIAN, "gcc -O2"), (GAUSSIAN, "clang -O3"), (Params(32, 257, Binomial(3)), "clang -O2")],
    ids=str,
)
def test_the_seed_steers_nothing(params, compiler, tmp_path):
    done = under_memcheck(params, tmp_path, *compiler.split())
    assert done.stderr == ""
    assert list(map(int, done.stdout.split())) == list(sample(params, SEED, 1))


def test_memcheck_sees_the_look_ups_of_a_core_without_a_cache(tmp_path):
    done = under_memcheck(GAUSSIAN, tmp_path, "gcc", "-O0", "-D__ARM_ARCH_PROFILE='M'")
    assert "uninitialised value" in done.stderr
    assert "merge" in done.stderr
