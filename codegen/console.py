"""What commands say on standard error."""

import sys


def warn(*messages: str) -> None:
    for message in messages:
        say("warning", message)


def say(kind: str, message: str) -> None:
    """A file name or a pasted argument may hold control characters: keep them off the terminal."""
    shown = "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in message)
    print(f"{kind}: {shown}", file=sys.stderr)
