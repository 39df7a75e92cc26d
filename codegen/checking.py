"""Runs, verifies and proves a generated folder, given its path.

library = load("generated/rlwe256")
called = library.invoke("keypair_derand", {"seed": bytes(16)})
pk, cycles = called.outputs["pk"], called.run.cycles
"""

import os
from collections.abc import Iterator
from typing import Any

from codegen.api import open_folder
from codegen.chips.devices import DEFAULT_MCU
from codegen.prove.contract import Proofs, Provable
from codegen.prove.folder import build_provable
from codegen.schemes import part_of
from codegen.sim import build_library
from codegen.sim.compiler import USUAL, Compiler
from codegen.verify import folder as verifier
from codegen.verify.contract import Verification
from codegen.verify.session import Finding
from codegen.verify.subject import Subject

_Path = str | os.PathLike[str]


def load(path: _Path, mcu: str = DEFAULT_MCU, **options: Any) -> Subject:
    """Builds the folder with the options of `build_library`."""
    folder = open_folder(path)
    target = build_library(folder, mcu, **options).target
    return Subject(target, model=part_of(folder.scheme, Verification))


def verify(path: _Path, *arguments: Any, **options: Any) -> Iterator[Finding]:
    """Takes the further arguments of `codegen.verify.folder.verify`."""
    folder = open_folder(path)
    return verifier.verify(folder, part_of(folder.scheme, Verification), *arguments, **options)


def provable(path: _Path, mcu: str = DEFAULT_MCU, compiler: Compiler = USUAL) -> Provable:
    """Builds the folder for `codegen.prove.folder.prove`."""
    folder = open_folder(path)
    parts = part_of(folder.scheme, Verification), part_of(folder.scheme, Proofs)
    return build_provable(folder, *parts, mcu, compiler)
