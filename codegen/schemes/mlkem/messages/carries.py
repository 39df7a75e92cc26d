"""Ciphertexts that take Poly1305 to the edges of its arithmetic, which no random one comes near."""

from collections.abc import Iterator
from itertools import count
from random import Random

from Crypto.Cipher import ChaCha20

from codegen.kernels.poly1305 import BLOCK_BYTES, CLAMP, PRIME, PRIME_GAP, ShortLimbs
from rlwe_ref.hpke.schedule import Keys

_ONE = 1 << 8 * BLOCK_BYTES  # what follows each block
_WORD_BITS = 32
_CIPHER_BLOCK_BYTES = 64


def key_stream(keys: Keys, number: int, block: int, length: int) -> bytes:
    cipher = ChaCha20.new(key=keys.key, nonce=keys.nonce(number))
    cipher.seek(block * _CIPHER_BLOCK_BYTES)
    return cipher.encrypt(bytes(length))


def one_time_key(keys: Keys, number: int) -> tuple[int, int]:
    """Returns Poly1305's r and s for the message with this number."""
    s, r = divmod(int.from_bytes(key_stream(keys, number, 0, 2 * BLOCK_BYTES), "little"), _ONE)
    return r & CLAMP, s


def number_with_largest_r(keys: Keys, among: int) -> int:
    def least_word(number: int) -> int:
        r, _ = one_time_key(keys, number)
        return min((r >> shift) % (1 << _WORD_BITS) for shift in range(0, 128, _WORD_BITS))

    return max(range(among), key=least_word)


def edges(s: int) -> list[int]:
    """Lists values of h: around p, where adding s carries all the way, and at each limb's end."""
    around_prime = [*range(PRIME_GAP + 1), PRIME - 1, PRIME - PRIME_GAP, PRIME - PRIME_GAP - 1]
    widths = (_WORD_BITS, ShortLimbs.bits)
    limbs = sorted({1 << bits for width in widths for bits in range(width, 130, width)})
    return [*around_prime, _ONE - s, _ONE - s - 1, *limbs, *(limb - 1 for limb in limbs)]


def ciphertexts(
    keys: Keys, number: int, random: Random, stride: int, repeats: int
) -> Iterator[bytes]:
    """Yields ciphertexts for no aad. Past those around p, only every `stride`th edge is taken.

    The `repeats` all end in subtracting p, where a carry comes once in some fifty times.
    """
    r, s = one_time_key(keys, number)
    inverse, all_ones, values = pow(r, -1, PRIME), b"\xff" * BLOCK_BYTES, edges(s)
    yield from (all_ones * 8, bytes(8 * BLOCK_BYTES))
    lengths = _ONE + (2 * BLOCK_BYTES << 64)
    for h in values[: PRIME_GAP + 2] + values[PRIME_GAP + 2 :: stride]:
        yield _two_blocks(r, (h * inverse - lengths) * inverse, random)  # the last h
        yield _two_blocks(r, h * inverse, random) + all_ones  # h before a block that carries
    for h in range(repeats):
        yield _two_blocks(r, (h % PRIME_GAP * inverse - lengths) * inverse, random)


def _two_blocks(r: int, total: int, random: Random) -> bytes:
    """Finds two blocks with h + block = `total` at the second. One first block in four will do."""
    firsts = (random.randrange(_ONE) for _ in count())
    pairs = ((first, (total - (first + _ONE) * r - _ONE) % PRIME) for first in firsts)
    pair = next(pair for pair in pairs if pair[1] < _ONE)
    return b"".join(block.to_bytes(BLOCK_BYTES, "little") for block in pair)
