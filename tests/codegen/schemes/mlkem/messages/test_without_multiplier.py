"""Messages on a core whose compiler multiplies with a routine that branches on its factors."""

import pytest

from codegen.checking import provable
from codegen.prove.findings import Proof, ProofPart
from codegen.prove.folder import program_of
from codegen.prove.secrets import prove_secrets
from codegen.prove.stack import prove_stack
from codegen.schemes.mlkem.messages.cases import Cases
from codegen.verify.effort import Effort
from codegen.verify.session import Session
from rlwe_ref.mlkem import LEVELS
from tests.simulated import folder_of

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def library():
    return provable(folder_of(LEVELS["mlkem512"], "portable"), "at90usb162")


def test_the_bytes_are_the_models(library):
    session = Session(library, Effort.QUICK)
    assert session.against_model(Cases(session).message(70)) == 2


def test_no_key_steers_poly1305(library):
    proof = Proof(ProofPart.SECRETS)
    prove_secrets(library, program_of(library), proof, only=["seal", "open"])
    assert [finding.is_proven for finding in proof.findings] == [True, True]


def test_the_stack_bounds_hold(library):
    proof = Proof(ProofPart.STACK)
    prove_stack(library, program_of(library), proof)
    assert proof.findings and not proof.failures
