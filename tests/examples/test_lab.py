"""The lab's notebook runs as it is stored, and each check tells its exercise from its answer."""

import re

import nbformat
import pytest
from nbclient import NotebookClient

from tests.command_line import ROOT

PATH = ROOT / "examples" / "lab.ipynb"
EXERCISES = 8


def tagged(notebook, tag):
    return [cell for cell in notebook.cells if tag in cell.metadata.get("tags", ())]


def printed(cells, stream="stdout"):
    outputs = (output for cell in cells for output in cell.get("outputs", ()))
    return "".join(output.text for output in outputs if output.get("name") == stream)


def test_it_is_stored_clean():
    notebook = nbformat.read(PATH, as_version=4)
    nbformat.validate(notebook)
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook.cells)
    assert notebook.metadata.language_info == {"name": "python"}
    counts = {len(tagged(notebook, tag)) for tag in ("exercise", "check", "solution")}
    assert counts == {EXERCISES}
    links = re.findall(r"\]\((\.\./.*?)\)", PATH.read_text(encoding="utf-8"))
    assert links and all((PATH.parent / link).is_file() for link in links)


@pytest.mark.slow
def test_it_runs_and_its_answers_are_right(tmp_path, monkeypatch):
    """The answers come last, so that no part of the lab can rest on one."""
    notebook = nbformat.read(PATH, as_version=4)
    stored, answered = list(notebook.cells), []
    for solution, check in zip(
        tagged(notebook, "solution"), tagged(notebook, "check"), strict=True
    ):
        answer = re.search(r"(?s)```python\n(.*?)```", solution.source)[1]
        answered += map(nbformat.v4.new_code_cell, (answer, check.source))
    notebook.cells += answered
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    for name in ("IPYTHONDIR", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(name, str(tmp_path))
    NotebookClient(notebook).execute(cwd=tmp_path)

    for cells, verdict in ((stored, "not yet"), (answered, "right")):
        verdicts = re.findall(r"Exercise (\d+): ([\w ]+)", printed(cells))
        assert verdicts == [(str(number + 1), verdict) for number in range(EXERCISES)]
    assert printed(stored, "stderr") == ""
    assert not re.search(r"(agrees|standard's|secret): False", printed(stored))
    honest, forged = re.findall(r"(?:decapsulation|of a forgery) +([\d,]+) cycles", printed(stored))
    assert honest == forged
    shown = [
        kind for cell in stored for out in cell.get("outputs", ()) for kind in out.get("data", ())
    ]
    assert [shown.count(kind) for kind in ("image/png", "image/svg+xml", "text/latex")] == [2, 1, 2]
