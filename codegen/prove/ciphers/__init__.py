"""Proves that the linked ChaCha20 and Poly1305 are those of RFC 8439, in assembly or in C."""

from codegen.prove.arithmetic.bench import Claim
from codegen.prove.ciphers.chacha20 import BlockClaim
from codegen.prove.ciphers.poly1305 import mac_claims


def cipher_claims(is_assembly: bool) -> list[Claim]:
    return [BlockClaim(is_assembly), *mac_claims(is_assembly)]
