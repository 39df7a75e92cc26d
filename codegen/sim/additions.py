"""Files that bear a folder's prefix and that the manifest does not list.

One may be a piece that was moved out of a generated file, or the user's own `app_main.c` beside
the prefix `app`. As with an archive, only those are linked that define something which is missing.
"""

from collections.abc import Iterable, Mapping
from pathlib import Path


def needed_additions(
    objects: Iterable[Path], roots: Iterable[str], candidates: Mapping[Path, Path]
) -> dict[Path, Path]:
    """Picks the `candidates` that the link needs. Both map a source to its object file."""
    if not candidates:
        return {}
    symbols = {path: _symbols(path) for path in (*objects, *candidates.values())}
    linked, chosen = set(symbols) - set(candidates.values()), dict[Path, Path]()
    while True:
        wanted = set(roots).union(*(symbols[path][1] for path in linked))
        wanted = wanted.difference(*(symbols[path][0] for path in linked))
        source = next((s for s, built in candidates.items() if symbols[built][0] & wanted), None)
        if source is None:
            return chosen
        chosen[source] = candidates[source]
        linked.add(candidates[source])


def _symbols(path: Path) -> tuple[set[str], set[str]]:
    """Returns the global names that an object file defines, and those that it uses."""
    from elftools.elf.elffile import ELFFile

    defined, used = set[str](), set[str]()
    with path.open("rb") as stream:
        for table in ELFFile(stream).iter_sections("SHT_SYMTAB"):
            for entry in table.iter_symbols():  # type: ignore[attr-defined]
                if entry["st_info"]["bind"] != "STB_LOCAL":
                    (used if entry["st_shndx"] == "SHN_UNDEF" else defined).add(entry.name)
    return defined, used
