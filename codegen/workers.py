"""A pool of processes that stops at once when its owner does, and leaves nothing behind."""

import multiprocessing
import os
import signal
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager

from codegen.errors import GeneratorError


def cores() -> int:
    """Counts the processor's cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def worker_pool(
    count: int, start_method: str | None = None, prepare: Callable[[], None] | None = None
) -> Iterator[ProcessPoolExecutor]:
    """Gives workers that call `prepare` first. An exception in the `with` block ends them all."""
    bystanders = set(multiprocessing.active_children())
    context = multiprocessing.get_context(start_method)
    with (
        tempfile.TemporaryDirectory(prefix="rlwe-avr-", ignore_cleanup_errors=True) as scratch,
        ProcessPoolExecutor(count, context, _start_worker, (scratch, prepare)) as pool,
    ):
        try:
            yield pool
        except BrokenProcessPool:
            raise GeneratorError("a worker process was killed; is memory short?") from None
        except BaseException:
            for worker in set(multiprocessing.active_children()) - bystanders:
                worker.terminate()
            raise


def _start_worker(scratch: str, prepare: Callable[[], None] | None) -> None:
    """A worker leaves Ctrl-C and tidying up to its parent, and does not outlive it."""
    tempfile.tempdir = scratch
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # The pool would catch the exit that an inherited handler makes.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    if prepare:
        prepare()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
