"""The device's side of rlwe_ref.mistaken_keys: what is plainly not a key."""

from dataclasses import dataclass

from codegen.chips.abi import RETURN_ADDRESS
from codegen.kernels.contract import Ring
from codegen.kernels.parts import Part, Source
from rlwe_ref.mistaken_keys import MOST_WITNESSES, SHORTEST_TEXT, witness_groups, witnesses
from rlwe_ref.ntt import Transform, bit_reverse

_SAVED = 4


@dataclass(frozen=True)
class NoiseProbe:
    """Finds a few coefficients of a key's inverse transform, which in a secret key are all small.

    The sums of equal groups of the key are a short transform. So with blocks of d, the sum of the
    d coefficients from k·n/groups on, which is witness k, is the sum over g of sum g times
    `weights[k · exponents[g] mod 2·groups]`, modulo q. Witness 0 is coefficient 0 alone.
    """

    layers: int
    block_size: int
    exponents: tuple[int, ...]
    weights: tuple[int, ...]
    witnesses: int  # how many coefficients must be small
    bound: int

    @classmethod
    def of(cls, transform: Transform, noise_bound: int) -> "NoiseProbe":
        q, bound = transform.q, transform.block_size * noise_bound
        count = witnesses(q, bound)
        assert count <= min(transform.blocks, MOST_WITNESSES)
        groups = witness_groups(count)
        root, scale = (
            pow(transform.psi, -transform.blocks // groups, q),
            pow(transform.blocks, -1, q),
        )
        return cls(
            transform.layers,
            transform.block_size,
            exponents=tuple(2 * bit_reverse(g, groups.bit_length() - 1) + 1 for g in range(groups)),
            weights=tuple(scale * pow(root, exponent, q) % q for exponent in range(2 * groups)),
            witnesses=count,
            bound=bound,
        )


@dataclass(frozen=True)
class KeyChecks:
    ring: Ring
    public_text_bytes: int  # how many bytes tell text from a key; 0 if the key has too few
    secret_text_bytes: int
    probe: NoiseProbe | None
    in_line: int  # bytes of a secret key to a turn of the loop that reads them

    shortest_text = SHORTEST_TEXT


def part(plan: KeyChecks, *, portable: bool) -> Part:
    """For a wide modulus the C serves both builds: these checks are a small part of a call."""
    if portable:
        return Part((Source("_portable_keys.c", "kernels/keys/portable.c.j2", plan),))
    if plan.ring.is_wide:
        return Part(())
    # The name sorts after the page-aligned tables, so that these add nothing to their padding.
    source = Source("_wrong_keys.S", "kernels/keys/checks.S.j2", plan)
    return Part((source,), 3 * RETURN_ADDRESS + (_SAVED if plan.probe else 0))
