"""Lets a group of renames finish before the process stops."""

import contextlib
import signal
from collections.abc import Iterator


@contextlib.contextmanager
def signals_held() -> Iterator[None]:
    """Delays requests to stop. A signal mask would not: numpy's threads take what we block."""
    received: list[int] = []
    previous = {}
    with contextlib.suppress(ValueError):  # only the main thread may set handlers
        for name in ("SIGINT", "SIGTERM", "SIGHUP"):
            if number := getattr(signal, name, None):
                previous[number] = signal.signal(number, lambda got, _: received.append(got))
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
        for number in received:
            signal.raise_signal(number)
