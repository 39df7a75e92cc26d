"""The AES-CTR streams that all noise is drawn from."""

from codegen.plan.aes import Aes
from codegen.plan.parts import Part, Source
from rlwe_ref import Params
from rlwe_ref.streams import BLOCK_BYTES

_PORTABLE_FRAMES = 88  # two nested calls at -O0, with a copy of the block


def part(params: Params, profile: str) -> Part:
    aes = Aes(params.seed_bytes)
    if profile != "portable":
        return Part((), 0)
    source = Source("_portable_aes.c", "portable/aes.c.j2", aes)
    return Part((source,), _PORTABLE_FRAMES + aes.key_bytes)


def state_bytes(params: Params, profile: str) -> int:
    """The size of the C type `prg`."""
    return BLOCK_BYTES + params.seed_bytes + 3
