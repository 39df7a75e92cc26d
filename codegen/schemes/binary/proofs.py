"""The scheme's part in `prove`."""

from codegen.emit.scheme import Design
from codegen.prove.contract import Reach
from codegen.schemes.lpr.proofs import LprProofs


class BinaryLweProofs(LprProofs):
    secret_tables = (*LprProofs.secret_tables, "comb_rows")

    def arithmetic(self, design: Design, runs_assembly: bool) -> Reach:
        return Reach(
            (), ("the binary scheme's product, whose coefficients share bytes and carries",)
        )
