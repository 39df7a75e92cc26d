"""What the model raises on bad input. Each message names the cause."""

import operator
from collections.abc import Mapping, Set
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np


class RlweError(ValueError):
    """The input is bad. Every other error here is a kind of this one."""


class ParameterError(RlweError):
    """The parameter set is outside the supported limits."""


class InvalidKeyError(RlweError):
    """The key is malformed. In C this is RLWE_ERR_KEY."""


class CiphertextError(RlweError):
    """The ciphertext is malformed. In C this is RLWE_ERR_CIPHERTEXT."""


class AuthenticationError(RlweError):
    """Reports a wrong signature, or a forged, damaged or replayed message: RLWE_ERR_AUTH in C."""


class UsageError(RlweError):
    """Options, a secret or a length that a call must not be used with: RLWE_ERR_USAGE in C."""


class WrongTypeError(RlweError, TypeError):
    """An argument has the wrong type. Callers may catch this as either of its bases."""


def check_type(what: str, value: object, expected: type, remedy: str) -> None:
    if not isinstance(value, expected):
        raise WrongTypeError(f"the {what} must be {remedy}, not {type(value).__name__}")


def plain(value: Any) -> Any:
    """Returns an integer or a bool of numpy's as Python's. Anything else stays as it is."""
    if isinstance(value, bool | np.bool_):
        return bool(value)
    with suppress(TypeError):
        return int(operator.index(value))
    return value


def make_plain(frozen: object) -> None:
    """Applies `plain` to each field of a frozen dataclass."""
    vars(frozen).update({name: plain(value) for name, value in vars(frozen).items()})


def as_integer(what: str, value: object) -> int:
    if type(number := plain(value)) is not int:
        raise WrongTypeError(f"{what} must be an integer, not {quoted(value)}")
    return number


def as_integers(what: str, values: Any, most: int) -> list[int]:
    """Returns the values as ints, and stops one past `most`, since they may never end."""
    try:
        if isinstance(values, Mapping | Set):  # they would give their keys, or in no order
            raise TypeError
        taken = list(islice(values, most + 1))
    except TypeError:
        raise WrongTypeError(
            f"{what} must be a sequence of integers, not {type(values).__name__}"
        ) from None
    try:
        return list(map(operator.index, taken))
    except TypeError:
        return [_bit_or_integer(f"value {i} of {what}", value) for i, value in enumerate(taken)]


def _bit_or_integer(what: str, value: Any) -> int:
    """A comparison of arrays gives numpy's bools, which unlike Python's are no integers."""
    return int(value) if isinstance(value, bool | np.bool_) else as_integer(what, value)


def check_bytes(what: str, data: object) -> None:
    if not isinstance(data, bytearray):
        check_type(what, data, bytes, "bytes")


def check_length(what: str, data: bytes, expected: int, error: type[RlweError]) -> None:
    check_bytes(what, data)
    if len(data) != expected:
        raise error(f"the {what} has {len(data)} bytes, but this parameter set needs {expected}")


def quoted(value: object) -> str:
    """Shortens a caller's value for a message. Python refuses to print huge integers."""
    if isinstance(value, int) and value.bit_length() > 128:
        return "a huge number"
    return f"{value!r:.40}"
