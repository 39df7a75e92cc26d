"""The tutorial does what it shows, and the paper map leads only to things that exist."""

import doctest
import pkgutil
import re
import shlex

import pytest

from tests.command_line import ROOT, run_cli

DOCS = ROOT / "docs"


def page(name):
    return (DOCS / f"{name}.md").read_text(encoding="utf-8")


def blocks(language, name="tutorial"):
    return "\n".join(re.findall(f"(?s)```{language}\n(.*?)```", page(name)))


def check_session(session):
    """A command, and below it what it prints."""
    command, shown = session.split("\n", 1)
    result = run_cli(*shlex.split(command))
    assert result.status == 0, result
    matches, loosely = doctest.OutputChecker().check_output, doctest.NORMALIZE_WHITESPACE
    assert matches(shown.strip(), result.out.strip(), doctest.ELLIPSIS | loosely), result.out


def map_column(index):
    rows = [line.split("|") for line in page("paper-map").splitlines() if re.match(r"\| \d", line)]
    names = [name for row in rows for name in re.findall("`(.*?)`", row[index])]
    assert len(names) > 20
    return names


def test_the_tutorial_has_no_example_that_is_not_run():
    assert set(re.findall(r"```(\w+)", page("tutorial"))) == {"pycon", "console"}


def test_the_tutorials_python():
    examples = doctest.DocTestParser().get_doctest(blocks("pycon"), {}, "tutorial", None, 0)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert (failed, attempted) == (0, page("tutorial").count(">>> "))


def test_the_tutorials_commands(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    _, *sessions = blocks("console").split("$ rlwe-avr ")
    assert len(sessions) == 3
    for session in sessions:
        check_session(session)
    named = re.findall("`(toy/.*?)`", page("tutorial"))
    assert named
    assert [name for name in named if not (tmp_path / name).is_file()] == []


@pytest.mark.slow
def test_the_loop_for_tuning(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    _, generate, bench, prove = blocks("console", "tuning").split("$ rlwe-avr ")
    check_session(generate)
    source = tmp_path / "work/tuned_ntt.S"
    source.write_text(source.read_text().replace("\ntuned_ntt:\n", "\ntuned_ntt:\nnop\n"))
    check_session(bench)
    check_session(prove)


def test_the_maps_model_functions_exist():
    for name in map_column(2):
        assert pkgutil.resolve_name(f"rlwe_ref.{name}")


def test_the_maps_templates_exist():
    assert [name for name in map_column(3) if not (ROOT / "templates" / name).is_file()] == []


def test_the_maps_tests_exist():
    for path, name in (entry.split("::") for entry in map_column(4)):
        assert f"def {name}(" in (ROOT / "tests" / path).read_text(encoding="utf-8"), name
