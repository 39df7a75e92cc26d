"""A program written against a release keeps working. Never edit a file in surfaces/."""

import importlib
import json
from functools import cache
from pathlib import Path

import pytest

from tests.command_line import ROOT
from tests.compatibility import surface

RELEASES = {
    path.stem: json.loads(path.read_text("utf-8"))
    for path in sorted(Path(__file__).with_name("surfaces").iterdir())
}
every_release = pytest.mark.parametrize("release", RELEASES)
current = cache(surface.surface)


def accepts_the_same_calls(old, new):
    positional = [p for p in old if p[1] != "KEYWORD_ONLY"]
    by_name = {p[0]: p for p in new}
    return (
        [p[:2] for p in new[: len(positional)]] == [p[:2] for p in positional]
        and all(p[0] in by_name and p[2:] in ([], by_name[p[0]][2:]) for p in old)
        and all(p[2:] for p in new if p[0] not in {q[0] for q in old})
    )


@pytest.mark.parametrize(
    ("new", "is_accepted"),
    [
        (lambda a, b=1, c=2, *, d=3, e=4: None, True),
        (lambda a, *, b=1, d=3: None, False),
        (lambda x, b=1, *, d=3: None, False),
        (lambda a, b=2, *, d=3: None, False),
        (lambda a, b=1, *, d=3, e: None, False),
        (lambda a, b=1: None, False),
    ],
)
def test_what_counts_as_a_break(new, is_accepted):
    old = surface.parameters_of(lambda a, b=1, *, d=3: None)
    assert accepts_the_same_calls(old, surface.parameters_of(new)) == is_accepted


@pytest.mark.slow
@every_release
def test_python_names_keep_their_signatures(release):
    old, new = RELEASES[release]["python"], current()["python"]
    assert old.keys() - new.keys() == set()
    calls = {name: listed for name, listed in old.items() if listed is not None}
    assert [n for n, listed in calls.items() if not accepts_the_same_calls(listed, new[n])] == []


@pytest.mark.slow
@every_release
def test_commands_keep_their_flags_and_require_no_more(release):
    old, new = RELEASES[release]["commands"], current()["commands"]
    assert old.keys() - new.keys() == set()
    commands = {flag.split()[0] for flag in old}
    required = [flag for flag, needed in new.items() if needed and flag.split()[0] in commands]
    assert [flag for flag in required if not old.get(flag)] == []


@pytest.mark.slow
@every_release
@pytest.mark.parametrize("part", ["c", "json"])
def test_c_declarations_and_json_fields_stay(release, part):
    assert set(RELEASES[release][part]) - set(current()[part]) == set()


@pytest.mark.slow
@pytest.mark.parametrize("part", ["python", "commands", "c"])
def test_every_public_name_is_pinned(part):
    """A name is kept for good, so adding one takes a new file in surfaces/."""
    pinned = {name for release in RELEASES.values() for name in release[part]}
    assert set(current()[part]) - pinned == set()


@pytest.mark.parametrize("package", surface.PACKAGES)
def test_public_names_are_documented(package):
    page = (ROOT / "docs" / "python-api.md").read_text(encoding="utf-8")
    names = importlib.import_module(package).__all__
    assert [name for name in names if f"`{name}" not in page and f".{name}" not in page] == []
