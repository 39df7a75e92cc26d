"""Every command on a ring by itself."""

import json
import re

import pytest

from codegen import describe, generate
from rlwe_ref import Ring, RingParams
from tests.command_line import ROOT, refusal, run_cli
from tests.engines import explain
from tools.benchmarks.rings import RINGS

SET = ("--n", 16, "--q", 251, "--small", 1)
NOT_ITS_SUBJECT = re.compile("secur|failure|decrypt|WARNING", re.IGNORECASE)


def test_params_says_how_it_is_multiplied():
    result = run_cli("params", *SET)
    assert (result.status, result.err) == (0, "")
    assert "Chinese remainder theorem" in result.out
    assert not NOT_ITS_SUBJECT.search(result.out)


def test_describe_gives_the_method_and_counts_the_polynomials():
    facts = describe(Ring(256, 8192))
    assert facts["products"]["me"] == {"poly_mul": {"method": "karatsuba"}}
    assert not {"security", "failure"} & facts.keys()
    me = facts["profiles"]["me"]
    assert me["ram_bytes"]["poly_mul"] == me["stack_bytes"] + 3 * 512


def test_generate_writes_kernels_only(tmp_path):
    result = run_cli("generate", *SET, "--shake", "--out", tmp_path)
    assert (result.status, result.err) == (0, "")
    header = (tmp_path / "ring.h").read_text()
    assert "rlwe-avr generate --n 16 --q 251 --small 1 --shake --profile fast" in header
    assert {"poly_mul_small", "shake_squeeze"} <= set(re.findall(r"ring_(\w+)\(", header))
    assert not re.search(r"ring_ntt|int rlwe_randombytes", header)
    assert not NOT_ITS_SUBJECT.search(header)


def test_two_rings_share_no_file_or_symbol(tmp_path):
    for prefix in ("one", "two"):
        names = [path.name for path in generate(Ring(16, 251), tmp_path / prefix, prefix=prefix)]
        assert all(name.startswith(prefix) or name == "manifest.json" for name in names)
        text = "".join((tmp_path / prefix / name).read_text() for name in names)
        assert all(name.startswith(prefix) for name in re.findall(r"\.global (\w+)", text))


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("params --n 8 --q 8388609", "2 to 2^23"),
        ("params --n 2 --q 17", "from 4 to 2048"),
        ("params --n 8 --q 17 --small 128", "1 to 127"),
        ("params --n 8 --q 17 --label x", "takes no --label"),
        ("params --n 8 --q 17 --binomial 2 --shake", "--shake is for a ring by itself"),
        ("params rlwe256 --small 1", "conflicts with --small"),
        ("params --n 8 --q 17 --trials 5", "sends no messages"),
        ("generate --n 8 --q 16 --profile hs --out OUT", "use fast, me, portable"),
        ("generate --n 8 --q 16 --format arduino --out OUT", "no sketches"),
        ("keygen --n 8 --q 17 --public OUT --secret OUT2", "no keys"),
        ("encrypt --n 8 --q 17 --public OUT --in OUT2 --out OUT3", "no keys"),
        ("explain scheme --n 8 --q 17", "use multiply"),
    ],
)
def test_what_it_cannot_do_is_refused_with_the_reason(tmp_path, arguments, said):
    assert said in refusal(*arguments.replace("OUT", str(tmp_path / "out")).split())
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(("n", "q"), [(4, 10), (4, 17), (8, 251), (16, 8192), (8, 8388607)])
def test_each_sum_in_the_lesson_on_its_product_is_right(n, q):
    text = explain("multiply", RingParams(n, q, small=1))
    whole = re.search(r"M = [\d *=]*?(\d+)\n", text)
    text = text.replace("* M =", f"* {whole[1]} =") if whole else text
    chains = re.findall(r"(?m)^ +(?:coefficient \d: +)?(\d[-\d *+=]+) \(mod (\d+)\)", text)
    assert chains
    for chain, modulus in chains:
        assert len({eval(side) % int(modulus) for side in chain.split("=")}) == 1, chain


def test_bench_times_each_kernel():
    result = run_cli("bench", "--n", 8, "--q", 17, "--small", 1, "--shake", "--seeds", 2, "--json")
    calls = json.loads(result.out)["results"][0]["calls"]
    assert {"poly_mul", "poly_mul_small", "pointwise_P", "shake_squeeze"} <= calls.keys()
    assert all(call["cycles"]["min"] == call["cycles"]["max"] for call in calls.values())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("n", "q", "section"),
    [
        (16, 251, "The helper primes"),
        (16, 97, "The transform"),
        (4, 17, "So small a ring"),
        (8, 65537, "A value takes three bytes"),
    ],
)
def test_the_report_shows_the_method(n, q, section):
    result = run_cli("report", "--n", n, "--q", q, "--out", "-")
    warning = "warning: there is no assembly for n = 4, so this is portable C\n" * (n == 4)
    assert (result.status, result.err) == (0, warning)
    text = re.sub(r'src="[^"]*"', "", result.out)
    assert section in text
    assert not NOT_ITS_SUBJECT.search(text)


def test_the_docs_list_the_rings_that_are_measured():
    page = (ROOT / "docs/rings.md").read_text()
    for name, params in RINGS.items():
        small = f" --small {params.small}" if params.small else ""
        assert f"| {name} | `--n {params.n} --q {params.q}{small}` |" in page
