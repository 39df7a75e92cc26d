"""Writes a report's pictures as files, for a paper or for slides."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from codegen.errors import GeneratorError
from codegen.files.outputs import Output, check_writable, write_result

if TYPE_CHECKING:
    from codegen.report.drawing import Picture

FORMATS = ("svg", "pdf")


def check_folder(folder: Path) -> None:
    """Refuses a folder that cannot be written. It may be missing, but its parent may not."""
    if folder.is_dir():
        check_writable(str(folder / "figure"))
    elif folder.exists():
        raise GeneratorError(f"{folder} is a file; give --figures a folder")
    else:
        check_writable(str(folder))


def write_figures(pictures: Mapping[str, "Picture"], folder: Path, kind: str, force: bool) -> None:
    """Saves the pictures. People touch them up, so it takes `force` to change any."""
    files = {folder / f"{name}.{kind}": picture.saved(kind) for name, picture in pictures.items()}
    outputs = []
    for path, data in files.items():
        if path.is_dir():
            raise GeneratorError(f"{path} is a folder; choose another --figures")
        if force or not path.is_file():
            outputs.append(Output(str(path), data))
        elif path.read_bytes() != data:
            raise GeneratorError(f"{path} exists; choose another --figures, or pass --force")
    folder.mkdir(exist_ok=True)
    write_result(*outputs, force=force)
