"""The gateway's threads. Each waits for one thing, and a failure in any ends them all."""

import functools
import time
from collections.abc import Callable
from threading import Event, Thread
from typing import NoReturn, ParamSpec

POLL_SECONDS = 0.2  # how soon a waiting thread notices that it is to stop
_GRACE_SECONDS = 2
_Arguments = ParamSpec("_Arguments")


class Crew:
    def __init__(self) -> None:
        self._stopping = Event()
        self._failures: list[Exception] = []
        self._awaited: list[Thread] = []

    @property
    def is_stopping(self) -> bool:
        return self._stopping.is_set()

    def pause(self, seconds: float) -> None:
        self._stopping.wait(seconds)

    def start(self, job: Callable[[], None], *, is_awaited: bool = True) -> None:
        thread = Thread(target=self.guarded(job), daemon=True)
        thread.start()
        if is_awaited:
            self._awaited.append(thread)

    def guarded(self, job: Callable[_Arguments, None]) -> Callable[_Arguments, None]:
        """Makes a failure end the gateway, also in a thread that a library has started."""

        @functools.wraps(job)
        def run(*arguments: _Arguments.args, **named: _Arguments.kwargs) -> None:
            try:
                job(*arguments, **named)
            except Exception as failure:
                self._failures.append(failure)
                self._stopping.set()
                raise SystemExit from None  # which ends a thread without a traceback

        return run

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
