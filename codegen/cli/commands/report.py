"""rlwe-avr report"""

from pathlib import Path
from typing import Annotated

import typer

from codegen.cli.options import SetOptions
from codegen.console import warn
from codegen.description.contract import Description
from codegen.errors import GeneratorError
from codegen.explain.contract import Lessons
from codegen.files.outputs import Output, check_writable, write_result
from codegen.report import figures
from codegen.schemes import part_of, scheme_of
from rlwe_ref.errors import quoted

_PICTURE_SUFFIXES = (".svg", ".pdf", ".png", ".jpg", ".jpeg", ".eps")


def run(
    chosen: SetOptions,
    out: Annotated[
        str | None,
        typer.Option("--out", metavar="FILE", help="The page to write, or - for standard output."),
    ] = None,
    folder: Annotated[
        Path | None,
        typer.Option("--figures", metavar="DIR", help="Write each figure as a file there."),
    ] = None,
    kind: Annotated[
        str | None,
        typer.Option("--format", metavar="svg|pdf", help="Of those files: svg by default."),
    ] = None,
    profile: Annotated[
        str | None, typer.Option("--profile", metavar="P", help="The one to time: fast by default.")
    ] = None,
    mcu: Annotated[
        str | None, typer.Option("--mcu", metavar="MCU", help="The device to time it on.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace files that exist.")] = False,
) -> None:
    """Picture a set on one HTML page, or as SVG or PDF files.

    The page shows the sampler, the transform, the noise and the speed. It replaces an earlier
    report, and any other file only with --force.
    """
    from codegen.bench.command import Request
    from codegen.bench.contract import Benchmark
    from codegen.report.contract import Report
    from codegen.report.page import report, require_matplotlib

    scheme = scheme_of(chosen.params())
    job = Request(profile, mcu and mcu.lower()).job(part_of(scheme, Benchmark))
    _check_places(out, folder, kind)  # before the work, which takes some seconds
    if out is not None and not force:
        _check_replaceable(out)
    require_matplotlib()
    parts = part_of(scheme, Report), part_of(scheme, Description), part_of(scheme, Lessons)
    page = report(*parts, job)
    replaces = force or (out is not None and _check_replaceable(out))
    if folder is not None:
        figures.write_figures(page.pictures, folder, kind or figures.FORMATS[0], force)
    if out is not None:
        write_result(Output(out, page.html.encode()), force=replaces)
    warn(*page.warnings)


def _check_places(out: str | None, folder: Path | None, kind: str | None) -> None:
    if out is None and folder is None:
        raise GeneratorError("there is nothing to write; give --out FILE.html, or --figures DIR")
    if kind not in (None, *figures.FORMATS):
        raise GeneratorError(f"there is no format {quoted(kind)}; use svg or pdf")
    if folder is not None:
        figures.check_folder(folder)
    elif kind is not None:
        raise GeneratorError("the page is always HTML; for --format, add --figures DIR")
    if out is not None:
        if Path(out).suffix.lower() in _PICTURE_SUFFIXES:
            raise GeneratorError(
                f"{out} would hold an HTML page; name it .html, or for SVG or PDF files give "
                "--figures DIR and --format"
            )
        check_writable(out)


def _check_replaceable(name: str) -> bool:
    """Returns whether there is an earlier report."""
    from codegen.report.page import OPENING

    output, opening = Output(name, b""), OPENING.encode()
    if not output.is_stream and output.path.is_file():
        with output.path.open("rb") as file:
            if file.read(len(opening)) not in (b"", opening):
                raise GeneratorError(
                    f"{name} exists and is not a report; choose another --out, or pass --force"
                )
        return True
    return False
