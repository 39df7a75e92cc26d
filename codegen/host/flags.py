"""Options that the host commands share."""

from typing import Annotated

import typer

Hex = Annotated[bool, typer.Option("--hex", help="Write hex instead of raw bytes.")]
Force = Annotated[bool, typer.Option("--force", help="Replace --out if it exists.")]
Out = Annotated[
    str, typer.Option("--out", metavar="FILE", help="The file to write, or - for standard output.")
]
