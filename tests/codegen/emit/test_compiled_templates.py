import jinja2
import pytest

from codegen.emit.compiled_templates import CompiledTemplates


@pytest.fixture
def render(tmp_path):
    """Renders as a new process would, whose filter `f` and its settings file give `value`."""

    def rendered(template, value, settings=None, folder=tmp_path / "cache"):
        (tmp_path / "settings.py").write_text(settings or value)
        environment = jinja2.Environment(
            loader=jinja2.DictLoader({"page": template}),
            bytecode_cache=CompiledTemplates(folder, [tmp_path / "settings.py"]),
        )
        environment.filters["f"] = lambda _: value
        return environment.get_template("page").render()

    return rendered


def test_an_entry_is_used_until_the_template_or_the_settings_change(render):
    assert render("{{ 1 | f }}", "a") == "a"
    assert render("{{ 1 | f }}", "b", settings="a") == "a"
    assert render("{{ 1 | f }}", "b") == "b"
    assert render("{{ 1 | f }}!", "b") == "b!"


def test_an_entry_that_was_cut_short_is_compiled_again(render, tmp_path):
    render("{{ 1 | f }}", "a")
    (entry,) = (tmp_path / "cache").iterdir()
    whole = entry.read_bytes()
    for length in (0, 15, 16, 30, len(whole) - 1):
        entry.write_bytes(whole[:length])
        assert render("{{ 1 | f }}", "a") == "a"


def test_it_works_where_nothing_can_be_kept(render, tmp_path):
    (tmp_path / "a file").touch()
    assert render("{{ 1 | f }}", "a", folder=tmp_path / "a file" / "cache") == "a"
