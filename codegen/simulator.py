"""The public way to call the functions of a generated folder from Python."""

import os
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

from codegen.api import open_folder
from codegen.chips.devices import DEFAULT_MCU
from codegen.errors import GeneratorError
from rlwe_ref.errors import WrongTypeError, check_type, quoted


@dataclass(frozen=True)
class Call:
    """Holds what came of one simulated call."""

    result: int  # what the function returned, or 0 if it returns nothing
    outputs: dict[str | int, Any]  # what it wrote, by the argument's name or position
    cycles: int  # from the call instruction to the return, both included
    stack_bytes: int  # at the deepest, with the return address


class Simulator:
    """Compiles a generated folder as it is on disk, and calls its functions on a simulated chip."""

    def __init__(
        self,
        folder: str | os.PathLike[str],
        mcu: str = DEFAULT_MCU,
        *,
        cc: str | None = None,
        cflags: str = "",
    ) -> None:
        # Every command imports this module, and most of them never simulate.
        from codegen.sim import build_library
        from codegen.sim.compiler import compiler_of
        from codegen.sim.python_calls import Caller

        if not isinstance(folder, str | os.PathLike):
            raise WrongTypeError(f"{quoted(folder)} is not a path; give the `out` of generate")
        for what, text in (("mcu", mcu), ("compiler", "" if cc is None else cc), ("flags", cflags)):
            check_type(what, text, str, "text")
        self._folder = open_folder(folder)
        library = build_library(self._folder, mcu, compiler=compiler_of(cc, cflags))
        self._caller = Caller(library.target)

    @property
    def functions(self) -> dict[str, tuple[str, ...]]:
        """The functions of the public header, each with the names of the inputs that it takes."""
        return self._caller.signatures

    def call(self, function: str, /, *arguments: object, **inputs: object) -> Call:
        """Calls a function, named with or without the folder's prefix.

        One of the public header takes its inputs by name. Any other takes all of its arguments in
        order, since nothing describes them.
        """
        check_type("function's name", function, str, "text")
        prefix, caller = f"{self._folder.manifest.prefix}_", self._caller
        name = function if function in self.functions else function.removeprefix(prefix)
        if name in self.functions:
            if arguments:
                raise WrongTypeError(f"{name} takes its inputs by name: {caller.usage(name)}")
            called = caller.by_name(name, inputs)
        elif symbol := next((s for s in (prefix + name, function) if s in caller.symbols), None):
            if inputs:
                raise WrongTypeError(f"{name} is internal, so give its arguments in order, unnamed")
            called = caller.in_order(symbol, arguments)
        else:
            internal = (s.removeprefix(prefix) for s in caller.symbols if s.startswith(prefix))
            close = get_close_matches(name[:80], {*self.functions, *internal})
            hint = f"did you mean {' or '.join(close)}?" if close else "see `functions`"
            raise GeneratorError(f"{self._folder.path} has no function {quoted(function)}; {hint}")
        result, outputs, run = called
        return Call(result, outputs, run.cycles, run.stack_bytes)

    def __repr__(self) -> str:
        return f"Simulator({str(self._folder.path)!r}, {self._caller.target.mcu!r})"
