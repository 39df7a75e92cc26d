"""A seed expands to one AES-CTR key stream for each noise polynomial."""

from collections.abc import Iterator
from enum import IntEnum

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

BLOCK_BYTES = 16


class Stream(IntEnum):
    """Separate streams let an implementation sample the polynomials in any order."""

    R1 = 1
    R2 = 2
    E1 = 3
    E2 = 4
    E3 = 5


def key_stream(seed: bytes, stream: int) -> Iterator[int]:
    """The endless bytes of a stream, whose first counter block is its number and 15 zeros."""
    counter = bytes([stream]).ljust(BLOCK_BYTES, b"\0")
    encryptor = Cipher(algorithms.AES(seed), modes.CTR(counter)).encryptor()
    while True:
        yield from encryptor.update(bytes(BLOCK_BYTES))


def bits_of(source: Iterator[int]) -> Iterator[int]:
    """The bits of each byte, lowest first. A byte is taken only once one of its bits is needed."""
    for byte in source:
        for position in range(8):
            yield byte >> position & 1
