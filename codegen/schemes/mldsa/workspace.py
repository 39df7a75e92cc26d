"""How the calls of ML-DSA lay out their memory, and the constants that follow from that."""

from dataclasses import dataclass
from math import ceil, floor, log2
from typing import ClassVar

from codegen.kernels import keccak, poly1305, wide
from codegen.kernels.signature import SignaturePlan
from codegen.kernels.stack import Counted
from codegen.profiles import Profile
from rlwe_ref.mldsa import DsaParams
from rlwe_ref.mldsa.params import RING, packed_bytes
from rlwe_ref.ntt import transform_of

_HASH = 64
_FORGERY_BITS = 64  # a changed reading may pass once in 2^64 times
# Two messages of L blocks get Poly1305 tags with a chosen difference for at most 8 L of its keys.
_KEYS_A_BLOCK = 8


def word_bytes(profile: Profile) -> int:
    """Returns the size of one value in the build of this profile."""
    return 3 if profile.has_assembly else 4


@dataclass(frozen=True)
class Workspace:
    params: DsaParams
    keeps_transforms: bool  # of s1 and z, which are otherwise transformed again for each row

    chunk: ClassVar[int] = 16
    key_places: ClassVar = (("", "IN_RAM"), ("_P", "IN_NEAR_FLASH"))

    def __post_init__(self) -> None:
        parts = (self.params.challenge_bytes, packed_bytes(self.params.z_bits))
        if any(size % poly1305.BLOCK_BYTES for size in parts):
            raise ValueError("a part of the signature does not fill Poly1305's blocks")

    def pairs_columns(self, profile: Profile) -> bool:
        """Says whether this build's verification multiplies two entries of a row at a time."""
        return self.keeps_transforms and profile.has_assembly

    def factor(self, value: int) -> int:
        """Returns what `add_multiples` must be given, to multiply by the value."""
        return value * wide.RADIX % self.params.q

    @property
    def root_powers(self) -> list[list[int]]:
        """Quarter i of a transform is a remainder modulo x^64 − root. These are its powers."""
        twiddles = transform_of(RING).twiddles
        roots = [sign * twiddles[node] for node in (2, 3) for sign in (1, -1)]
        return [[self.factor(root**power) for power in (1, 2, 3)] for root in roots]

    @property
    def _whole_tag_bits(self) -> float:
        blocks = packed_bytes(self.params.z_bits) // poly1305.BLOCK_BYTES
        return poly1305.CLAMP.bit_count() - log2(_KEYS_A_BLOCK * blocks)

    @property
    def tag_bytes(self) -> int:
        """Each byte that is left out lets 256 times as many differences pass."""
        return ceil(poly1305.BLOCK_BYTES - (self._whole_tag_bits - _FORGERY_BITS) / 8)

    @property
    def forgery_bits(self) -> int:
        return floor(self._whole_tag_bits - 8 * (poly1305.BLOCK_BYTES - self.tag_bytes))

    def counted(self, profile: Profile, kernels: int) -> dict[str, Counted]:
        """Counts each function's stack in the build of this profile, given its deepest kernel's."""
        params, word = self.params, word_bytes(profile)
        sponge, mac = keccak.state_bytes(profile), poly1305.StateLayout().size(profile)
        poly, entry = params.n * word, self.chunk * word + sponge
        kept = poly * (params.ell if self.keeps_transforms else 1)
        verifier = poly + sponge + params.tau
        factor = SignaturePlan.group * word + 2 * (params.n + SignaturePlan.block)
        entries = 2 * entry + self.chunk * word if self.pairs_columns(profile) else entry
        quarters = poly // 4 + entry
        tags = (params.ell + 1) * self.tag_bytes + poly1305.BLOCK_BYTES
        signer = params.k * (poly + params.n // 8) + params.tau + params.challenge_bytes + _HASH
        buffers = {
            "digest_start": _HASH,
            "digest_start_sign": _HASH,
            "sign_derand": signer + poly + entry + _HASH,
            "sign_digest_derand": signer + poly + entry,
            "verify": verifier + kept + max(entries, factor),
            "verify_digest": verifier + kept + max(entries, factor),
        }
        buffers |= {f"{name}_P": size for name, size in buffers.items()}
        buffers |= {
            "keypair_derand": kept + poly + entry,
            "digest_add": 0,
            "digest_end": 0,
            "verify_PF": verifier + quarters,
            "verify_stream_derand_P": verifier + tags + quarters + mac + poly1305.BLOCK_BYTES,
        }
        return {name: Counted(size, kernels) for name, size in buffers.items()}
