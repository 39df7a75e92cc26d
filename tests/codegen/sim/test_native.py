"""Building the C that runs on this computer."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from codegen.errors import GeneratorError, MissingToolError
from codegen.sim.native import load_native, simavr_flags
from tests.firmware_builds import ROOT, run

# GCC 14 refuses what older compilers only warn about.
REFUSED = (
    "implicit-function-declaration",
    "implicit-int",
    "int-conversion",
    "incompatible-pointer-types",
    "return-type",
)
SHOW_LIBRARIES = """
from codegen.sim.native import load_shim
shim = load_shim()
print(open("/proc/self/maps").read())
"""


def test_it_has_nothing_that_a_newer_compiler_refuses():
    sources = sorted((ROOT / "codegen").rglob("*.c"))
    assert len(sources) > 5
    includes = [flag for flag in simavr_flags() if flag.startswith("-I")]
    errors = [f"-Werror={name}" for name in REFUSED]
    run("cc", "-std=gnu99", "-fsyntax-only", *errors, *includes, *sources)


def test_a_compilers_error_is_shown_as_one(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    (tmp_path / "api.h").write_text("int on_error(void);\n")
    (tmp_path / "bad.c").write_text('#warning "no error: yet"\nint on_error(void) { return x; }\n')
    with pytest.raises(GeneratorError, match=r"does not build: .*bad\.c:2:\d+: error: ") as caught:
        load_native(tmp_path, "api.h")
    assert not isinstance(caught.value, MissingToolError)


@pytest.mark.slow
def test_simavr_under_another_prefix_is_found_and_loaded(tmp_path):
    def installed(variable):
        return Path(run("pkg-config", f"--variable={variable}", "simavr").strip())

    prefix = tmp_path / "my tools"
    shutil.copytree(installed("includedir") / "simavr", prefix / "include/simavr")
    (prefix / "lib").mkdir()
    for library in installed("libdir").glob("libsimavr.so*"):
        shutil.copy(library, prefix / "lib")
    (tmp_path / "simavr.pc").write_text(
        "Name: simavr\nDescription: A copy\nVersion: 1.6\n"
        f'Cflags: "-I{prefix}/include/simavr"\nLibs: "-L{prefix}/lib" -lsimavr\n'
    )
    environment = os.environ | {"PKG_CONFIG_PATH": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    loaded = run(sys.executable, "-c", SHOW_LIBRARIES, env=environment, cwd=ROOT, timeout=300)
    assert f"{prefix}/lib/libsimavr.so" in loaded


def test_the_usual_prefixes_need_no_pkg_config(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "-lsimavr" in simavr_flags()
