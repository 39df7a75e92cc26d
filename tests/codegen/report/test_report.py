"""The report: its file, its text, and the numbers behind its pictures."""

import base64
import re
import sys
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.figure import Figure

from codegen import generate
from codegen.bench.contract import Benchmark
from codegen.checking import load
from codegen.explain.topics import toy_set
from codegen.report import network, sampler
from codegen.report.page import OPENING, Page
from codegen.schemes.lpr.failures import study_of
from codegen.schemes.lpr.report import sampled_distribution
from codegen.schemes.mlkem.lessons import failures as kem_failures
from codegen.schemes.ringlwe.design import fast_plan
from codegen.schemes.ringlwe.report import network_of
from codegen.schemes.ringlwe.report.tree import tree_rows
from rlwe_ref import PRESETS, Binary, Binomial, Gaussian, Params, Ring, estimate, preset
from rlwe_ref.distribution import noise_distribution
from rlwe_ref.failure import kem_noise
from rlwe_ref.knuth_yao import probability_matrix
from rlwe_ref.mlkem import LEVELS
from rlwe_ref.ntt import transform_of
from tests.command_line import refusal, run_cli, run_python
from tests.engines import part, report
from tools import readme_picture

TOY = ("--n", 8, "--q", 97, "--sigma", 1)
LABEL = '</p><script>alert("x")</script> & {{ 7 * 7 }} é'


class Document(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.pieces, self.open = [], [], []
        self.feed(html)
        assert self.open == []
        self.text = " ".join("".join(self.pieces).split())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        if tag not in ("meta", "img"):
            self.open.append(tag)

    def handle_endtag(self, tag):
        assert self.open.pop() == tag

    def handle_data(self, data):
        self.pieces.append(data)

    @property
    def pictures(self):
        return [attributes for tag, attributes in self.tags if tag == "img"]


def check_self_contained(html):
    document = Document(html)
    assert html.startswith(OPENING)
    assert not re.search(r"url\(|@import", html)
    for tag, attributes in document.tags:
        assert tag not in ("script", "link", "iframe")
        assert attributes.get("href", "#").startswith("#")
    for picture in document.pictures:
        assert picture["alt"]
        svg = base64.b64decode(picture["src"].removeprefix("data:image/svg+xml;base64,"))
        assert ElementTree.fromstring(svg).tag.endswith("svg")
        assert not re.search(rb'href="(?!#|data:)', svg)
    assert not re.search(r"\b(nan|inf|None)\b", document.text)
    return document


@pytest.fixture
def stub_page(monkeypatch):
    """For tests of the file alone."""
    page = Page(OPENING + "new", [])
    monkeypatch.setattr("codegen.report.page.report", lambda *build: page)
    return page.html


@pytest.mark.slow
def test_without_the_toolchain_and_with_a_hostile_label(tmp_path):
    out = tmp_path / "page.html"
    arguments = ("-m", "codegen", "report", *TOY, "--label", LABEL, "--out", out)
    environment = {"PATH": "", "MPLCONFIGDIR": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    done = run_python(*arguments, env=environment, text=True)
    assert (done.returncode, done.stdout) == (0, "")
    assert "warning: the report has no cycle counts" in done.stderr
    document = check_self_contained(out.read_text(encoding="utf-8"))
    assert len(document.pictures) == 11
    assert LABEL in document.text
    assert re.search("need the AVR toolchain and simavr.*avr-gcc", document.text)


@pytest.mark.slow
def test_the_cycles_are_the_simulators(tmp_path):
    params = Params(8, 256, Binary())
    page = report(params)
    text = check_self_contained(page.html).text
    assert page.warnings == []
    generate(params, tmp_path)
    library = load(tmp_path)
    calls = part(params, Benchmark).calls()
    for call in ("keypair", "encrypt", "decrypt"):
        cycles = calls[call].run(library, 0).cycles  # the same for any seed
        assert f"{call}: {cycles:,} cycles" in text
        table = re.search(rf"(?s)<b>{call}</b>.*?</table>", page.html)[0]
        parts = [int(cell.replace(",", "")) for cell in re.findall(r'"number">([\d,]+)', table)]
        assert sum(parts) == cycles - 4  # the call instruction is the caller's


@pytest.mark.slow
@pytest.mark.parametrize(
    ("params", "expected"),
    [
        (preset("rlwe256"), "Liu et al., HS-256671,628"),
        (preset("binlwe2"), "Buchmann et al., set II1,507,000"),
        (LEVELS["mlkem512"], "Kyber-on-AVR, 5125,254,000"),
        (preset("cbd512"), "only give a scale"),
        (Params(8, 17, Gaussian(sigma="20")), "crossed a threshold, in"),
        (Params(8, 29, Gaussian(sigma="0.5")), "2 factors of degree 4"),
        (Params(8, 65521, Binomial(1)), "No noise can reach a threshold"),
        (Params(2048, 61441, Binomial(16)), "Not measured"),
        (Params(128, 509, Binary()), "reduced once"),
    ],
    ids=str,
)
def test_every_kind_of_set(params, expected):
    assert expected in check_self_contained(report(params).html).text


@pytest.mark.slow
def test_a_page_comes_out_the_same_twice():
    page = report(toy_set("ntt"))
    assert page.html == report(toy_set("ntt")).html
    assert {"attack-search", "failures-message", "timing-cycles"} <= page.pictures.keys()
    text = check_self_contained(page.html).text
    assert "falls to 5 decryptions" in text and "ML-KEM-768 gives none" in text
    assert "In fast they all take the same time" in text


def test_only_a_report_is_replaced(tmp_path, stub_page):
    ours, theirs = tmp_path / "ours.html", tmp_path / "theirs.html"
    ours.write_text(OPENING + "old")
    theirs.write_text("<!DOCTYPE html>\n<p>a thesis</p>")
    assert run_cli("report", *TOY, "--out", ours).status == 0
    assert ours.read_text() == stub_page
    assert "--force" in refusal("report", *TOY, "--out", theirs)
    assert "thesis" in theirs.read_text()
    assert run_cli("report", *TOY, "--out", theirs, "--force").status == 0
    assert theirs.read_text() == stub_page
    assert sorted(tmp_path.iterdir()) == [ours, theirs]


def test_the_opening_never_changes():
    """Or earlier reports would no longer be recognised."""
    marker = "<!-- Written by rlwe-avr report, which may replace this file. -->"
    assert OPENING.splitlines() == ["<!DOCTYPE html>", marker]


def test_a_file_that_appears_meanwhile_is_kept(tmp_path, monkeypatch):
    out = tmp_path / "page.html"

    def slow_report(*build):
        out.write_text("somebody else's")
        return Page(OPENING, [])

    monkeypatch.setattr("codegen.report.page.report", slow_report)
    assert "not a report" in refusal("report", *TOY, "--out", out)
    assert out.read_text() == "somebody else's"


def test_other_places_to_write(tmp_path, stub_page):
    assert run_cli("report", *TOY, "--out", "-").out == stub_page
    assert "is a folder" in refusal("report", *TOY, "--out", tmp_path)
    assert "cannot write" in refusal("report", *TOY, "--out", tmp_path / "no" / "page.html")
    assert "--out" in refusal("report", *TOY)
    assert "no parameter set" in refusal("report", "--out", tmp_path / "page.html")


def test_a_bad_place_is_refused_before_the_work(tmp_path, monkeypatch):
    monkeypatch.setattr("codegen.report.page.report", None)
    assert "cannot write" in refusal("report", *TOY, "--out", tmp_path / "no" / "page.html")


def test_without_matplotlib(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert "pip install matplotlib" in refusal("report", *TOY, "--out", tmp_path / "page.html")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("sigma", ["0.5", "4.5", "20"])
def test_each_level_of_the_tree_hangs_below_its_parents(sigma):
    rows, parents = tree_rows(probability_matrix(Gaussian(sigma=sigma))), [0]
    assert any(level.leaves for level, _ in rows)
    for level, places in rows:
        assert len(places) == 2 * len(parents)
        assert np.mean(places) == pytest.approx(np.mean(parents))
        parents = places[len(level.leaves) :]


@pytest.mark.parametrize("name", ["rlwe256", "cbd512", "binlwe1"])
def test_the_samples_follow_the_ideal(name):
    params = preset(name)
    sampled, ideal = sampled_distribution(params), noise_distribution(params.noise)
    if name == "rlwe256":
        ideal = sampler.gaussian(float(params.noise.deviation), params.noise.bound)
    expected = ideal.masses[sampled.values - ideal.first]
    assert np.abs(sampled.masses - expected).max() < 0.005


@pytest.mark.parametrize(
    "params",
    [Params(32, 193, Binomial(8)), Params(256, 128, Binary())],
    ids=["binomial", "binary"],
)
@pytest.mark.slow
def test_the_decryption_noise_matches_its_trials_and_the_estimate(params):
    trials, q = study_of(params), params.q
    noise = trials.predicted
    strayed = (trials.seen - trials.sent * (q // 2) + q // 2) % q - q // 2
    assert noise.masses.sum() == pytest.approx(1)
    assert strayed.var() == pytest.approx(noise.variance, rel=0.1)
    rate = estimate(params).failure_per_bit
    assert noise.masses[4 * np.abs(noise.values) > q].sum() == pytest.approx(rate, rel=0.4)
    assert trials.wrong_bits / trials.sent.size == pytest.approx(rate, rel=0.7)


@pytest.mark.parametrize("name", ["rlwe256", "cbd1024"])
def test_the_layers_are_the_plans(name):
    params = PRESETS[name]
    plan, count = fast_plan(params).transforms, params.n.bit_length() - 1
    for routine, inverse in ((plan.ntt, False), (plan.intt, True)):
        layers = network.layers_of(transform_of(params), routine, inverse=inverse)
        assert [layer.number for layer in layers] == sorted(range(count), reverse=inverse)
        assert tuple(layer.proven for layer in layers) == routine.layer_ranges
        assert 0 < max(layer.reductions for layer in layers) <= 2 * params.n


@pytest.mark.parametrize(
    ("ring", "twiddles", "factors"),
    [
        (Ring(4, 17), [4, 4, 2, 8], ["x − 2", "x − 15", "x − 8", "x − 9"]),
        (Ring(4, 5), [2, 2], ["x² − 2", "x² − 2", "x² − 3", "x² − 3"]),
    ],
    ids=str,
)
def test_a_small_butterfly_figure_has_indices_and_twiddles(ring, twiddles, factors):
    figure = Figure()
    network.exact_section(transform_of(ring)).forward.draw(figure)
    labels = sorted((text.xy, text.get_text()) for text in figure.axes[0].texts[1:])
    assert [text for _, text in labels if text.isdigit()] == [*"0123"] * 2
    assert [int(text[1:]) for _, text in labels if text.startswith("×")] == twiddles
    assert [text[4:] for _, text in labels if text.startswith("mod")] == factors


def test_trials_pass_over_keys_without_any_noise():
    assert len(study_of(Params(8, 17, Gaussian(sigma="0.5"))).sent) == 512


def test_the_readmes_picture_shows_todays_ranges():
    wanted = network_of(readme_picture.PARAMS).forward.description
    remedy = "run: python -m tools.readme_picture"
    assert wanted in readme_picture.PATH.read_text(encoding="utf-8"), remedy


@pytest.mark.slow
def test_the_noise_of_ml_kem_matches_its_trials():
    """Without compression, the variance would be less than half of this."""
    params = LEVELS["mlkem512"]
    trials, q = kem_failures.study_of(params), params.q
    strayed = (trials.seen - trials.sent * 1665 + q // 2) % q - q // 2
    assert strayed.var() == pytest.approx(kem_noise(params).variance, rel=0.03)
    assert trials.wrong_bits == 0


@pytest.mark.slow
def test_figures_as_files_for_a_profile_and_a_device(tmp_path):
    chosen = "--n", 8, "--q", 128, "--binary", "--profile", "me", "--mcu", "ATxmega128A1"
    folder, out = tmp_path / "figures", tmp_path / "page.html"
    assert (
        run_cli("report", *chosen, "--figures", folder, "--format", "pdf", "--out", out).status == 0
    )
    text = check_self_contained(out.read_text("utf-8")).text
    assert "the me profile on a modelled atxmega128a1" in text
    assert "--binary --profile me --mcu atxmega128a1 --out" in text
    assert sorted(path.name for path in folder.iterdir()) == [
        *("attack-search.pdf", "decryption-histogram.pdf", "decryption-tails.pdf"),
        *("failures-message.pdf", "failures-noise.pdf", "noise-bits.pdf"),
        *("noise-histogram.pdf", "product-matrix.pdf", "speed-functions.pdf"),
    ]
    assert all(path.read_bytes().startswith(b"%PDF-") for path in folder.iterdir())


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["svg", "pdf"])
def test_a_figure_that_was_touched_up_is_kept(kind, tmp_path, monkeypatch):
    picture = sampler.histogram(*[noise_distribution(Binomial(2))] * 2)
    page = Page(OPENING, [], {"a": picture, "b": picture})
    monkeypatch.setattr("codegen.report.page.report", lambda *build: page)
    command = "report", *TOY, "--figures", tmp_path, "--format", kind
    first, second = tmp_path / f"a.{kind}", tmp_path / f"b.{kind}"
    assert run_cli(*command).status == run_cli(*command).status == 0
    first.unlink()
    second.write_text("mine")
    assert "--force" in refusal(*command)
    assert (first.exists(), second.read_text()) == (False, "mine")
    assert run_cli(*command, "--force").status == 0
    assert second.read_bytes() == picture.saved(kind)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--out x.svg", "--figures"),
        ("--out x.PDF", "--figures"),
        ("--out x.html --format svg", "--figures"),
        ("--figures x --format png", "svg or pdf"),
        ("--figures no/x", "cannot write"),
        ("--out x.html --profile quick", "does not exist"),
        ("--out x.html --mcu z80", "atmega1284p"),
    ],
)
def test_bad_options_write_nothing(arguments, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert cause in refusal("report", *TOY, *arguments.split())
    assert list(tmp_path.iterdir()) == []
