"""The scheme's part in `verify`: those of the KEM, the messages, the link and SHAKE."""

from codegen.schemes.mlkem import MlKem
from codegen.schemes.mlkem.link.verification import LinkVerification
from codegen.schemes.mlkem.messages.verification import MessagesVerification
from codegen.schemes.mlkem.verification.kem import KemVerification
from codegen.schemes.mlkem.verification.unprepared import UnpreparedVerification
from codegen.schemes.shake.verification import ShakeVerification
from codegen.verify.joined import Joined


class MlKemVerification(Joined):
    def __init__(self, scheme: MlKem) -> None:
        messages = (scheme.messages, MessagesVerification(scheme.params))
        link = (scheme.link, LinkVerification(scheme.params))
        super().__init__(
            (scheme.whole + scheme.streamed, KemVerification(scheme)),
            (scheme.unprepared, UnpreparedVerification(scheme)),
            *([messages, link] if scheme.preset else ()),
            (scheme.shake, ShakeVerification()),
        )
