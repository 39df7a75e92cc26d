"""Lists what `prove` shows of the arithmetic in a ring's folder."""

from collections.abc import Iterator

from codegen.kernels import keccak
from codegen.kernels.liu import LiuPlan
from codegen.kernels.parts import plan_among
from codegen.kernels.ring.karatsuba import KaratsubaPlan
from codegen.kernels.ring.methods import HelperPrimes, OwnTransform
from codegen.kernels.ring.transforms import Convolver
from codegen.prove.arithmetic.bench import Claim
from codegen.prove.arithmetic.keccak import PermutationClaim
from codegen.prove.arithmetic.kernels import ASSUMPTIONS
from codegen.prove.contract import Reach
from codegen.schemes.ring.design import Build, RingDesign
from codegen.schemes.ring.karatsuba_claims import karatsuba_claims
from codegen.schemes.ring.kernel_claims import KernelClaims, convolver_claims, remainder_claims
from rlwe_ref.ntt import transform_of

_OTHERS = "the C that strings these kernels together, copying, and the check of packed values"


def reach_of(design: RingDesign, runs_assembly: bool) -> Reach:
    build = design.assembly
    if not (build and runs_assembly):
        return Reach([], ["the portable C"])
    claims, left_out = _own_kernels(design, build)
    claims += convolver_claims(_convolvers(design))
    if halving := plan_among(build.sources, KaratsubaPlan):
        claims += karatsuba_claims(halving)
    claims += remainder_claims(build.sources)
    if design.params.shake:
        claims.append(PermutationClaim(keccak.layout(design.profile)))
        left_out.append("the sponge around Keccak-f")
    return Reach(claims, [*left_out, _OTHERS], ASSUMPTIONS)


def _own_kernels(design: RingDesign, build: Build) -> tuple[list[Claim], list[str]]:
    ring = design.params.ring
    contracts = build.arithmetic.contracts
    public = {name: each for name, each in contracts.items() if name != "noise_transform"}
    own = KernelClaims(transform_of(ring), public)
    claims = [*own.transforms(), *own.elementwise()]
    if plan_among(build.sources, LiuPlan):
        return claims, ["the products pointwise and pointwise_add"]
    return [*claims, *(own.products() if ring.has_transform else ())], []


def _convolvers(design: RingDesign) -> Iterator[Convolver]:
    found: dict[str, Convolver] = {}
    for method in design.derived.methods.values():
        if isinstance(method, HelperPrimes):
            found |= {each.infix: each for each in method.plan(design.profile).helpers}
        elif isinstance(method, OwnTransform) and method.tuned:
            found[method.tuned.infix] = method.tuned
    return iter(found.values())
