"""What the model raises on bad input. Each message names the cause."""


class RlweError(ValueError):
    """Bad input of any kind."""


class ParameterError(RlweError):
    """A parameter set outside the supported limits."""


class InvalidKeyError(RlweError):
    """A malformed key: RLWE_ERR_KEY in C."""


class CiphertextError(RlweError):
    """A malformed ciphertext: RLWE_ERR_CIPHERTEXT in C."""
