"""What the model raises on bad input. Each message names the cause."""


class RlweError(ValueError):
    """Bad input of any kind."""


class ParameterError(RlweError):
    """A parameter set outside the supported limits."""


class InvalidKeyError(RlweError):
    """A malformed key: RLWE_ERR_KEY in C."""


class CiphertextError(RlweError):
    """A malformed ciphertext: RLWE_ERR_CIPHERTEXT in C."""


def quoted(value: object) -> str:
    """A caller's value, short enough for a message. Python refuses to print huge integers."""
    if isinstance(value, int) and value.bit_length() > 128:
        return "a huge number"
    return f"{value!r:.40}"
