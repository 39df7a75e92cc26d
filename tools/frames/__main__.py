"""`make frames`: measures the frames of compiled C, and writes codegen/kernels/frames.csv.

    python -m tools.frames [SCHEME ...] [--quick | --all] [--tighten]

A row that still covers its measurements stays as it is, so that no program changes without need.
"""

import argparse
import csv
import multiprocessing
import sys
from collections.abc import Iterable, Mapping
from itertools import chain, groupby

from codegen.kernels.stack import FRAMES_FILE, Frames, Row, frames_table
from tools.frames.measure import Measured, measure
from tools.frames.samples import SETS, Sample, every_sample, quick_samples, usual_samples
from tools.frames.table import fitted, rows_in_use

_MOST_PASSES = 5


def measure_all(samples: Iterable[Sample]) -> list[Measured]:
    """Measures the samples in fresh processes, which read the table as it now is."""
    folders = [list(builds) for _, builds in groupby(samples, key=lambda s: (s.params, s.profile))]
    with multiprocessing.get_context("spawn").Pool() as pool:
        return list(chain.from_iterable(pool.imap_unordered(measure, folders)))


def write(table: Mapping[Row, Frames]) -> None:
    with FRAMES_FILE.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow((*Row._fields, *Frames._fields))
        writer.writerows((*row, *frames) for row, frames in sorted(table.items()))
    frames_table.cache_clear()


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("schemes", nargs="*", help=f"all of these by default: {', '.join(SETS)}")
    effort = parser.add_mutually_exclusive_group()
    effort.add_argument("--quick", action="store_true", help="three builds of each folder")
    effort.add_argument("--all", action="store_true", help="every option on every device")
    parser.add_argument("--tighten", action="store_true", help="lower rows that have room too")
    args = parser.parse_args(argv)
    if unknown := set(args.schemes) - set(SETS):
        parser.error(f"there is no scheme {min(unknown)}; see --help")
    if args.quick and args.tighten:
        parser.error("--quick measures too little to lower a row; leave out one of the two")
    chosen = quick_samples if args.quick else every_sample if args.all else usual_samples
    samples = [sample for scheme in args.schemes or SETS for sample in chosen(scheme)]
    before = dict(frames_table())
    table = {row: before[row] for row in rows_in_use() & before.keys()}
    kept = {} if args.tighten else dict(table)
    # A function that calls a public one reaches as deep as that one wipes, which its row decides.
    for _ in range(_MOST_PASSES):
        print(f"Measuring {len(samples)} builds", flush=True)
        measured = measure_all(samples)
        rows = fitted(measured, kept)
        changed = {row.code for row, frames in rows.items() if frames != table.get(row)}
        write(table := table | rows)
        again = {found.sample for found in measured if found.row.code in changed}
        if not (samples := [sample for sample in samples if sample in again]):
            break
    else:
        parser.error("the rows keep changing, so a function's stack depends on its own row")
    for row, frames in sorted(table.items()):
        if frames != before.get(row):
            print(f"{': '.join(row)} was {tuple(before.get(row, ()))} and is {tuple(frames)}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
