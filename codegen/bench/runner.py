"""Spreads jobs over the processor's cores, and shows progress on standard error."""

import multiprocessing
import os
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool

from codegen.bench.measure import measure
from codegen.bench.measurement import Job, Measurement, Results
from codegen.console import say
from codegen.errors import GeneratorError

_SHARE = 10  # seeds at a time, when workers share a job
_MOST_WORKERS = 8
_SECONDS_BETWEEN_LINES = 10


def run_jobs(jobs: Iterable[Job]) -> Results:
    """Of equal jobs, the first counts."""
    results = {job: Measurement(job) for job in dict.fromkeys(jobs)}
    workers = min(os.cpu_count() or 1, _MOST_WORKERS)
    # Every worker that has a share in a job builds it, so share only when jobs are few.
    shares = [
        (job, range(job.seeds)[start : start + size])
        for job in results
        for size in [_SHARE if len(results) < workers else job.seeds]
        for start in range(0, job.seeds, size)
    ]
    bystanders = set(multiprocessing.active_children())
    with (
        tempfile.TemporaryDirectory(prefix="rlwe-avr-", ignore_cleanup_errors=True) as scratch,
        ProcessPoolExecutor(workers, initializer=_start_worker, initargs=(scratch,)) as pool,
    ):
        try:
            futures = [pool.submit(measure, job, seeds) for job, seeds in shares]
            for future in _with_progress(futures):
                future.result()  # fail at once
        except BrokenProcessPool:
            raise GeneratorError("a simulator process was killed; is memory short?") from None
        except BaseException:
            for worker in set(multiprocessing.active_children()) - bystanders:
                worker.terminate()
            raise
    for (job, _), future in zip(shares, futures, strict=True):
        results[job].add(future.result())
    return results


def _start_worker(scratch: str) -> None:
    """A worker leaves Ctrl-C and tidying up to its parent, and does not outlive it."""
    tempfile.tempdir = scratch
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(
        signal.SIGTERM, signal.SIG_DFL
    )  # the pool would catch an inherited handler's exit
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _with_progress(futures: Sequence[Future[Measurement]]) -> Iterator[Future[Measurement]]:
    """A bar on a terminal, and elsewhere a line now and then."""
    from rich.console import Console
    from rich.progress import track

    console, total = Console(stderr=True), len(futures)
    if sys.stderr and console.is_terminal:
        yield from track(as_completed(futures), "Measuring", total, console=console, transient=True)
        return
    last_line = time.monotonic()
    for done, future in enumerate(as_completed(futures), 1):
        yield future
        if time.monotonic() - last_line >= _SECONDS_BETWEEN_LINES:
            say("measuring", f"{done} of {total}")
            last_line = time.monotonic()
