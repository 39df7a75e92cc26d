"""What generated/ holds. `make generated` runs this to write it again."""

from pathlib import Path

from codegen import generate
from codegen.schemes import ALL_PRESETS

ROOT = Path(__file__).parent.parent / "generated"
_MUCH_ALIKE = ("mldsa65", "mldsa87")  # they differ from mldsa44 in little but constants
FOLDERS = {
    **{name: (name, "fast") for name in ALL_PRESETS if name not in _MUCH_ALIKE},
    **{
        f"{name}-{profile}": (name, profile)
        for name in ("rlwe256", "rlwe512")
        for profile in ("hs", "me")
    },
}


def write(folder: str, root: Path = ROOT) -> list[Path]:
    name, profile = FOLDERS[folder]
    return generate(ALL_PRESETS[name], root / folder, profile=profile)


if __name__ == "__main__":
    for folder in FOLDERS:
        print(f"generated/{folder}: {len(write(folder))} files")
