"""Edits folders as a user would by hand, and asks what `prove` says of them."""

import re
import shutil
from dataclasses import replace

from codegen.prove.program import Program
from tests.engines import prove
from tests.simulated import folder_of


def edited(folder, params, profile, suffix, *replacements):
    """Makes a copy in `folder`, in whose file each pattern is replaced once."""
    shutil.copytree(folder_of(params, profile), folder, dirs_exist_ok=True)
    (path,) = folder.glob(f"*{suffix}")
    text = path.read_text()
    for pattern, replacement in replacements:
        text, count = re.subn(pattern, replacement, text, count=1, flags=re.DOTALL)
        assert count, pattern
    path.write_text(text)
    return folder


def line_of(folder, suffix, text):
    (path,) = folder.glob(f"*{suffix}")
    return next(n for n, line in enumerate(path.read_text().splitlines(), 1) if text in line)


def failures(folder, *parts, **options):
    """Gives them by subject. Each part must have a finding, or it would pass by proving nothing."""
    proofs = list(prove(folder, parts=parts, **options))
    assert [proof.part for proof in proofs if not proof.findings] == []
    return {finding.subject: finding for proof in proofs for finding in proof.failures}


def program_with(target, flash):
    return Program(replace(target.image, flash=bytes(flash)), target.device, target.manifest.prefix)
