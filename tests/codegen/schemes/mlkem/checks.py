"""Some of `verify`'s checks, on a build that a test already has."""

from codegen.schemes.mlkem.verification.kem import KemVerification
from codegen.verify.checks import checks_of
from codegen.verify.effort import Effort
from codegen.verify.session import Session, Status


def findings_of(library, *names, is_edited=False):
    """Without names, all those of the KEM."""
    session = Session(library, Effort.QUICK, is_edited=is_edited, replays=False)
    checks = checks_of(library.model, Effort.QUICK)
    names = names or KemVerification(session.scheme).checks(Effort.QUICK)
    return [session.run(name, checks[name]) for name in names]


def assert_passes(library, *names):
    others = [found for found in findings_of(library, *names) if found.status is not Status.PASSED]
    assert not others, others
