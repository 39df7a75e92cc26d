"""Each way of installing gives a working command, in a clean environment far from the checkout."""

import os
import shutil
import sys
import zipfile

import pytest

from codegen import __version__, generate
from rlwe_ref import preset
from tests.firmware_builds import ROOT, run

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a commit, so that the test sees changes that are not committed yet."""
    copy = tmp_path_factory.mktemp("repository")
    git = ("git", "--git-dir", copy / ".git", "-c", "user.name=test", "-c", "user.email=test@test")
    clean = {"PATH": os.environ["PATH"], "HOME": str(copy)}
    run("git", "init", "--quiet", copy, env=clean)
    run(*git, "--work-tree", ROOT, "add", "--all", cwd=ROOT, env=clean)
    run(*git, "commit", "--quiet", "--message", "Snapshot", cwd=copy, env=clean)
    run(*git, "reset", "--quiet", "--hard", cwd=copy, env=clean)
    return copy


@pytest.fixture(scope="module")
def distributions(repository, tmp_path_factory):
    """`build` makes the wheel from the sdist."""
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--outdir", folder, repository)
    return folder


def test_the_wheel_has_every_template_and_the_shim_inside_its_two_packages(
    repository, distributions
):
    names = set(zipfile.ZipFile(next(distributions.glob("*.whl"))).namelist())
    tracked = run("git", "ls-files", "codegen", "rlwe_ref", "templates", cwd=repository).split()
    expected = {f"codegen/{name}" if name.startswith("templates/") else name for name in tracked}
    assert {name for name in names if ".dist-info/" not in name} == expected


@pytest.mark.parametrize("source", ["*.whl", "*.tar.gz", "git"])
def test_an_install_generates_verifies_and_decrypts(repository, distributions, tmp_path, source):
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
    environment["XDG_CACHE_HOME"] = str(tmp_path / "cache")  # so the shim is compiled afresh
    programs = tmp_path / "venv" / "bin"
    package = f"git+{repository.as_uri()}" if source == "git" else next(distributions.glob(source))
    run(sys.executable, "-m", "venv", programs.parent)
    run(programs / "pip", "install", "--quiet", "--no-compile", package, cwd=tmp_path)

    def rlwe_avr(command, **changes):
        words = command.split()
        return run(programs / "rlwe-avr", *words, cwd=tmp_path, env=environment | changes)

    no_toolchain = {"PATH": str(programs)}
    assert rlwe_avr("--version", **no_toolchain).split() == ["rlwe-avr", __version__]
    rlwe_avr("generate rlwe256 --format arduino --out installed", **no_toolchain)
    generate(preset("rlwe256"), tmp_path / "checkout", format="arduino")
    manifests = [tmp_path / name / "manifest.json" for name in ("installed", "checkout")]
    assert manifests[0].read_bytes() == manifests[1].read_bytes()

    (tmp_path / "message").write_text(64 * "m")
    rlwe_avr("provision --out image.hex", **no_toolchain)
    rlwe_avr("keygen cbd512 --public pk --secret sk --public-header key.h", **no_toolchain)
    rlwe_avr("encrypt cbd512 --public pk --in message --out ct", **no_toolchain)
    assert rlwe_avr("decrypt cbd512 --secret sk --in ct --out -", **no_toolchain) == 64 * "m"

    rlwe_avr("verify installed --effort quick")
    assert list((tmp_path / "cache").rglob("*.so"))
    shutil.rmtree(programs.parent)  # it is large
