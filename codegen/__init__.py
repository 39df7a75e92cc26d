"""Generates AVR assembly and C from the model in `rlwe_ref`.

The names in `__all__` are the public interface. Everything else may change.
"""

from codegen.api import describe, generate
from codegen.errors import GeneratorError
from codegen.kernels.sams2 import Sams2Plan, sams2_plan
from codegen.simulator import Call, Simulator
from codegen.version import __version__

__all__ = [
    "Call",
    "GeneratorError",
    "Sams2Plan",
    "Simulator",
    "__version__",
    "describe",
    "generate",
    "sams2_plan",
]
