"""What a run of `verify` comes to, as its last line and as JSON."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from codegen.chips.devices import device_named
from codegen.emit.generated import Generated
from codegen.sim.compiler import Compiler, toolchain_for
from codegen.verify.replay import token_of
from codegen.verify.session import Finding, Status

FORMAT_VERSION = 1
_COUNTED = (Status.PASSED, Status.FAILED, Status.SKIPPED)


@dataclass(frozen=True)
class Summary:
    folder: Generated
    mcu: str
    compiler: Compiler
    findings: Sequence[Finding]

    @property
    def counts(self) -> dict[str, int]:
        statuses = [finding.status for finding in self.findings]
        return {status.name.lower(): statuses.count(status) for status in _COUNTED}

    def text(self) -> str:
        counts = ", ".join(f"{count} {name}" for name, count in self.counts.items())
        kind = "modelled" if device_named(self.mcu).is_modelled else "simulated"
        line = f"{self.folder.path} on a {kind} {self.mcu}: {counts}"
        if not self.folder.changes.touch_assembly:
            return line
        return (
            f"{line}. The assembly was edited, so the plan's proofs no longer apply, and tests can "
            f"miss an overflow: run `rlwe-avr prove {shlex.quote(str(self.folder.path))}`"
        )

    def as_json(self) -> dict[str, Any]:
        return {
            "format_version": FORMAT_VERSION,
            "folder": str(self.folder.path),
            "mcu": self.mcu,
            "compiler": toolchain_for(device_named(self.mcu), self.compiler).as_json(),
            **self.counts,
            "assembly_edited": self.folder.changes.touch_assembly,
            "checks": [
                {
                    "name": finding.check,
                    "status": finding.status.name.lower(),
                    "detail": finding.detail,
                    "replay": finding.counterexample and token_of(*finding.counterexample),
                }
                for finding in self.findings
            ],
        }
