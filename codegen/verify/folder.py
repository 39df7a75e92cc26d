"""Verifies a folder: its files, its build, and then every check."""

from collections.abc import Container, Iterable, Iterator
from pathlib import Path

from codegen.chips.devices import DEFAULT_MCU
from codegen.emit.generated import Generated
from codegen.sim import BuildError, Library, SimulationError, build_library
from codegen.sim.compiler import USUAL, Compiler
from codegen.sim.image import read_image
from codegen.verify.checks import checks_of
from codegen.verify.contract import Verification
from codegen.verify.effort import Effort
from codegen.verify.outcomes import simulated
from codegen.verify.replay import read_token
from codegen.verify.session import Finding, Progress, Session, Status
from codegen.verify.side_builds import side_checks
from codegen.verify.subject import Subject


def verify(
    folder: Generated,
    part: Verification,
    mcu: str = DEFAULT_MCU,
    effort: Effort = Effort.NORMAL,
    *,
    progress: Progress = lambda *_: None,
    compiler: Compiler = USUAL,
    unlimited_ram: bool = False,
    only: Container[str] | None = None,
) -> Iterator[Finding]:
    """Gives each finding as soon as it is known. Raises DoesNotFitError before the first."""
    try:
        built = build_library(folder, mcu, compiler=compiler, unlimited_ram=unlimited_ram)
        library = Subject(built.target, model=part)
        build = _build(library)
    except (BuildError, SimulationError) as error:
        yield from (_files(folder), Finding("build", Status.FAILED, str(error)))
        return
    session = Session(library, effort, progress, is_edited=folder.changes.touch_assembly)
    if not unlimited_ram:
        _check_fit(part, session)
    yield from (_files(folder, library.target.objects.added), build)
    checks = checks_of(part, effort)
    checks |= side_checks(folder, part, library.target.device, compiler)
    for name, check in checks.items():
        if only is None or name in only:
            yield session.run(name, check)
    for function, shortage in session.too_large.items():
        yield Finding(function, Status.SKIPPED, shortage.summary)


def replay(
    folder: Generated, part: Verification, mcu: str, token: str, compiler: Compiler = USUAL
) -> Finding:
    """Runs the one case that a failed check printed."""
    rule, case = read_token(folder.scheme, token)
    try:
        run = rule(Subject(build_library(folder, mcu, compiler=compiler).target, model=part), case)
    except (BuildError, SimulationError) as error:
        return Finding(case.function, Status.FAILED, str(error), (rule, case))
    return Finding(case.function, Status.PASSED, f"this case passes, in {run.cycles:,} cycles")


def _files(folder: Generated, added: Iterable[Path] = ()) -> Finding:
    changes = folder.changes
    kinds = {"edited": changes.edited, "missing": changes.missing, "added": [p.name for p in added]}
    said = [f"{how}: {', '.join(names)}" for how, names in kinds.items() if names]
    if said:
        return Finding("files", Status.NOTE, f"{'; '.join(said)}; checked as they are on disk")
    return Finding("files", Status.PASSED, f"all {len(folder.manifest.files)} are as generated")


def _build(library: Library) -> Finding:
    objects = library.target.objects
    library.check_whole()
    symbols = objects.folder.public_symbols
    ours, empty = (len(read_image(objects.link_only(kept)).statics) for kept in (symbols, []))
    if ours > empty:
        return Finding("build", Status.FAILED, f"it takes {ours - empty} bytes of static RAM")
    if warnings := [line for line in objects.warnings.splitlines() if "warning" in line.lower()]:
        return Finding("build", Status.NOTE, f"{len(warnings)} warnings, first {warnings[0]}")
    said = f"{objects.toolchain}: no warnings under -Wall -Wextra, and no static RAM"
    return Finding("build", Status.PASSED, said)


def _check_fit(part: Verification, session: Session) -> None:
    for case in (c for name in part.must_fit for c in part.examples(session, name, 1)):
        try:
            simulated(session.library, case)
        except SimulationError:
            continue  # a check will find it again, and say more
