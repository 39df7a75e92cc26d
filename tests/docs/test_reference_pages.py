"""The pages on parameters, errata, host commands and the Python API say what the code does."""

import os
import re
import subprocess
import sys

import pytest

from codegen import generate
from codegen.description.risks import risks_of
from rlwe_ref import PRESETS, Binomial, Params
from tests.command_line import ROOT


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text(encoding="utf-8")


def example(name, language):
    return re.search(f"```{language}\n(.*?)```", page(name), re.DOTALL)[1]


@pytest.mark.parametrize("name", PRESETS)
def test_the_table_of_presets(name):
    params, risks = PRESETS[name], risks_of(PRESETS[name])
    cells = [
        *(f"`{name}`", params.n, params.q, params.noise),
        f"{params.public_key_bytes} / {params.secret_key_bytes} / {params.ciphertext_bytes}",
        *(risks.failure_per_bit, risks.failure_per_message),
        *(risks.figures.block_size, risks.figures.security_bits),
    ]
    assert f"| {' | '.join(map(str, cells))} |" in page("parameters")


def test_the_errata_name_tests_that_exist():
    tests = "".join(path.read_text("utf-8") for path in (ROOT / "tests" / "rlwe_ref").glob("*.py"))
    named = re.findall(r"`(test_\w+)`", page("errata"))
    assert named
    assert [name for name in named if f"def {name}(" not in tests] == []


def test_the_python_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    generate(Params(32, 7681, Binomial(2)), "work", prefix="tuned")
    names = {}
    for code in re.findall("```python\n(.*?)```", page("python-api"), re.DOTALL):
        exec(code, names)
    assert len(names["enc"]) == 1088
    assert len(names["ciphertext"]) == 1792
    names["test_my_ntt"]()


def test_the_host_commands_example(tmp_path):
    script = example("host-commands", "sh").replace("rlwe-avr ", '"$0" -m codegen ')
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    printed = subprocess.check_output(
        ["sh", "-ec", script, sys.executable], cwd=tmp_path, env=environment
    )
    assert printed.rstrip() == b"valve 3 open"
