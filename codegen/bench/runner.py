"""Spreads jobs over the processor's cores, and shows progress on standard error."""

import multiprocessing
import os
import signal
import tempfile
import threading
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool

from codegen.bench.contract import Job
from codegen.bench.measure import measure
from codegen.bench.measurement import Measurement, Results
from codegen.errors import GeneratorError
from codegen.progress import Progress

_SHARE = 10  # seeds at a time, when workers share a job
_MOST_WORKERS = 8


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
    bystanders, progress = set(multiprocessing.active_children()), Progress()
    with (
        tempfile.TemporaryDirectory(prefix="rlwe-avr-", ignore_cleanup_errors=True) as scratch,
        ProcessPoolExecutor(workers, initializer=_start_worker, initargs=(scratch,)) as pool,
    ):
        try:
            futures = [pool.submit(measure, job, seeds) for job, seeds in shares]
            for done, future in enumerate(as_completed(futures), 1):
                future.result()  # fail at once
                progress.update("measuring", done, len(futures))
        except BrokenProcessPool:
            raise GeneratorError("a simulator process was killed; is memory short?") from None
        except BaseException:
            for worker in set(multiprocessing.active_children()) - bystanders:
                worker.terminate()
            raise
        finally:
            progress.clear()
    for (job, _), future in zip(shares, futures, strict=True):
        results[job].add(future.result())
    return results


def _start_worker(scratch: str) -> None:
    """A worker leaves Ctrl-C and tidying up to its parent, and does not outlive it."""
    tempfile.tempdir = scratch
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # The pool would catch the exit that an inherited handler makes.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
