"""A validated parameter set, and the sizes that follow from it."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass

from rlwe_ref.errors import ParameterError, check_type, plain, quoted
from rlwe_ref.noise import Binary, Noise
from rlwe_ref.rings import Ring, check_degree, check_integer, is_prime, nearest

DEGREES = tuple(1 << e for e in range(3, 12))
PRIME_LIMITS = (17, 1 << 23)
LARGEST_NARROW = (1 << 16) - 1  # a larger modulus is wide: its values do not fit 16 bits
BINARY_LIMITS = (128, 512)
DEFAULT_LABEL = "rlwe-avr"


@dataclass(frozen=True, init=False)
class Params:
    """Describes the ring Z_q[x]/(x^n + 1) and its noise.

    `aes_bits` (128 up to n = 256, else 256) only affects how a seed expands. `label` names the
    global polynomial, so both ends of a link need the same one.
    """

    n: int
    q: int
    noise: Noise
    aes_bits: int
    label: str

    def __init__(
        self,
        n: int,
        q: int,
        noise: Noise,
        *,
        aes_bits: int | None = None,
        label: str = DEFAULT_LABEL,
    ) -> None:
        if not isinstance(noise, Noise):
            raise ParameterError("the noise must be Gaussian(...), Binomial(k) or Binary()")
        n, q, aes_bits = map(plain, (n, q, aes_bits))
        check_degree(n, DEGREES)
        _check_modulus(n, q, noise)
        _check_label(label)
        if aes_bits is None:
            aes_bits = 128 if n <= 256 else 256
        if type(aes_bits) is not int or aes_bits not in (128, 256):
            raise ParameterError(f"there is no AES key of {quoted(aes_bits)} bits; use 128 or 256")
        vars(self).update(n=n, q=q, noise=noise, aes_bits=aes_bits, label=label)

    @property
    def ring(self) -> Ring:
        return Ring(self.n, self.q)

    @property
    def is_binary(self) -> bool:
        """Whether this is Buchmann et al.'s scheme, which has no transform."""
        return isinstance(self.noise, Binary)

    @property
    def bits(self) -> int:
        """The width of a packed coefficient."""
        return (self.q - 1).bit_length()

    @property
    def is_wide(self) -> bool:
        return self.q > LARGEST_NARROW

    @property
    def word_bytes(self) -> int:
        """The size of the words that uniform values are drawn from."""
        return 3 if self.is_wide else 2

    @property
    def public_key_bytes(self) -> int:
        return self.n * self.bits // 8

    @property
    def secret_key_bytes(self) -> int:
        return self.message_bytes if self.is_binary else self.public_key_bytes

    @property
    def ciphertext_bytes(self) -> int:
        return 2 * self.public_key_bytes

    @property
    def message_bytes(self) -> int:
        return self.n // 8

    @property
    def seed_bytes(self) -> int:
        return self.aes_bits // 8

    def __str__(self) -> str:
        return f"n = {self.n}, q = {self.q}, noise {self.noise}"


def check_params(params: object) -> None:
    remedy = "a Params, such as preset() returns (ML-KEM's calls are in rlwe_ref.mlkem)"
    check_type("parameter set", params, Params, remedy)


def supported_primes(n: int) -> list[int]:
    """Returns every modulus below 2^16 that works at degree n with Gaussian or binomial noise."""
    from sympy import sieve

    primes = sieve.primerange(PRIME_LIMITS[0], LARGEST_NARROW + 1)
    return [int(q) for q in primes if q % (n // 2) == 1]


def primes_around(n: int, value: int) -> list[int]:
    """Returns the nearest moduli below and above a value that work at degree n, wide ones too."""
    low, high = PRIME_LIMITS
    candidates = range(1, high + 1, n // 2)
    below = reversed(candidates[: bisect_left(candidates, value)])
    above = candidates[bisect_right(candidates, value) :]
    found = (next((q for q in side if q >= low and is_prime(q)), 0) for side in (below, above))
    return [q for q in found if q]


def _check_modulus(n: int, q: int, noise: Noise) -> None:
    check_integer("q", q)
    if isinstance(noise, Binary):
        low, high = BINARY_LIMITS
        if not low <= q <= high:
            raise ParameterError(f"q = {q} does not suit binary noise; use {low} to {high}")
        return
    low, high = PRIME_LIMITS
    if not low <= q <= high:
        cause = f"is not from {low} to 2^23 = {high}"
    elif not is_prime(q):
        cause = "is not prime"
    elif q % (n // 2) != 1:
        cause = f"is not 1 modulo n/2 = {n // 2}, so it has no transform"
    else:
        return
    raise ParameterError(f"q = {q} {cause}; at n = {n}, use {nearest(q, primes_around(n, q))}")


def _check_label(label: str) -> None:
    if not isinstance(label, str):
        raise ParameterError("the label must be text")
    try:
        label.encode()
    except UnicodeEncodeError:
        raise ParameterError("the label is not valid UTF-8 text; retype it") from None
