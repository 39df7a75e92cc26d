"""The file that the link adds to a folder, and what its calls need of the stack."""

from dataclasses import dataclass

from codegen.kernels import keccak
from codegen.kernels.parts import Source
from codegen.kernels.stack import Counted
from codegen.profiles import Profile
from codegen.schemes.mlkem.link.interface import CONNECT, OFFSETS, SEND, STATE_BYTES, Phase
from rlwe_ref.link import cells, device, frames, secrecy
from rlwe_ref.link.frames import Kind
from rlwe_ref.link.secrecy import Flags, Label
from rlwe_ref.mlkem import KemParams


@dataclass(frozen=True)
class Link:
    params: KemParams

    state_bytes = STATE_BYTES
    identity_bytes, longest_ring = cells.IDENTITY_BYTES, cells.LONGEST_RING
    spared_bytes = KemParams.keypair_seed_bytes + frames.CRC_BYTES  # GenerateKeys has them
    cells = cells.Cells()

    @property
    def source(self) -> Source:
        """The C, which is the same for both builds."""
        return Source("_link.c", "schemes/link/link.c.j2", self)

    @property
    def constants(self) -> dict[str, int | str]:
        return {
            "RANK": self.params.k,
            "VECTOR_BYTES": self.params.k * self.params.poly_bytes,
            **_named(frames, "HEADER_BYTES CRC_BYTES SHORTEST_FRAME LONGEST_FRAME LONGEST_TEXT"),
            **_named(secrecy, "KEY_BYTES TAG_BYTES OVERHEAD BOOT_BYTES HELD_BYTES CHALLENGE_BYTES"),
            "OPENING_BYTES": secrecy.OPENING.size,
            **_named(cells, "LAP_BYTES LONGEST_RING"),
            **_named(device, "TRIES THINKING_MS MOST_QUIET"),
            "LAST_NUMBER": f"{device.LAST_NUMBER}u",
            "LONGEST_FRAME_MS": f"{device.LONGEST_FRAME_MS}u",
        }

    @property
    def enumerations(self) -> dict[str, dict[str, int | str]]:
        root = cells.IDENTITY_BYTES
        return {
            "The kinds, in a frame's first byte.": {
                kind.name: hex(kind << frames.KIND_SHIFT) for kind in Kind
            },
            "Its other bits, and where a frame has its body's length.": {
                "ANSWER": hex(frames.ANSWER),
                "LAST": hex(frames.LAST),
                "LENGTH_AT": frames.HEADER_BYTES - 1,
            },
            "The labels of F.": {label.name: label.value for label in Label},
            "A message's flags.": {k: v.value for k, v in Flags.__members__.items() if v},
            "What follows the key in a link.": dict(OFFSETS),
            "Its state. Each quiet reading since the last answer adds one to OPEN.": {
                phase.name: phase.value for phase in Phase
            },
            "The store.": {
                "PSK_CELL": 2,
                "ROOT_CELL": root,
                "LAPS_CELL": root + secrecy.KEY_BYTES,
                "RING_CELL": root + self.cells.fixed_bytes,
            },
        }

    def counted(self, profile: Profile, encapsulation: Counted) -> dict[str, Counted]:
        code, (buffers, kernels, _) = f"link {profile}", encapsulation
        return {
            CONNECT: Counted(buffers + device.SUMMARY_BYTES, kernels, code),
            SEND: Counted(keccak.state_bytes(profile), keccak.part(profile).stack_bytes, code),
        }


def _named(module: object, names: str) -> dict[str, int]:
    return {name: getattr(module, name) for name in names.split()}
