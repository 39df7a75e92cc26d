"""Keeps compiled templates in the user's cache folder, since compiling outlasts rendering."""

import hashlib
import pickle
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import jinja2
from jinja2.bccache import Bucket
from platformdirs import user_cache_path


class CompiledTemplates(jinja2.FileSystemBytecodeCache):
    """Jinja checks an entry against its template and the version of Python, and nothing else.

    The compiled code also follows Jinja's version, the environment's options, and any filter that
    it applied to a constant. So `settings` names the files that define those.
    """

    def __init__(self, folder: Path, settings: Iterable[Path]) -> None:
        super().__init__(str(folder))
        texts = [jinja2.__version__.encode(), *(path.read_bytes() for path in settings)]
        self._settings = hashlib.sha256(b"\0".join(texts)).hexdigest()

    def get_source_checksum(self, source: str) -> str:
        return super().get_source_checksum(self._settings + source)

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError, EOFError, pickle.UnpicklingError):  # it is compiled again
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):  # a full disk, or a home that cannot be written to
            Path(self.directory).mkdir(parents=True, exist_ok=True)
            super().dump_bytecode(bucket)


def in_user_cache(settings: Iterable[Path]) -> CompiledTemplates | None:
    """Returns None for a user who has no home."""
    try:
        return CompiledTemplates(user_cache_path("rlwe-avr") / "templates", settings)
    except RuntimeError:
        return None
