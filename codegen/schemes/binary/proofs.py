"""This is the scheme's part in `prove`."""

from collections.abc import Mapping

from codegen.emit.scheme import Design
from codegen.kernels.binary import PrimesPlan
from codegen.kernels.parts import plan_among
from codegen.prove.arithmetic.kernels import ASSUMPTIONS
from codegen.prove.contract import Reach
from codegen.prove.findings import ProofPart
from codegen.schemes.lpr.proofs import LprProofs
from codegen.schemes.ring.kernel_claims import convolver_claims, remainder_claims


class BinaryLweProofs(LprProofs):
    secret_tables = (*LprProofs.secret_tables, "comb_rows")

    def reaches(self, design: Design, runs_assembly: bool) -> Mapping[ProofPart, Reach]:
        if runs_assembly and (plan := plan_among(design.sources, PrimesPlan)):
            claims = [*convolver_claims(plan.crt.helpers), *remainder_claims(design.sources)]
            others = "all other code: the AES streams, and the C that strings these together"
            return {ProofPart.ARITHMETIC: Reach(claims, [others], ASSUMPTIONS)}
        product = "the binary scheme's product, whose coefficients share bytes and carries"
        return {ProofPart.ARITHMETIC: Reach([], [product])}
