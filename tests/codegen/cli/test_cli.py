import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from codegen import __version__
from codegen.description.risks import risks_of
from rlwe_ref import PRESETS, Binomial, Params
from tests.command_line import ROOT, refusal, run_cli, run_python

COMMANDS = ["params", "generate", "keygen", "encrypt", "decrypt"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "no parameter set was given"),
        ("rlwe128", "no preset 'rlwe128'; use one of mlkem512, .*rlwe256"),
        ("rlwe256 --q 7681", "conflicts with --q"),
        ("rlwe256 --n 0", "conflicts with --n"),
        ("rlwe256 rlwe512", "rlwe512"),
        ("rlwe256 --aes 192", "128 or 256"),
        ("rlwe256 --aes x", "--aes.*'x' is not a whole number"),
        ("--n 256 --q 0x1e01 --s 3", "--q.*'0x1e01' is not a whole number"),
        ("rlwe256 --aes 0", "128 or 256"),
        ("rlwe256 --profile quick", "use fast, hs, me, portable"),
        ("binlwe1 --profile hs", "not for binary noise"),
        ("rlwe256 --prefix 9lives", "not a C identifier"),
        ("rlwe256 --frobnicate", "--frobnicate"),
        ("--n 256 --binary", "lacks --q"),
        ("--n 256 --q 7681 --aes 256", "lacks its noise"),
        ("--n 256 --q 7681 --s 11.31 --sigma 4.5", "--s and --sigma conflict"),
        ("--n 256 --q 7681 --binomial 2 --binary", "--binomial and --binary conflict"),
        ("--n 256 --q 7680 --binomial 2", "not prime.*7297 or 7681"),
        ("--n 1024 --q 3329 --binomial 2", "no transform.*7681"),
        ("--n 300 --q 7681 --binomial 2", "256 or 512"),
        ("--n 256 --q 7681 --binomial 0", "1 to 16"),
        ("--n 256 --q 7681 --sigma 28.35", r"11\.31 is s"),
        ("--n 300 --q 7681 --sigma 11.31", "256 or 512"),
        *((f"--n 256 --q 7681 --sigma {x}", "0.5 to 20") for x in ("nan", "0", "-1", "1e99999")),
        *((f"--n {x} --q 7681 --binary", r"\bn\b") for x in ("nan", "0", "-8", "9" * 99)),
        *((f"--n 8 --q {x} --s 3", r"\bq\b") for x in ("7681.5", "0", "-17", "9" * 9999)),
    ],
    ids=lambda text: text[:50],
)
def test_bad_input(arguments, message, tmp_path):
    error = refusal("generate", *arguments.split(), "--out", tmp_path / "out")
    assert re.search(message, error)
    assert len(error) < 300
    assert not (tmp_path / "out").exists()


def test_usage_errors():
    assert "--out" in refusal("generate", "rlwe256")
    assert "generat" in refusal("generat")


def test_control_characters_do_not_reach_the_terminal():
    error = refusal("decrypt", "cbd512", "--secret", "\x1b[2J\udcff", "--in", "-", "--out", "-")
    assert r"\x1b[2J\udcff" in error


def test_help_and_version():
    assert run_cli("--version") == (0, f"rlwe-avr {__version__}\n".encode(), "")
    for command in COMMANDS:
        assert command in run_cli().out
        assert "--sigma" in run_cli(command, "-h").out


@pytest.mark.parametrize(
    ("arguments", "fails", "is_weak", "figures"),
    [
        ("rlwe256", True, True, ["at most 0.9 %", "about 65 bits"]),
        ("rlwe512", True, False, ["at most 2.6 %", "about 145 bits"]),
        ("binlwe2", True, True, ["at most 2^-24.5", "about 55 bits"]),
        ("cbd512", False, False, ["at most 2^-347", "about 112 bits"]),
        ("--n 8 --q 97 --binomial 1", False, True, ["never", "at most 7 bits"]),
    ],
)
def test_generate_warns_and_the_banner_has_both_figures(
    arguments, fails, is_weak, figures, tmp_path
):
    chosen = [*arguments.split(), "--profile", "portable", "--prefix", "p"]
    result = run_cli("generate", *chosen, "--out", tmp_path)
    assert result.status == 0
    assert ("decrypt wrongly" in result.err, "of security" in result.err) == (fails, is_weak)
    assert result.err.count("prefer ML-KEM") == result.err.count("\n") == fails + is_weak
    banner = (tmp_path / "p.h").read_text().partition("*/")[0]
    assert all(figure in banner for figure in figures)
    assert banner.count("WARNING") == fails + is_weak


def test_the_threshold_is_per_message():
    """Per bit, both of these are below 2^−64."""
    assert risks_of(Params(64, 449, Binomial(2))).failure_warning
    assert not risks_of(Params(64, 577, Binomial(2))).failure_warning


def test_only_the_binomial_presets_draw_no_warning():
    sound = tuple(name for name, params in PRESETS.items() if not risks_of(params).warnings)
    assert sound == ("cbd512", "cbd1024")


@pytest.mark.parametrize(
    ("noise", "hinted"), [("--sigma 8", True), ("--sigma 7.99", False), ("--s 30", False)]
)
def test_a_wide_sigma_gets_a_hint(noise, hinted, tmp_path):
    files = ["--public", tmp_path / "pk", "--secret", tmp_path / "sk"]
    result = run_cli("keygen", "--n", 8, "--q", 17, *noise.split(), *files)
    assert (result.status, result.err.count("11.31 is s")) == (0, hinted)


def test_bad_input_is_refused_without_the_slow_imports():
    result = run_python("-X", "importtime", "-m", "codegen", "params", "--n", "300", text=True)
    assert result.returncode == 2
    imported = {line.split("|")[-1].strip().split(".")[0] for line in result.stderr.splitlines()}
    assert "typer" in imported
    slow = {"elftools", "hypothesis", "jinja2", "matplotlib", "rich", "sympy", "unicorn"}
    assert not imported & slow


@pytest.mark.slow
def test_output_that_cannot_be_written_gives_no_traceback():
    buffered = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    with Path("/dev/full").open("wb") as full:
        result = run_python("-m", "codegen", "params", stdout=full, env=buffered)
    assert (result.returncode, result.stderr.count(b"\n")) == (2, 1)

    reader, writer = os.pipe()
    os.close(reader)
    result = run_python("-m", "codegen", "params", stdout=writer, env=buffered)
    os.close(writer)
    assert (result.returncode, result.stderr) == (2, b"")


def test_a_name_that_the_locale_cannot_spell(tmp_path):
    generate = ["generate", "binlwe1", "--profile", "portable", "--out", tmp_path / "é"]
    result = run_python("-m", "codegen", *generate, env={**os.environ, "PYTHONIOENCODING": "ascii"})
    assert (result.returncode, result.stdout[-5:]) == (0, b"\\xe9\n")


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP], ids=lambda number: number.name)
def test_a_stopped_run_leaves_no_temporary_files(number, tmp_path):
    with subprocess.Popen(
        [sys.executable, "-m", "codegen", "bench", "rlwe512"],
        cwd=ROOT,
        env={**os.environ, "TMPDIR": str(tmp_path)},
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as bench:
        while bench.poll() is None and not list(tmp_path.glob("rlwe-avr-*/rlwe-avr-*")):
            time.sleep(0.02)
        bench.send_signal(number)
        assert b"Traceback" not in bench.communicate()[1]
    assert bench.returncode == 128 + number
    assert not list(tmp_path.glob("rlwe-avr-*"))


@pytest.mark.parametrize(
    ("out", "message"),
    [
        ("", "names no folder"),
        ("-", "names no folder"),
        ("file", "is a file"),
        ("file/below", "cannot write"),
        ("/proc/new/folder", "cannot write"),
    ],
)
def test_a_bad_folder_is_refused_before_the_work(out, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delattr("codegen.cli.commands.generate.generate")
    Path("file").touch()
    assert message in refusal("generate", "rlwe256", "--out", out)
    assert list(Path().iterdir()) == [Path("file")]


def test_generate_says_that_another_set_was_removed(tmp_path):
    options = ["--profile", "portable", "--out", tmp_path]
    assert "removed" not in run_cli("generate", "binlwe1", *options).out
    assert "removed" not in run_cli("generate", "binlwe1", *options).out
    count = len(list(tmp_path.glob("binlwe1*")))
    assert f"removed {count} of an earlier run" in run_cli("generate", "binlwe2", *options).out


@pytest.mark.parametrize(("q", "is_plain_c"), [(128, False), (509, True)])
def test_generate_says_when_a_profile_has_no_assembly(q, is_plain_c, tmp_path):
    result = run_cli("generate", "--n", 8, "--q", q, "--binary", "--out", tmp_path)
    assert ("no assembly" in result.err) == is_plain_c
    assert list(tmp_path.glob("*.S")), "the usual build line needs one"


def test_the_list_of_commands_cuts_no_summary_short(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    summaries = run_cli("--help").out.partition("Commands:\n")[2].splitlines()
    assert summaries
    assert [line for line in summaries if line.endswith("...")] == []
