"""Errors that the command line reports in a line or two, with exit status 2."""

from rlwe_ref import RlweError


class GeneratorError(RlweError):
    """A request cannot be met. The message gives the cause and then the remedy."""


class MissingToolError(GeneratorError):
    """A compiler, library or optional package has to be installed first."""
