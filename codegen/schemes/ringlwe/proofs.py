"""This is the scheme's part in `prove`."""

from collections.abc import Mapping

from codegen.emit.scheme import Design
from codegen.kernels.sampler import PAPER_PROFILES
from codegen.prove.contract import Disclosure, Reach
from codegen.prove.findings import ProofPart
from codegen.schemes.lpr.proofs import LprProofs
from codegen.schemes.ring import proofs as kernels
from codegen.schemes.ringlwe.claims import reach_of
from rlwe_ref import Gaussian

_WALKS = {
    "long_walk": Disclosure(
        "whether each Knuth-Yao walk needs more than its first byte", profiles=PAPER_PROFILES
    ),
    "walk": Disclosure(
        "the steps of each walk that does, and so its magnitude, but not its sign",
        profiles=PAPER_PROFILES,
    ),
}


class RingLweProofs(LprProofs):
    secret_tables = (
        *LprProofs.secret_tables,
        "ky_first",
        "ones",
        "aes_sbox_copy",
        "noise",
        "noise_ring",
    )
    linked_tables = ("ky_pages", "ky_counts", "ky_leaves")

    @property
    def disclosures(self) -> Mapping[str, Disclosure]:
        walks = _WALKS if isinstance(self.scheme.params.noise, Gaussian) else {}
        return {**kernels.DISCLOSURES, **super().disclosures, **walks}

    def reaches(self, design: Design, runs_assembly: bool) -> Mapping[ProofPart, Reach]:
        return {ProofPart.ARITHMETIC: reach_of(self.scheme.params, design, runs_assembly)}
