"""The store of object files never gives one that the compiler would not."""

import subprocess
from dataclasses import replace

import pytest

from codegen.sim.compiler import Toolchain
from tests.object_cache import with_store

GCC = Toolchain("avr-gcc", "gcc-avr", ("-mmcu=atmega328p",))
FILES = {
    "a.c": '#include <stdint.h>\n#include "a.h"\nuint8_t value = VALUE + sizeof(void *);\n',
    "a.h": '#include "b.h"\n',
    "b.h": "#ifndef VALUE\n#define VALUE 1\n#endif\n",
}


@pytest.fixture
def build(tmp_path_factory):
    """Builds in a new folder, and returns the object and whether the compiler ran."""
    runs = []

    def compile_(toolchain, *arguments):
        runs.append(arguments)
        command = [toolchain.compiler, *toolchain.all_flags, *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=True).stderr

    run = with_store(compile_, tmp_path_factory.mktemp("store"))

    def built(edits=(), flags=()):
        home, before = tmp_path_factory.mktemp("folder"), len(runs)
        for name, text in (FILES | dict(edits)).items():
            (home / name).write_text(text)
        arguments = "-iquote", home, "-c", home / "a.c", "-o", home / "a.o"
        run(replace(GCC, user_flags=flags), *arguments)
        return (home / "a.o").read_bytes(), len(runs) > before

    return built


def test_a_copy_of_a_folder_is_not_compiled_again(build):
    first, _ = build()
    assert build({"other.c": "int other;\n"}) == (first, False)


@pytest.mark.parametrize(
    ("edits", "flags"),
    [
        ({"a.c": "char value = 7;\n"}, ()),
        ({"b.h": "#define VALUE 2\n"}, ()),
        ({}, ("-DVALUE=3",)),
    ],
    ids=["source", "header of a header", "flag"],
)
def test_a_change_gives_another_object(build, edits, flags):
    assert build()[0] != build(edits, flags)[0]


@pytest.mark.parametrize(
    ("edits", "flags"),
    [
        ({"a.h": '#define NAME "b.h"\n#include NAME\n'}, ()),
        ({"a.c": "char name[] = __FILE__;\n"}, ()),
        ({"a.c": "static int unused;\n"}, ()),
        ({}, ("-I.",)),
        ({}, ("-gdwarf-2",)),
    ],
    ids=["computed include", "own path", "warning", "search path", "debugging information"],
)
def test_what_depends_on_more_is_compiled_each_time(build, edits, flags):
    assert [build(edits, flags)[1] for _ in range(2)] == [True, True]
