"""The C for binary noise is strict C99, with no undefined behaviour and no stray access."""

import subprocess
from pathlib import Path

import pytest

from codegen import generate
from rlwe_ref import Binary, Params, scheme
from tests import known_answers

DRIVER = Path(__file__).with_name("binary_on_host.c")
STRICT = ("-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-O1")
SANITIZERS = ("-fsanitize=address,undefined", "-fno-sanitize-recover=all")


@pytest.mark.parametrize(("n", "q"), [(8, 128), (16, 129), (32, 511), (256, 256), (2048, 512)])
@pytest.mark.slow
def test_it_equals_the_model_under_the_sanitizers(tmp_path, n, q):
    params, program = Params(n, q, Binary()), tmp_path / "program"
    files = generate(params, tmp_path / "p", profile="portable", prefix="p")
    sources = [DRIVER, *(path for path in files if path.suffix == ".c")]
    command = ["gcc", *STRICT, *SANITIZERS, "-I", tmp_path / "p", *sources, "-o", program]
    subprocess.run(command, check=True)

    key_seed, seed = known_answers.key_seed(params), known_answers.encryption_seed(params)
    message = known_answers.message(params)
    pk, sk = scheme.keypair_derand(params, key_seed)
    ct = scheme.encrypt_derand(params, message, pk, seed)
    done = subprocess.run(
        [program],
        input=key_seed + seed + message,
        stdout=subprocess.PIPE,
        env={"ASAN_OPTIONS": "detect_leaks=0"},
        check=True,
    )
    assert done.stdout == pk + sk + ct + scheme.decrypt(params, ct, sk)
