"""The scheme's part in an Arduino library."""

from dataclasses import dataclass

from codegen.schemes.mldsa import MlDsa


@dataclass(frozen=True)
class MlDsaSketches:
    scheme: MlDsa

    url = "https://doi.org/10.6028/NIST.FIPS.204"
    keywords = ("signature", "ml-dsa")
    risks = None
    needs_identity = False

    @property
    def sentence(self) -> str:
        return f"{self.scheme.summary}: signatures, with verification in 2 KiB of RAM."

    @property
    def examples(self) -> dict[str, tuple[str, ...]]:
        return {name: (f"mldsa/{name}.ino",) for name in ("CheckSettings", "SignReadings")}
