"""The scheme's part in `verify`: that of the signatures, and that of SHAKE."""

from codegen.schemes.mldsa import MlDsa
from codegen.schemes.mldsa.verification.calls import SignatureVerification
from codegen.schemes.shake.verification import ShakeVerification
from codegen.verify.joined import Joined


class MlDsaVerification(Joined):
    def __init__(self, scheme: MlDsa) -> None:
        super().__init__(
            (scheme.shake, ShakeVerification()),
            (scheme.signatures, SignatureVerification(scheme)),
        )
