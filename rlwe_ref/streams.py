"""A seed expands to one AES-CTR key stream for each noise polynomial."""

from collections.abc import Iterator
from enum import IntEnum

from Crypto.Cipher import AES

BLOCK_BYTES = 16
_READ_AHEAD = 16 * BLOCK_BYTES  # a call costs more than its blocks do


class Stream(IntEnum):
    """Names the streams, which let an implementation sample the polynomials in any order."""

    R1 = 1
    R2 = 2
    E1 = 3
    E2 = 4
    E3 = 5


def key_stream(seed: bytes, stream: int) -> Iterator[int]:
    """Yields a stream's endless bytes. Its first counter block is its number and 15 zeros."""
    counter = bytes([stream]).ljust(BLOCK_BYTES, b"\0")
    cipher = AES.new(seed, AES.MODE_CTR, nonce=b"", initial_value=counter)
    while True:
        yield from cipher.encrypt(bytes(_READ_AHEAD))


def bits_of(source: Iterator[int]) -> Iterator[int]:
    """Yields each byte's bits, lowest first. A byte is taken only once a bit of it is needed."""
    for byte in source:
        for position in range(8):
            yield byte >> position & 1
