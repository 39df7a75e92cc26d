"""Checks a generated folder, as it is on disk, against the model. See docs/verification.md."""
