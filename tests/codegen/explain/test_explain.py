"""Reads each lesson as a careful reader would, and checks what it prints by other means."""

import math
import re
from functools import cache
from itertools import islice

import pytest

from codegen.explain.exercise import Exercise
from codegen.explain.sams2 import modulus_lesson
from codegen.explain.topics import TOPICS, toy_set
from codegen.kernels.sams2 import sams2_plan
from rlwe_ref import Binary, Binomial, Gaussian, Params, encrypt_derand, keypair_derand, preset
from rlwe_ref.knuth_yao import algorithm_2, probability_matrix
from rlwe_ref.packing import unpack
from rlwe_ref.streams import key_stream
from rlwe_ref.textbook import schoolbook_product
from tests.command_line import refusal, run_cli, run_python
from tests.engines import explain

SMALL = [
    toy_set("scheme"),
    toy_set("multiply"),
    Params(8, 17, Gaussian(sigma="20")),  # cannot decrypt
    Params(8, 41, Binomial(1)),  # blocks of 2
    Params(8, 29, Binomial(3)),  # blocks of 4
    Params(8, 65521, Binomial(16)),  # no room for lazy sums
    Params(8, 128, Binary()),
    Params(8, 509, Binary()),
]
LARGE = [
    preset("rlwe256"),
    preset("binlwe2"),
    Params(16, 512, Binary()),
    Params(256, 3329, Binomial(2)),
]
LARGEST = [Params(2048, 12289, Binomial(16)), Params(2048, 61441, Gaussian(sigma="20"))]
EQUATION = re.compile(r"([-+*/^&>()\dxa-f ]+) = (-?\d+)")

lesson = cache(explain)


def check_equations(text):
    """Evaluates every formula on the indented lines, and returns how many there were."""
    count = 0
    for line in text.splitlines():
        if line.startswith("    ") and "|" not in line:
            modulus = re.search(r"\(mod (\d+)\)$", line)
            for cell in re.split(r":|  +", line):
                if " = " in cell:
                    formula, result = EQUATION.match(cell.strip()).groups()
                    error = eval(formula.replace("^", "**"), {}) - int(result)
                    assert (error % int(modulus[1]) if modulus else error) == 0, line
                    count += 1
    return count


def lists_in(text):
    found = re.findall(r"(?m)^    (\S.*?) +\[ ([-\d ]+?)(?: \.\.\.)? \]$", text)
    return {name: [int(value) for value in values.split()] for name, values in found}


def bytes_after(name, text):
    return [bytes.fromhex(data) for data in re.findall(rf"(?m)^    {name} +([\da-f ]+)", text)]


def rows_under(header, text):
    table = re.search(rf"(?m)^ +{header}.*\n((?:.+\n)+)", text)[1]
    return [re.split("   +", line.strip()) for line in table.splitlines()]


def added(*terms, q):
    return [sum(column) % q for column in zip(*terms, strict=True)]


def remainders(values, roots, q):
    d = len(values) // len(roots)
    return [
        sum(value * root**i for i, value in enumerate(values[j::d])) % q
        for root in roots
        for j in range(d)
    ]


@pytest.mark.parametrize(
    "params",
    [*SMALL, *LARGE, *(pytest.param(params, marks=pytest.mark.slow) for params in LARGEST)],
    ids=str,
)
def test_every_formula_holds_and_the_text_stays_short(params):
    for topic in TOPICS:
        text = lesson(topic, params)
        assert check_equations(text) or (topic == "sampler" and params.is_binary), topic
        assert text.isascii()
        assert text.count("\n") < 260, topic
        assert max(map(len, text.splitlines())) <= 120, topic


def test_a_wrong_formula_would_be_noticed():
    for wrong in ("    2 * 3 = 7", "    sum:  5 + 5 = 4 (mod 7)", "    1   1 + 1 = 2   8 >> 1 = 3"):
        with pytest.raises(AssertionError):
            check_equations(wrong)


@pytest.mark.parametrize("params", SMALL, ids=str)
def test_the_scheme_is_the_real_one(params):
    text, q = lesson("scheme", params), params.q
    v, (key_seed, coins) = lists_in(text), bytes_after("seed", text)
    (sent,), (got,) = bytes_after("sent", text), bytes_after("got", text)
    pk, sk = keypair_derand(params, key_seed)
    assert bytes_after("pk", text) + bytes_after("sk", text) == [pk, sk]
    assert bytes_after("ct", text) == [encrypt_derand(params, sent, pk, coins)[:16]]
    products = (schoolbook_product(v[e], v[r], q) for e, r in (("e1", "r1"), ("e2", "r2")))
    assert added(*products, v["e3"], q=q) == added(v["noise"], q=q)
    assert v["x"] == added(v["noise"], [q // 2 * bit for bit in unpack(sent, 1)], q=q)
    assert v["decoded"] == [int(4 * distance > q) for distance in v["distance"]] == unpack(got, 1)
    assert ("came out right" in " ".join(text.split())) == (sent == got)


def test_a_failed_decryption_is_reported():
    assert "came out wrong" in " ".join(lesson("scheme", SMALL[2]).split())


@pytest.mark.parametrize("params", [params for params in SMALL if not params.is_binary], ids=str)
def test_the_transform_ends_in_the_remainders_and_comes_back(params):
    v, q = lists_in(lesson("ntt", params)), params.q
    last = max(name for name in v if name.startswith("layer"))
    assert v[last] == remainders(v["input"], v["roots"], q)
    assert {pow(root, len(v["roots"]), q) for root in v["roots"]} == {q - 1}
    assert v["scaled"] == v["input"]
    scheme = lists_in(lesson("scheme", params))
    for name in ("r1", "r2", "e1", "e2", "m", "x"):
        assert scheme[f"{name}~"] == remainders(scheme[name], v["roots"], q)


@pytest.mark.parametrize("params", SMALL, ids=str)
def test_the_product_is_the_schoolbook_one(params):
    v = lists_in(lesson("multiply", params))
    assert v["a * s"] == schoolbook_product(v["a"], v["s"], params.q)
    if params.is_binary:
        copies = [values for name, values in v.items() if name.startswith("a * x")]
        assert added(*copies, q=params.q) == v["a * s"]


@pytest.mark.parametrize("params", [SMALL[0], SMALL[2], preset("rlwe256")], ids=str)
def test_the_walks_are_those_of_algorithm_2(params):
    text, matrix = lesson("sampler", params), probability_matrix(params.noise)
    stream = key_stream(bytes_after("seed", text)[0], 1)
    signs = next(stream)
    for j, (data, _, magnitude, sign, sample) in enumerate(rows_under("bytes +bits used", text)):
        walked = bytes.fromhex(data)
        assert walked == bytes(islice(stream, len(walked)))
        assert int(magnitude) == algorithm_2(matrix, iter(walked))
        assert (int(sign), int(sample)) == (signs >> j & 1, (-1) ** int(sign) * int(magnitude))
    sigma = float(params.noise.deviation)
    for k, probability, places in rows_under("k +probability", text):
        density = math.exp(-((int(k) / sigma) ** 2) / 2) / (sigma * math.sqrt(2 * math.pi))
        assert float(probability) == pytest.approx(density * (2 if int(k) else 1), abs=1e-6)
        assert int(places[2:-3], 2) / 2**24 == pytest.approx(float(probability), abs=1e-6)


def test_binomial_samples_count_the_bits_of_the_stream():
    text = lesson("sampler", SMALL[4])
    rows = rows_under("added", text)
    printed = "".join(plus + minus for plus, minus, _ in rows)
    assert printed == "".join(map(str, unpack(bytes_after("stream", text)[0], 1)))[: len(printed)]
    for plus, minus, formula in rows:
        assert formula.startswith(f"{plus.count('1')} - {minus.count('1')} = ")
    assert [row[1] for row in rows_under("sample +ways", text)] == ["20", "15", "6", "1"]


@pytest.mark.parametrize("params", SMALL + LARGE, ids=str)
def test_each_byte_holds_the_bits_that_it_is_said_to(params):
    text = lesson("packing", params)
    values = {name: int(value) for name, value, _ in rows_under("name +value", text)}
    for _, byte, _, owners in rows_under("byte +hex", text):
        pieces = re.findall(r"(c\d)\[(\d+):(\d+)\]", owners)
        bits = (values[c] >> i & 1 for c, hi, lo in pieces for i in range(int(hi), int(lo) - 1, -1))
        assert "".join(map(str, bits)) == f"{int(byte, 16):08b}"


@pytest.mark.parametrize("q", [3, 4, 255, 256, 1000, 3329, 7681, 32768, 40961, 65535])
def test_sams2_takes_any_modulus(q):
    result, plan = run_cli("explain", "sams2", "--q", q), sams2_plan(q)
    assert (result.status, result.out, result.err) == (0, modulus_lesson(q), "")
    assert check_equations(result.out) >= 4
    assert f"= {plan.max_remainder}\n" in result.out
    assert f" {plan.cycles} cycles on an ATmega" in result.out


def test_the_default_is_a_toy_set():
    assert run_cli("explain", "ntt").out == lesson("ntt", toy_set("ntt"))
    assert run_cli("explain", "packing", "rlwe256").out == lesson("packing", preset("rlwe256"))


@pytest.mark.slow
def test_no_toolchain_is_needed():
    done = run_python("-m", "codegen", "explain", "multiply", env={"PATH": ""}, text=True)
    assert (done.returncode, done.stdout) == (0, lesson("multiply", toy_set("multiply")))


def test_bad_input():
    assert "use one of scheme, ntt" in refusal("explain", "fft")
    assert "TOPIC" in refusal("explain")
    assert "3 to 65535" in refusal("explain", "sams2", "--q", 2)
    assert "3 to 65535" in refusal("explain", "sams2", "--q", 65536)
    assert "lacks --n" in refusal("explain", "ntt", "--q", 17)
    assert "conflicts" in refusal("explain", "sams2", "rlwe256", "--q", 17)


@pytest.mark.parametrize("params", [SMALL[1], SMALL[4], SMALL[6]], ids=str)
def test_each_seed_gives_another_exercise_that_is_right(params):
    for topic in TOPICS:
        first, second = (explain(topic, params, Exercise(seed)) for seed in (b"1", b"Ada"))
        assert len({first, second, lesson(topic, params)}) == 3, topic
        assert first == explain(topic, params, Exercise(b"1"))
        check_equations(first + second)


def test_a_message_of_ones_own():
    text = run_cli(
        "explain", "scheme", "--n", 32, "--q", 257, "--binomial", 1, "--message", "é!"
    ).out
    assert bytes_after("sent", text) == bytes_after("got", text) == ["é!".encode() + bytes(1)]
    assert "has 2 bytes, and this set takes 1" in refusal("explain", "scheme", "--message", "hi")
    assert "changes nothing" in run_cli("explain", "ntt", "--message", "h").err


def test_a_seed_reaches_every_form_of_the_command():
    for form in (["scheme"], ["sams2", "--q", 1000]):
        assert run_cli("explain", *form, "--seed", 7).out != run_cli("explain", *form).out
