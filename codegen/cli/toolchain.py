"""The options of the commands that build a folder: the user's own compiler and flags."""

from typing import Annotated

import typer

from codegen.sim.compiler import compiler_of as compiler_of

CompilerOption = Annotated[
    str | None,
    typer.Option("--cc", metavar="PROGRAM", help="Your own compiler, in place of avr-gcc."),
]
FlagsOption = Annotated[
    str,
    typer.Option(
        "--cflags", metavar="FLAGS", help="Your own flags, such as '-O2 -mrelax'. They follow -Os."
    ),
]
