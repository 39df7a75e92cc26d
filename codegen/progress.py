"""Shows on standard error how far a long command has come."""

import sys
import time

_ERASE_LINE = "\r\x1b[K"


class Progress:
    """Shows progress on one line of a terminal. A log gets a line for each long silence."""

    def __init__(self) -> None:
        self._is_terminal = bool(sys.stderr) and sys.stderr.isatty()
        self._last_shown = time.monotonic()

    def update(self, name: str, done: int, total: int) -> None:
        if time.monotonic() - self._last_shown < (0.2 if self._is_terminal else 10):
            return
        self._last_shown = time.monotonic()
        text = f"...   {name} {100 * done // total} %" if total else f"...   {name}"
        self._write(f"{_ERASE_LINE}{text}" if self._is_terminal else f"{text}\n")

    def clear(self) -> None:
        """Erases the line and ends the silence. Call it before printing anything else."""
        self._last_shown = time.monotonic()
        if self._is_terminal:
            self._write(_ERASE_LINE)

    @staticmethod
    def _write(text: str) -> None:
        if sys.stderr:
            print(text, end="", file=sys.stderr, flush=True)
