import json

import pytest

from codegen import GeneratorError
from codegen.api import read_folder
from codegen.emit.manifest import Manifest, read_manifest
from codegen.schemes import scheme_of
from rlwe_ref import preset
from tests import known_answers as known

MANIFEST = Manifest(scheme_of(preset("rlwe256")).to_json(), "fast", "p", {"p.h": "00"})
DOCUMENT = json.loads(MANIFEST.to_bytes())


def read(folder, data):
    (folder / "manifest.json").write_bytes(data)
    return read_folder(folder).manifest


@pytest.mark.parametrize("params", [*known.SETS.values(), preset("cbd512", label='"\n€')], ids=str)
def test_round_trip(params, tmp_path):
    manifest = Manifest(scheme_of(params).to_json(), "portable", "p", {"src/p.h": "00"})
    assert read(tmp_path, manifest.to_bytes()) == manifest


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_another_editors_encoding_is_read(encoding, tmp_path):
    text = MANIFEST.to_bytes().decode().replace("\n", "\r\n")
    assert read(tmp_path, text.encode(encoding)) == MANIFEST


@pytest.mark.parametrize("data", [b"", b"\xff\0\1", b"[]", b"null", b"{}", b"[" * 10**5], ids=len)
def test_other_files_are_not_manifests(data, tmp_path):
    with pytest.raises(GeneratorError, match="not a valid manifest"):
        read(tmp_path, data)


@pytest.mark.parametrize("wrong", [None, 3.5, [1], {"a": 1}], ids=repr)
@pytest.mark.parametrize("field", [*DOCUMENT, *MANIFEST.parameters])
def test_a_field_of_the_wrong_type_is_refused(field, wrong, tmp_path):
    document = json.loads(MANIFEST.to_bytes())
    (document if field in document else document["parameters"])[field] = wrong
    with pytest.raises(GeneratorError, match=r"manifest\.json"):
        read(tmp_path, json.dumps(document).encode())


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "manifest.json").open("wb") as sparse:
        sparse.truncate(1 << 40)
    with pytest.raises(GeneratorError, match="more than 1,048,576 bytes"):
        read_manifest(tmp_path)


def test_a_later_format_asks_for_an_upgrade(tmp_path):
    with pytest.raises(GeneratorError, match=r"format version 2.*upgrade"):
        read(tmp_path, b'{"format_version": 2}')


def test_a_folder_without_one(tmp_path):
    with pytest.raises(GeneratorError, match="has no manifest"):
        read_manifest(tmp_path)
