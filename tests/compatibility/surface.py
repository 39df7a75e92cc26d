"""Everything that a program written against a release can depend on, as one document.

python -m tests.compatibility.surface prints it. Each release keeps its own in surfaces/.
"""

import dataclasses
import importlib
import inspect
import json
import re
import tempfile
from pathlib import Path

import typer.main

from codegen.cli import build_app
from codegen.emit.manifest import read_manifest
from tests.command_line import run_cli

PACKAGES = (
    "rlwe_ref",
    "rlwe_ref.mlkem",
    "rlwe_ref.mldsa",
    "rlwe_ref.hpke",
    "rlwe_ref.link",
    "codegen",
)
# What the tutorial imports from submodules.
TAUGHT = {
    "rlwe_ref.packing": ["pack"],
    "rlwe_ref.sampling": ["sample"],
    "rlwe_ref.scheme": ["global_polynomial"],
}
SETS = (
    "rlwe256",
    "binlwe2",
    "mlkem512",
    "--rank 1 --eta1 1 --eta2 1 --du 10 --dv 4",
    "mldsa44",
    "--n 8 --q 17 --small 1 --shake",
    "--n 8 --q 65537 --binomial 1",
)
# Members that only the project's own code uses. The manual does not name them, so they may change.
_UNPROMISED = re.compile(
    r".*Poly\.scheme_params|.*\.Params\.(is_wide|word_bytes)"
    r"|.*DsaParams\.(high_values|most_attempts|\w+_bits)"
    r"|.*\.link\.(Scratch\.\w+|State\.(?!to_bytes|from_bytes|__eq__)\w+)"
    r"|.*\.link\.Device\.(?!send|params|board)\w+"
)
# Of these constructors, the manual names only so many arguments.
_NAMED_ARGUMENTS = {"Board": 0, "Scratch": 0, "State": 0, "Device": 2}
_TOY = "--n 8 --q 17 --sigma 1"
_OPERATORS = "add sub mul rmul neg eq iter len getitem"


def parameters_of(function):
    """Annotations may widen, so they are left out."""
    listed = inspect.signature(function).parameters.values()
    return [
        [p.name, p.kind.name, *([] if p.default is p.empty else [repr(p.default)])] for p in listed
    ]


def _entries(path, value):
    is_ours = getattr(value, "__module__", "").startswith(PACKAGES)
    is_error = inspect.isclass(value) and issubclass(value, Exception)
    has_signature = callable(value) and is_ours and not is_error
    named = _NAMED_ARGUMENTS.get(path.rpartition(".")[2])
    yield path, parameters_of(value)[:named] if has_signature else None
    if not inspect.isclass(value):
        return
    for base in value.__mro__[1:-1] if is_error else ():
        yield f"{path} is a {base.__name__}", None
    fields = [f.name for f in dataclasses.fields(value)] if dataclasses.is_dataclass(value) else []
    own = [vars(base) for base in value.__mro__ if base.__module__.startswith(PACKAGES)]
    for name in sorted({*fields, *(name for names in own for name in names)}):
        if not name.startswith("_") or name.strip("_") in _OPERATORS.split():
            member = getattr(value, name, None)
            yield f"{path}.{name}", parameters_of(member) if inspect.isfunction(member) else None


def python_names():
    names = {package: importlib.import_module(package).__all__ for package in PACKAGES} | TAUGHT
    return dict(
        entry
        for module, listed in names.items()
        for name in listed
        for entry in _entries(f"{module}.{name}", getattr(importlib.import_module(module), name))
        if not _UNPROMISED.fullmatch(entry[0])
    )


def command_lines():
    """Each flag and argument, and whether it has to be given."""
    commands = typer.main.get_command(build_app()).commands
    return {
        f"{name} {flag if flag.startswith('-') else f'argument {index}'}": parameter.required
        for name, command in commands.items()
        for index, parameter in enumerate(command.params)
        for flag in parameter.opts
    }


def c_declarations():
    """The functions with their types, the macros and the typedefs. Names in _ are private."""
    found = set()
    for name in SETS:
        with tempfile.TemporaryDirectory() as folder:
            assert (
                run_cli("generate", *name.split(), "--eeprom-random", "--out", folder).status == 0
            )
            prefix = read_manifest(Path(folder)).prefix
            headers = (Path(folder, f"{prefix}{end}.h") for end in ("", "_guards", "_randombytes"))
            text = re.sub(r"(?s)/\*.*?\*/", "", "".join(path.read_text() for path in headers))
        text = re.sub(r"(\w+)\[\w+\](?=[,)])", r"*\1", text)  # an array is passed as a pointer
        for result, function, listed in re.findall(r"(\w+) (\w*[^_\W])\(([^()]*)\)\s*[;{]", text):
            if result not in ("return", "define"):
                types = (re.sub(r"\s*\w+$", "", one.strip()) for one in listed.split(","))
                found.add(f"{result} {function}({', '.join(types)})")
        names = re.findall(r"#define (\w*[^_\W])\b", text) + re.findall(
            r"\} (\w+_\w*[^_\W]);", text
        )
        found |= {name for name in names if not name.endswith("_INCLUDED")}
    return sorted(found)


def json_fields():
    found = set()
    for command in ("params", *(f"params {name}" for name in SETS), f"bench {_TOY}"):
        found |= set(_paths(f"{command}:", json.loads(run_cli(*command.split(), "--json").out)))
    return sorted(found)


def check_fields():
    """Of the commands that take a folder."""
    found = set()
    with tempfile.TemporaryDirectory() as folder:
        run_cli("generate", *_TOY.split(), "--out", folder)
        for command, *flags in (("verify", "--effort", "quick"), ("prove", "--only", "secrets")):
            document = json.loads(run_cli(command, folder, *flags, "--json").out)
            found |= set(_paths(f"{command}:", document))
    return sorted(found)


def _paths(path, value):
    if isinstance(value, dict | list) and value:
        items = value.items() if isinstance(value, dict) else (("[]", item) for item in value)
        for key, item in items:
            yield from _paths(f"{path} {key}", item)
    else:
        yield path


def surface():
    return {
        "python": python_names(),
        "commands": command_lines(),
        "c": c_declarations(),
        "json": json_fields() + check_fields(),
    }


def as_text(document):
    """JSON with one entry on each line."""

    def lines(part):
        if isinstance(part, dict):
            return "{\n" + ",\n".join(json.dumps({k: v})[1:-1] for k, v in part.items()) + "\n}"
        return json.dumps(part, indent=0)

    return "{" + ",\n".join(f'"{name}": {lines(part)}' for name, part in document.items()) + "}"


if __name__ == "__main__":
    print(as_text(surface()))
