"""The release number, which manifests record."""

__version__ = "0.1.0"
