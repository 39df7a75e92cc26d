"""The scheme's part in an Arduino library."""

from dataclasses import dataclass

from codegen.schemes.mlkem import MlKem


@dataclass(frozen=True)
class MlKemSketches:
    scheme: MlKem

    url = "https://doi.org/10.6028/NIST.FIPS.203"

    @property
    def keywords(self) -> tuple[str, ...]:
        return "encryption", "ml-kem" if self.scheme.preset else "module-lwe"

    @property
    def risks(self) -> str | None:
        return None if self.scheme.preset else "schemes/mlkem/risks.j2"

    @property
    def needs_identity(self) -> bool:
        return bool(self.scheme.preset)

    @property
    def sentence(self) -> str:
        messages = ", with HPKE for authenticated messages" if self.scheme.preset else ""
        return f"{self.scheme.summary}{messages}."

    @property
    def examples(self) -> dict[str, tuple[str, ...]]:
        keys = {"GenerateKeys": ("mlkem/GenerateKeys.ino",)}
        if not self.scheme.preset:
            return dict(keys)
        return {
            "Sensor": ("mlkem/Sensor.ino", "mlkem/Nap.h", "mlkem/Slip.h"),
            "Seal": ("mlkem/Seal.ino",),
            "Open": ("mlkem/Open.ino",),
            **keys,
        }
