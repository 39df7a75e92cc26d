"""Checks the guards that act while an application is compiled: a key's length and its memory."""

from collections.abc import Iterator, Sequence
from enum import Enum
from typing import NamedTuple

from codegen.emit.generated import Generated
from codegen.emit.render import render
from codegen.interface import Buffer, Function
from codegen.sim.harness import harness_symbol
from codegen.verify.session import CheckFailed, Session


class _Fate(Enum):
    NULL = 0
    PASSED = 1
    STOPS_THE_BUILD = 2


_SAID = {
    _Fate.NULL: "is refused",
    _Fate.PASSED: "is passed on",
    _Fate.STOPS_THE_BUILD: "stops the build",
}


class _Probe(NamedTuple):
    function: Function
    key: Buffer
    place: str
    wanted: _Fate
    missing: int = 0  # bytes
    is_hidden: bool = False  # behind a pointer that the compiler cannot follow

    @property
    def name(self) -> str:
        return f"{self.function.name}_{self.place}_{self.missing}_{self.is_hidden:d}"

    def __str__(self) -> str:
        what = "a pointer to" if self.is_hidden else "too short" if self.missing else "all of"
        return f"{what} a {self.key.name} in {'flash' if self.place == 'flash' else 'RAM'}"


def _keys(folder: Generated) -> list[tuple[Function, Buffer]]:
    return [(f, key) for f in folder.scheme.interface.external for key in f.keys]


def _probes(folder: Generated) -> Iterator[_Probe]:
    for function, key in _keys(folder):
        right, wrong = ("flash", "variable") if key.in_flash else ("variable", "flash")
        yield _Probe(function, key, right, _Fate.PASSED)
        yield _Probe(function, key, right, _Fate.PASSED, is_hidden=True)
        yield _Probe(function, key, right, _Fate.STOPS_THE_BUILD, missing=1)
        yield _Probe(function, key, wrong, _Fate.NULL)
        if not key.in_flash:  # some chips keep a constant in flash, and read it as RAM
            yield _Probe(function, key, "constant", _Fate.PASSED)


def probes_source(folder: Generated) -> str:
    return render(
        "sim/key_places.c.j2",
        p=folder.manifest.prefix,
        own=harness_symbol(folder.manifest, ""),
        keys=_keys(folder),
        probes=list(_probes(folder)),
        Fate=_Fate,
    )


def has_key_places(folder: Generated, flags: Sequence[str]) -> bool:
    """Says whether a build for AVR has these guards, which rely on the optimiser."""
    levels = ["-Os", *(flag for flag in flags if flag.startswith("-O"))]
    return bool(_keys(folder)) and levels[-1] not in ("-O0", "-Og")


def key_places(session: Session) -> str:
    target = session.library.target
    folder = target.objects.folder
    program = target.linked_with(probes_source(folder))
    for probe in _probes(folder):
        fate = _Fate(program.call(harness_symbol(folder.manifest, probe.name)).result)
        if fate is not probe.wanted:
            raise CheckFailed(
                f"{session.library.symbol(probe.function.name)}: {probe} {_SAID[fate]}"
            )
    return f"{len(_keys(folder))} functions refuse an array that is short or in the wrong memory"
