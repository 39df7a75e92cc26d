"""The files that HPKE adds to a folder, and what its calls need of the stack."""

from dataclasses import dataclass

from codegen.kernels import chacha20, keccak, poly1305
from codegen.kernels.parts import Part, Source
from codegen.kernels.stack import Counted
from codegen.profiles import Profile
from codegen.schemes.mlkem.messages import context
from rlwe_ref.hpke import schedule
from rlwe_ref.mlkem import KemParams

_OPTIONS_BYTES, _ARGUMENT_BYTES = 12, 16


@dataclass(frozen=True)
class Messages:
    params: KemParams

    context_bytes = context.CONTEXT_BYTES
    offsets = context.OFFSETS
    states = tuple(context.State)
    keys_bytes = context.KEYS_BYTES
    secret_bytes = context.KEYS_BYTES + schedule.EXPORTER_BYTES
    shortest_psk = schedule.SHORTEST_PSK
    reply_context = schedule.REPLY_CONTEXT
    poly1305 = poly1305.StateLayout()

    @property
    def source(self) -> Source:
        """The C, which is the same for both builds."""
        return Source("_hpke.c", "schemes/hpke/hpke.c.j2", self)

    @property
    def secret_label(self) -> bytes:
        return self._labelled(schedule.SECRET_LABEL) + self.secret_bytes.to_bytes(2, "big")

    @property
    def export_label(self) -> bytes:
        return self._labelled(schedule.EXPORT_LABEL)

    def parts(self, profile: Profile) -> tuple[Part, Part]:
        return chacha20.part(profile), poly1305.part(profile)

    def counted(self, profile: Profile) -> dict[str, Counted]:
        sponge = keccak.state_bytes(profile) + _OPTIONS_BYTES
        deriving = Counted(sponge, keccak.part(profile).stack_bytes)
        cipher = (
            _ARGUMENT_BYTES + chacha20.POSITION_BYTES + schedule.TAG_BYTES + chacha20.BLOCK_BYTES
        )
        kernels = max(part.stack_bytes for part in self.parts(profile))
        sealing = Counted(cipher + self.poly1305.size(profile), kernels)
        return {
            **dict.fromkeys(("sender_start", "export", "reply_sender_start_derand"), deriving),
            **dict.fromkeys(("receiver_start", "reply_receiver_start"), deriving),
            **dict.fromkeys(("seal", "open"), sealing),
        }

    def _labelled(self, label: bytes) -> bytes:
        suite = schedule.suite_id(self.params)
        return schedule.VERSION_LABEL + suite + len(label).to_bytes(2, "big") + label
