"""The standard streams, the exit statuses, and what commands say on standard error."""

import sys

STANDARD_STREAM = "-"  # as a file name
FAILED_CHECK = 1
BAD_INPUT = 2


def warn(*messages: str) -> None:
    for message in messages:
        say("warning", message)


def say(kind: str, message: str) -> None:
    """A file name or a pasted argument may hold control characters: keep them off the terminal."""
    shown = "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in message)
    if sys.stderr:  # were it closed, print would mix this into the output
        print(f"{kind}: {shown}", file=sys.stderr)
