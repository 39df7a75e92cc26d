"""Spells a design out through the Jinja templates."""

from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from codegen.emit import prototypes
from codegen.emit.scheme import Design, Scheme
from codegen.kernels.parts import Source

if TYPE_CHECKING:
    import jinja2

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the templates inside this package, and a checkout has them beside it.
TEMPLATES = (
    _PACKAGE / "templates" if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent / "templates"
)
_GUARDS = Source("_guards.h", "common/guards.h.j2")


def render_sources(
    design: Design, prefix: str, option: str = "", extras: Sequence[Source] = ()
) -> dict[str, str]:
    """Returns each file's text by name. `option` is the command line's flag for the `extras`."""
    context = context_of(design, prefix, option) | {"extras": [extra.suffix for extra in extras]}
    return {
        p + source.suffix: text.removesuffix("\n") + "\n"  # C wants a last line break
        for source in (*design.sources, _GUARDS, *extras)
        for p in [prefix + source.infix]
        for text in [render(source.template, **context | {"p": p, "plan": source.plan})]
    }


def context_of(design: Design, prefix: str, option: str = "") -> dict[str, object]:
    """Returns what every template of a folder sees."""
    command = generate_command(design.scheme, design.profile, prefix, option)
    return {
        "p": prefix,
        "folder_prefix": prefix,
        "P": prefix.upper(),
        "scheme": design.scheme,
        "params": design.scheme.params,
        "design": design,
        "command": f"{command} --out DIR",
    }


def generate_command(scheme: Scheme, profile: str, prefix: str, option: str) -> str:
    """Returns the command line that writes such a folder, without its --out."""
    named = "" if prefix == scheme.default_prefix else f"--prefix {prefix}"
    words = ["rlwe-avr generate", scheme.arguments, f"--profile {profile}", named, option]
    return " ".join(filter(None, words))


def render(template: str, **context: object) -> str:
    return _environment().get_template(template).render(context)


def _rows(values: Iterable[int], per_row: int, pattern: str = "0x%02x") -> list[str]:
    """Formats a table's values as comma-separated lines."""
    cells: Sequence[str] = [pattern % value for value in values]
    return [", ".join(cells[i : i + per_row]) for i in range(0, len(cells), per_row)]


@cache
def _environment() -> "jinja2.Environment":
    import jinja2

    from codegen.emit.compiled_templates import in_user_cache

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        bytecode_cache=in_user_cache([Path(__file__), Path(prototypes.__file__)]),
        undefined=jinja2.StrictUndefined,
        autoescape=jinja2.select_autoescape(["html.j2"]),
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["rows"] = _rows
    for spelling in prototypes.FILTERS:
        environment.filters[spelling.__name__] = spelling
    return environment
