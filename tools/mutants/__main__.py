"""Runs the mutants of ML-KEM with all its parts, of ML-DSA, and of a small Ring-LWE set.

It lists each that is neither refused nor equivalent, and then has status 1. Results are saved as
they come, so that --resume runs only those mutants that are new or were left open, or
whose function or macro has changed.
"""

import argparse
import math
import os
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from tabulate import tabulate

from tools.mutants.campaign import REPEATED, SETS, Campaign, explained, write_folder
from tools.mutants.fates import Fate, Results
from tools.mutants.mutant import Mutant
from tools.mutants.reasons import reasons
from tools.mutants.steps import SavedRecords


def _options(arguments: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m tools.mutants", description=__doc__)
    parser.add_argument("--set", choices=SETS, help="only this one")
    parser.add_argument("--only", default="", help="a regular expression for the mutants' names")
    parser.add_argument("--share", type=float, default=1, help="a seeded sample, such as 0.01")
    parser.add_argument("--patience", type=float, default=math.inf, help="CPU seconds for each")
    parser.add_argument("--resume", action="store_true")
    parser.add_argument("--results", type=Path, default=Path("build/mutants"), help="a folder")
    return parser.parse_args(arguments)


def _cpu_seconds() -> float:
    """Counts the compilers' time too."""
    return sum(os.times()[:4])


def _fates(name: str, options: argparse.Namespace) -> Iterator[tuple[Mutant, Fate]]:
    results = Results(options.results / f"{name}.jsonl", options.resume)
    saved = SavedRecords(options.results / f"{name}.steps", options.resume)
    with tempfile.TemporaryDirectory() as folder:
        write_folder(name, Path(folder))
        campaign = Campaign(Path(folder), saved)
        for mutant in campaign.sources.mutants:
            if mutant.lot >= options.share or not re.search(options.only, mutant.name):
                continue
            if name in REPEATED and REPEATED[name].match(mutant.name):
                continue
            verdict = results.known(mutant)
            if not verdict or explained(mutant, verdict).fate.is_open:
                began, verdict = _cpu_seconds(), campaign.verdict(mutant, options.patience)
                results.add(mutant, verdict, _cpu_seconds() - began)
            yield mutant, explained(mutant, verdict).fate


def main(arguments: list[str] | None = None) -> int:
    options, mutants = _options(arguments), list[Mutant]()
    options.results.mkdir(parents=True, exist_ok=True)
    counts = {name: Counter[Fate]() for name in SETS if options.set in (None, name)}
    for name in counts:
        for mutant, fate in _fates(name, options):
            counts[name][fate] += 1
            mutants.append(mutant)
            if fate.is_open:
                print(f"{name}, line {mutant.line}, {fate.value}: {mutant.name}", flush=True)
    rows = [[fate.value, *(count[fate] for count in counts.values())] for fate in Fate]
    print(tabulate(rows, headers=list(counts)))
    if not options.set and not options.only and options.share >= 1:
        for reason in (r for r in reasons() if not any(map(r.covers, mutants))):
            print(f"A reason names a mutant that is gone: {reason.name}")
    return int(not mutants or any(fate.is_open for count in counts.values() for fate in count))


if __name__ == "__main__":
    sys.exit(main())
