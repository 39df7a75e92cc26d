"""clang turns masks into branches where gcc does not, above all on a core with no `cmov`."""

import os
import shutil

import pytest

from codegen import generate
from codegen.checking import verify
from codegen.sim.compiler import Compiler
from codegen.verify.effort import Effort
from codegen.verify.session import Status
from rlwe_ref import Binary, Binomial, Gaussian, Params

# clang compiles, and gcc still links, since it knows where its libraries are.
COMPILER = """#!/bin/sh
case " $* " in
*" -c "*) exec clang --target=thumbv6m-none-eabi -isystem /usr/include/newlib -fshort-enums "$@";;
*) exec "{gcc}" "$@";;
esac
"""


@pytest.mark.slow
@pytest.mark.parametrize("level", ["-Os", "-O2"])
@pytest.mark.parametrize(
    "params",
    [
        Params(64, 3329, Binomial(3)),
        Params(32, 17, Gaussian(sigma=4)),
        Params(16, 8388593, Binomial(2)),
        Params(64, 509, Binary()),
        Params(64, 256, Binary()),
    ],
    ids=str,
)
def test_the_portable_c_hides_its_secrets_on_cortex_m0(tmp_path, monkeypatch, params, level):
    assert shutil.which("clang"), "clang is missing; on Debian or Ubuntu: apt-get install clang"
    compiler = tmp_path / "arm-none-eabi-gcc"
    compiler.write_text(COMPILER.format(gcc=shutil.which(compiler.name)))
    compiler.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)

    generate(params, tmp_path / "out", profile="portable")
    optimised = Compiler(flags=(level,))
    findings = list(verify(tmp_path / "out", "cortex-m0", Effort.QUICK, compiler=optimised))
    assert [finding.detail for finding in findings if finding.status is Status.FAILED] == []
    assert {"constant time", "wiping"} <= {finding.check for finding in findings}
