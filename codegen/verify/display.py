"""A finding as lines of text."""

import shlex

from codegen.emit.generated import Generated
from codegen.sim.compiler import Compiler
from codegen.verify.replay import describe, token_of
from codegen.verify.session import Finding

_NAME_WIDTH = 20


def finding_text(finding: Finding, folder: Generated, mcu: str, compiler: Compiler) -> str:
    lines = [f"{finding.status.value:<4}  {finding.check:<{_NAME_WIDTH}}  {finding.detail}"]
    if finding.counterexample:
        rule, case = finding.counterexample
        command = shlex.join(
            ["rlwe-avr", "verify", str(folder.path), "--mcu", mcu, *compiler.arguments]
        )
        lines.append("      smallest failing input found:")
        lines += [f"        {line}" for line in describe(folder.scheme, case)]
        lines.append(f"      replay: {command} --replay {token_of(rule, case)}")
    return "\n".join(lines)
