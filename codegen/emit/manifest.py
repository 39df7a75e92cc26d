"""manifest.json: what a generated folder was made from, and the hash of each file."""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from codegen.emit.naming import checked_identifier
from codegen.errors import GeneratorError
from codegen.profiles import Profile, check_profile
from codegen.version import __version__

MANIFEST_NAME = "manifest.json"
FORMAT_VERSION = 1
_MOST_BYTES = 1 << 20
# No part starts with a dot, so a listed file cannot lie outside the folder.
_RELATIVE_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)*", re.ASCII)


@dataclass(frozen=True)
class Manifest:
    parameters: Mapping[str, Any]  # as the scheme's `to_json` gives them
    profile: Profile
    prefix: str
    files: Mapping[str, str]  # SHA-256 by relative name
    format: str = "plain"
    generator_version: str = __version__

    def to_bytes(self) -> bytes:
        document = {
            "format_version": FORMAT_VERSION,
            "generator_version": self.generator_version,
            "parameters": self.parameters,
            "profile": self.profile,
            "prefix": self.prefix,
            "format": self.format,
            "files": dict(sorted(self.files.items())),
        }
        return (json.dumps(document, indent=2) + "\n").encode()


def digest(data: bytes) -> str:
    """Hashes a file with its lines ended by LF, since a checkout's CRLF is no edit."""
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST_NAME
    if not path.is_file():
        raise GeneratorError(f"{folder} has no {MANIFEST_NAME}; give a folder made by `generate`")
    with blamed_on_manifest(folder):
        if path.stat().st_size > _MOST_BYTES:
            raise ValueError(f"it has more than {_MOST_BYTES:,} bytes")
        document = json.loads(path.read_bytes())
        version = document["format_version"]
        if version == FORMAT_VERSION:
            return _from_json(document)
    raise GeneratorError(
        f"{path} has format version {version!r:.20}, and this release reads {FORMAT_VERSION}; "
        "upgrade rlwe-avr"
    )


@contextmanager
def blamed_on_manifest(folder: Path) -> Iterator[None]:
    """Turns what goes wrong while a manifest is read into one clear error."""
    path = folder / MANIFEST_NAME
    try:
        yield
    except OSError as error:
        raise GeneratorError(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise GeneratorError(
            f"{path} is not a valid manifest ({cause}); restore it, or generate with --force"
        ) from None


def _from_json(document: dict[str, Any]) -> Manifest:
    profile = check_profile(document["profile"])
    files = dict(document["files"])
    texts = (document["format"], document["generator_version"], *files.values())
    if not all(isinstance(text, str) for text in texts):
        raise ValueError("a field has the wrong type")
    for name in files:
        if not _RELATIVE_NAME.fullmatch(name):
            raise ValueError(f"{name!r:.60} is not a name inside the folder")
    return Manifest(
        dict(document["parameters"]),
        profile,
        checked_identifier(document["prefix"]),
        files,
        document["format"],
        document["generator_version"],
    )
