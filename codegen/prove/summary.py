"""Writes the proofs as text for people, and as JSON."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from codegen.chips.devices import device_named
from codegen.emit.generated import Generated
from codegen.prove.findings import Finding, Proof
from codegen.sim.compiler import Compiler, Toolchain, toolchain_for
from codegen.version import __version__

FORMAT_VERSION = 1
_WIDTH = 100
_SUBJECT_WIDTH = 26


def finding_text(finding: Finding) -> str:
    verdict = "proven" if finding.is_proven else "NOT PROVEN"
    lines = [f"  {verdict:<10}  {finding.subject:<{_SUBJECT_WIDTH}} {finding.detail}"]
    notes = [f"at {finding.place}"] if finding.place else []
    notes += [f"secret: {', '.join(finding.secrets)}"] if finding.secrets else []
    for name, values in (finding.failing_input or {}).items():
        notes.append(f"failing input {name}: {' '.join(map(str, values))}")
    return "\n".join(lines + [_wrapped(note, " " * 14) for note in notes])


def grounds_text(proof: Proof) -> str:
    """Says what the findings rest on, and what they leave out."""
    return "\n".join(_grounds(proof))


def _grounds(proof: Proof) -> Iterator[str]:
    for item in proof.declassified:
        yield _wrapped(f"declassified: {item.name}, {item.meaning}", "  ")
        yield from (f"      {place}" for place in item.places)
    yield from (_wrapped(f"assumed: {text}", "  ") for text in proof.assumptions)
    yield from (_wrapped(f"not covered: {text}", "  ") for text in proof.not_covered)


def _wrapped(text: str, indent: str) -> str:
    return textwrap.fill(
        text,
        _WIDTH,
        initial_indent=indent,
        subsequent_indent=indent + "    ",
        break_on_hyphens=False,
    )


@dataclass(frozen=True)
class Summary:
    folder: Generated
    mcu: str
    compiler: Compiler
    proofs: Sequence[Proof]

    @property
    def is_proven(self) -> bool:
        return not any(proof.failures for proof in self.proofs)

    @property
    def _toolchain(self) -> Toolchain:
        return toolchain_for(device_named(self.mcu), self.compiler)

    def text(self) -> str:
        failed = sum(len(proof.failures) for proof in self.proofs)
        proven = sum(len(proof.findings) for proof in self.proofs) - failed
        built = f"{self.folder.path} for {self.mcu}, built by {self._toolchain}"
        return f"{built}: {proven} proven, {failed} not proven"

    def as_json(self) -> dict[str, Any]:
        return {
            "format_version": FORMAT_VERSION,
            "generator_version": __version__,
            "folder": str(self.folder.path),
            "parameters": self.folder.scheme.to_json(),
            "profile": self.folder.manifest.profile,
            "mcu": device_named(self.mcu).name,
            "compiler": self._toolchain.as_json(),
            "proven": self.is_proven,
            "parts": {proof.part.value: _part_json(proof) for proof in self.proofs},
        }


def _part_json(proof: Proof) -> dict[str, Any]:
    return {
        "proven": bool(proof.findings) and not proof.failures,
        "findings": [
            {
                "subject": finding.subject,
                "proven": finding.is_proven,
                "detail": finding.detail,
                "place": finding.place and asdict(finding.place),
                "secrets": finding.secrets,
                "failing_input": finding.failing_input,
            }
            for finding in proof.findings
        ],
        "declassified": [asdict(item) for item in proof.declassified],
        "assumptions": proof.assumptions,
        "not_covered": proof.not_covered,
    }
