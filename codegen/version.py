"""The release number, which manifests record."""

__version__ = "0.3.0"


def release_of(version: str) -> tuple[int, int]:
    """Returns the first two numbers. Versions that share them generate the same C interface."""
    major, minor = map(int, version.split(".")[:2])
    return major, minor
