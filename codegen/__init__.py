"""Generates AVR assembly and C from the model in `rlwe_ref`.

The names in `__all__` are the public interface. Everything else may change.
"""

from codegen.description import describe
from codegen.errors import GeneratorError
from codegen.generator import generate
from codegen.version import __version__

__all__ = ["GeneratorError", "__version__", "describe", "generate"]
