"""The ring's part in `verify`: that of its kernels, and that of SHAKE."""

from codegen.schemes.ring import RingAlone
from codegen.schemes.ring.verification.kernels import KernelVerification
from codegen.schemes.shake.verification import ShakeVerification
from codegen.verify.joined import Joined


class RingAloneVerification(Joined):
    def __init__(self, scheme: RingAlone) -> None:
        kernels = KernelVerification(scheme, scheme.ring, scheme.params.small)
        shake = [(scheme.shake, ShakeVerification())] if scheme.shake else []
        super().__init__((scheme.kernels, kernels), *shake)
