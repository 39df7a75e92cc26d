"""Runs the mutants of ML-KEM with HPKE and the EEPROM generator, and of a small Ring-LWE set.

It lists each that is neither refused nor equivalent, and then has status 1. Results are saved as
they come, so that --resume runs only those mutants that are new or were left open.
"""

import argparse
import json
import math
import re
import shelve
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from tabulate import tabulate

from tools.mutants.campaign import SETS, Campaign, write_folder
from tools.mutants.judges import Fate
from tools.mutants.mutant import Mutant
from tools.mutants.reasons import reasons

_OPEN = {Fate.UNDECIDED, Fate.SURVIVED}
_SETTLED = set(Fate) - _OPEN - {Fate.EXPLAINED}  # a reason may have gone since


def _options(arguments: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m tools.mutants", description=__doc__)
    parser.add_argument("--set", choices=SETS, help="only this one")
    parser.add_argument("--only", default="", help="a regular expression for the mutants' names")
    parser.add_argument("--share", type=float, default=1, help="a seeded sample, such as 0.01")
    parser.add_argument("--patience", type=float, default=math.inf, help="CPU seconds for each")
    parser.add_argument("--resume", action="store_true")
    parser.add_argument("--results", type=Path, default=Path("build/mutants"), help="a folder")
    return parser.parse_args(arguments)


def _fates(name: str, options: argparse.Namespace) -> Iterator[tuple[Mutant, Fate]]:
    path = options.results / f"{name}.jsonl"
    earlier = path.read_text().splitlines() if options.resume and path.exists() else []
    known = {row["name"]: Fate[row["fate"]] for row in map(json.loads, earlier)}
    with (
        tempfile.TemporaryDirectory() as folder,
        shelve.open(str(options.results / f"{name}.steps"), "c" if earlier else "n") as saved,
        path.open("a" if earlier else "w") as results,
    ):
        write_folder(name, Path(folder))
        campaign = Campaign(Path(folder), saved)
        for mutant in campaign.sources.mutants:
            if mutant.lot >= options.share or not re.search(options.only, mutant.name):
                continue
            if (fate := known.get(mutant.name)) not in _SETTLED:
                fate, detail = campaign.verdict(mutant, options.patience)
                row = {"name": mutant.name, "fate": fate.name, "detail": detail}
                print(json.dumps(row), file=results, flush=True)
            assert fate is not None
            yield mutant, fate


def main(arguments: list[str] | None = None) -> int:
    options, mutants = _options(arguments), list[Mutant]()
    options.results.mkdir(parents=True, exist_ok=True)
    counts = {name: Counter[Fate]() for name in SETS if options.set in (None, name)}
    for name in counts:
        for mutant, fate in _fates(name, options):
            counts[name][fate] += 1
            mutants.append(mutant)
            if fate in _OPEN:
                print(f"{name}, line {mutant.line}, {fate.value}: {mutant.name}", flush=True)
    rows = [[fate.value, *(count[fate] for count in counts.values())] for fate in Fate]
    print(tabulate(rows, headers=list(counts)))
    if not options.set and not options.only and options.share >= 1:
        for reason in (r for r in reasons() if not any(map(r.covers, mutants))):
            print(f"reasons.toml names a mutant that is gone: {reason.name}")
    return int(not mutants or any(count[fate] for count in counts.values() for fate in _OPEN))


if __name__ == "__main__":
    sys.exit(main())
