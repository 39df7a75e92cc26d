"""These claims tell `prove` what each kernel of an ML-DSA folder must compute."""

from codegen.emit.scheme import Design
from codegen.kernels import keccak
from codegen.prove.arithmetic.keccak import PermutationClaim
from codegen.prove.arithmetic.kernels import ASSUMPTIONS
from codegen.prove.ciphers.poly1305 import mac_claims
from codegen.prove.contract import Reach
from codegen.prove.symbolic.placed import PLACES
from codegen.prove.symbolic.semantics import PROCESSOR


def reach_of(design: Design, runs_assembly: bool) -> Reach:
    mac = list(mac_claims(runs_assembly))
    if not runs_assembly:
        return Reach(mac, ["the rest of the portable C"], (PLACES, PROCESSOR))
    permutation = PermutationClaim(keccak.layout(design.profile))
    return Reach([permutation, *mac], ["all other code"], ASSUMPTIONS)
