"""The gateway's threads. Each waits for one thing, and a failure in any ends them all."""

import threading
import time
from collections.abc import Callable
from typing import NoReturn

POLL_SECONDS = 0.2  # how soon a waiting thread notices that it is to stop
_GRACE_SECONDS = 2


class Crew:
    def __init__(self) -> None:
        self._stopping = threading.Event()
        self._failures: list[BaseException] = []
        self._awaited: list[threading.Thread] = []
        threading.excepthook = self._fail  # which also covers the threads that libraries start

    @property
    def is_stopping(self) -> bool:
        return self._stopping.is_set()

    def pause(self, seconds: float) -> None:
        self._stopping.wait(seconds)

    def start(self, job: Callable[[], None], *, is_awaited: bool = True) -> None:
        thread = threading.Thread(target=job, daemon=True)
        thread.start()
        if is_awaited:
            self._awaited.append(thread)

    def wait(self) -> NoReturn:
        """Raises the first failure. Signals arrive here, and so never in the middle of a job."""
        while not self._failures:
            time.sleep(POLL_SECONDS)
        raise self._failures[0]

    def stop(self) -> None:
        """Lets the jobs finish their step, unless a reader or a broker keeps them waiting."""
        self._stopping.set()
        deadline = time.monotonic() + _GRACE_SECONDS
        for thread in self._awaited:
            thread.join(max(0, deadline - time.monotonic()))

    def _fail(self, failure: threading.ExceptHookArgs) -> None:
        self._failures.append(failure.exc_value or failure.exc_type())
        self._stopping.set()
