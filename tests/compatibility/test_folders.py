"""Manifests that earlier releases wrote. Never regenerate manifests/."""

import json
import shlex
import shutil
from pathlib import Path

import pytest

from codegen.api import read_folder
from codegen.version import __version__
from tests.command_line import run_cli

STORED = sorted(Path(__file__).with_name("manifests").iterdir())
every_manifest = pytest.mark.parametrize("stored", STORED, ids=lambda path: path.name)
EARLIER = [path for path in STORED if not path.name.startswith(__version__)]


@every_manifest
def test_they_open_whole(stored):
    written = (stored / "manifest.json").read_bytes()
    folder = read_folder(stored)
    assert folder.scheme.to_json() == json.loads(written)["parameters"]
    assert json.loads(folder.manifest.to_bytes()) == json.loads(written)


@pytest.mark.parametrize("stored", EARLIER, ids=lambda path: path.name)
def test_the_owner_is_told_a_command_that_brings_the_folder_up_to_date(stored, tmp_path):
    path = shutil.copytree(stored, tmp_path / "my folder")
    results = {run_cli(command, path) for command in ("verify", "prove", "bench")}
    ((status, _, error),) = results
    assert status == 2
    assert run_cli(*shlex.split(error.partition("generate it again: rlwe-avr")[2])).status == 0
    old, new = read_folder(stored), read_folder(path)
    assert new.manifest.generator_version == __version__
    assert (new.scheme, new.manifest.profile) == (old.scheme, old.manifest.profile)
    assert {name for name in old.manifest.files if "randombytes" in name} <= {*new.manifest.files}


def test_a_later_release_asks_for_an_upgrade(tmp_path):
    text = (STORED[0].with_name("0.2.0-mlkem768") / "manifest.json").read_text()
    (tmp_path / "manifest.json").write_text(text.replace('"0.2.0"', '"0.10.0"'))
    result = run_cli("verify", tmp_path)
    assert result.status == 2 and "upgrade rlwe-avr" in result.err
