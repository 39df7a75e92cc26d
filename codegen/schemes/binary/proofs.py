"""This is the scheme's part in `prove`."""

from collections.abc import Mapping

from codegen.emit.scheme import Design
from codegen.prove.contract import Reach
from codegen.prove.findings import ProofPart
from codegen.schemes.lpr.proofs import LprProofs


class BinaryLweProofs(LprProofs):
    secret_tables = (*LprProofs.secret_tables, "comb_rows")

    def reaches(self, design: Design, runs_assembly: bool) -> Mapping[ProofPart, Reach]:
        product = "the binary scheme's product, whose coefficients share bytes and carries"
        return {ProofPart.ARITHMETIC: Reach([], [product])}
