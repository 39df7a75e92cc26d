"""The scheme's part in an Arduino library."""

from dataclasses import dataclass

from codegen.schemes.lpr import Lpr


@dataclass(frozen=True)
class LprSketches:
    scheme: Lpr

    keywords = ("encryption", "ring-lwe")
    url = "https://eprint.iacr.org/2015/410"
    risks = "schemes/lpr/risks.j2"
    needs_identity = False

    @property
    def sentence(self) -> str:
        return f"Ring-LWE public-key encryption: {self.scheme.params}."

    @property
    def examples(self) -> dict[str, tuple[str, ...]]:
        return {
            "GenerateKeys": ("GenerateKeys.ino",),
            "Encrypt": ("lpr/Encrypt.ino",),
            "Decrypt": ("lpr/Decrypt.ino",),
        }
