"""Verifies a folder: its files, its build, and then every check."""

from collections.abc import Container, Iterable, Iterator
from pathlib import Path

from codegen.chips.devices import DEFAULT_MCU
from codegen.emit.changes import Changes, changes_in
from codegen.emit.manifest import Manifest, read_manifest
from codegen.sim import BuildError, Library, SimulationError, load
from codegen.sim.build import public_functions
from codegen.sim.compiler import USUAL, Compiler
from codegen.sim.image import read_image
from codegen.verify.checks import checks_of
from codegen.verify.effort import Effort
from codegen.verify.outcomes import simulated
from codegen.verify.replay import read_token
from codegen.verify.session import Finding, Progress, Session, Status
from codegen.verify.side_builds import side_checks
from codegen.version import FIRST_RELEASE

_WITHOUT_GUARDS = (
    f"{FIRST_RELEASE} wrote it, with no guard against too little stack or a mistaken key; "
    "generate it again for those"
)


def verify(
    folder: Path,
    mcu: str = DEFAULT_MCU,
    effort: Effort = Effort.NORMAL,
    *,
    progress: Progress = lambda *_: None,
    compiler: Compiler = USUAL,
    unlimited_ram: bool = False,
    only: Container[str] | None = None,
) -> Iterator[Finding]:
    """Gives each finding as soon as it is known. Raises DoesNotFitError before the first."""
    manifest = read_manifest(folder)
    changes = changes_in(folder, manifest)
    try:
        library = load(folder, mcu, compiler=compiler, unlimited_ram=unlimited_ram)
        build = _build(library)
    except (BuildError, SimulationError) as error:
        yield from (_files(manifest, changes), Finding("build", Status.FAILED, str(error)))
        return
    session = Session(library, effort, progress, is_edited=changes.touch_assembly)
    if not unlimited_ram:
        _check_fit(session)
    yield from (_files(manifest, changes, library.target.objects.added), build)
    if manifest.generator_version == FIRST_RELEASE:
        yield Finding("release", Status.NOTE, _WITHOUT_GUARDS)
    checks = checks_of(session.scheme, effort)
    checks |= side_checks(folder, library.target.device, compiler)
    for name, check in checks.items():
        if only is None or name in only:
            yield session.run(name, check)
    for function, shortage in session.too_large.items():
        yield Finding(function, Status.SKIPPED, shortage.summary)


def replay(folder: Path, mcu: str, token: str, compiler: Compiler = USUAL) -> Finding:
    """Runs the one case that a failed check printed."""
    rule, case = read_token(read_manifest(folder).scheme, token)
    try:
        run = rule(load(folder, mcu, compiler=compiler), case)
    except (BuildError, SimulationError) as error:
        return Finding(case.function, Status.FAILED, str(error), (rule, case))
    return Finding(case.function, Status.PASSED, f"this case passes, in {run.cycles:,} cycles")


def _files(manifest: Manifest, changes: Changes, added: Iterable[Path] = ()) -> Finding:
    kinds = {"edited": changes.edited, "missing": changes.missing, "added": [p.name for p in added]}
    said = [f"{how}: {', '.join(names)}" for how, names in kinds.items() if names]
    if said:
        return Finding("files", Status.NOTE, f"{'; '.join(said)}; checked as they are on disk")
    return Finding("files", Status.PASSED, f"all {len(manifest.files)} are as generated")


def _build(library: Library) -> Finding:
    objects = library.target.objects
    symbols = [library.symbol(name) for name in public_functions(objects.manifest)]
    if absent := [symbol for symbol in symbols if symbol not in library.target.image.symbols]:
        raise BuildError(f"the folder does not define {', '.join(absent)}")
    ours, empty = (len(read_image(objects.link_only(kept)).statics) for kept in (symbols, []))
    if ours > empty:
        return Finding("build", Status.FAILED, f"it takes {ours - empty} bytes of static RAM")
    if warnings := [line for line in objects.warnings.splitlines() if "warning" in line.lower()]:
        return Finding("build", Status.NOTE, f"{len(warnings)} warnings, first {warnings[0]}")
    said = f"{objects.toolchain}: no warnings under -Wall -Wextra, and no static RAM"
    return Finding("build", Status.PASSED, said)


def _check_fit(session: Session) -> None:
    scheme = session.scheme.verification
    for case in (c for name in scheme.must_fit for c in scheme.examples(session, name, 1)):
        try:
            simulated(session.library, case)
        except SimulationError:
            continue  # a check will find it again, and say more
