"""The machine finds nothing in the real code, and each violation once its mechanism is gone."""

import ctypes
import inspect
import itertools
import textwrap
from functools import partial
from types import CodeType

import pytest
from hypothesis import Phase, settings
from hypothesis.stateful import run_state_machine_as_test

from codegen import generate
from codegen.gateway.service import Service
from codegen.gateway.store import Store
from rlwe_ref.link import gateway, secrecy
from rlwe_ref.mlkem import LEVELS
from tests.firmware_builds import run
from tests.gateway_rig import LEVEL
from tests.link_machine.machine import LinkMachine, Violation
from tests.link_native import NativeDevice

pytestmark = pytest.mark.slow
C, Turn = "the device's C", gateway._Turn
_AT_A_START = Store._prepare, "self._scrub()"
_OPEN_TRANSACTION = "if self.store._db.in_transaction or self.store._db.execute('BEGIN'):"

# Each has the guarantee that rests on it, and the edits that remove it.
MECHANISMS = {
    "rising numbers": (1, (Turn.in_session, " or number <= session.number", "")),
    "a fresh challenge": (1, (Turn.first, "self._challenged_anew(", "(")),
    "the gateway's check of tags": (
        1,
        (secrecy.unseal, "if is_right", "if is_right or b'ing ' in plain"),
    ),
    "the pad": (1, (secrecy.padded, "a ^ b", "a"), (C, "*to ^= byte;", "*to = byte;")),
    "the hash of the one-time key": (
        1,
        (C, "(&key->bad, hash, summary->hash,", "(&key->bad, hash, hash,"),
    ),
    "erasing a former root": (2, (Store.save, "|= drops_root", "|= False")),
    "a one-time key": (
        2,
        (Turn.start, "random(params.keypair_seed_bytes)", "bytes(range(128, 192))"),
    ),
    "rekeying": (2, (Turn._asking, "(is_young or", "(True or")),
    "a pad that follows from the tag": (
        3,
        (secrecy.seal, "padded(key, tag,", "padded(key, bytes(address)[1:],"),
        (secrecy.unseal, "padded(key, tag,", "padded(key, bytes(address)[1:],"),
        (C, "r->key, TAG_OF(r));", "r->key, r->x.link->bytes + DEVICE_AT);"),
        (C, "r->key, r->heard);", "r->key, r->x.link->bytes + DEVICE_AT);"),
        (C, "absorb(sponge, tag, TAG_BYTES)", "absorb(sponge, tag, 4)"),
    ),
    "the root in the EEPROM": (4, (C, "is_new && flags & KNOWN &&", "0 &&")),
    "the root on the disk": (4, (*_AT_A_START, "db.execute('DELETE FROM devices')")),
    "commands on the disk": (4, (*_AT_A_START, "db.execute('DELETE FROM commands')")),
    "the count of boots": (5, (C, "cell ^= 1;", "")),
    "the delay": (5, (Turn._asking, "< state.delay", "< 0")),
    "ignoring a forgery": (
        5,
        (Turn.in_session, "return Step(state)\n", "return Step(replace(state, session=None))\n"),
    ),
    "the commit before the answer": (
        6,
        (Service.receive, "with self.store.transaction():", _OPEN_TRANSACTION),
    ),
    "the outcome of a lost command": (
        6,
        (gateway.give_up, 'unconfirmed")', 'unconfirmed") and Step(replace(state, sent=None))'),
    ),
    "confirming at once": (6, (C, "if (r.answered != 0) {", "if (0) {")),
    "following the PSKs": (7, (Service.enrol, "self._digests.items()", "")),
    "erasing from the files": (7, (Store.erase, "= True", "= False")),
}


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    """Returns a function that loads the generated C with edits, compiling only those files."""
    folder = tmp_path_factory.mktemp("link")
    generate(LEVELS[LEVEL], folder, profile="portable")
    sources = {path: path.read_text() for path in folder.glob("*.c")}
    run("gcc", "-O1", "-fPIC", "-c", *sources, cwd=folder)
    names = itertools.count()

    def library(edits=()):
        texts = dict(sources)
        for old, new in edits:
            (path,) = (path for path, text in texts.items() if old in text)
            texts[path] = texts[path].replace(old, new)
            path.write_text(texts[path])
        inputs = [
            path if texts[path] != sources[path] else path.with_suffix(".o") for path in texts
        ]
        run("gcc", "-fPIC", "-shared", *inputs, "-o", output := folder / f"{next(names)}.so")
        return ctypes.CDLL(output)

    return library


def explore(library, examples, guarantees=LinkMachine.guarantees, **options):
    boot = staticmethod(partial(NativeDevice, LEVELS[LEVEL], library=library))
    machine = type("Link", (LinkMachine,), {"boot": boot, "guarantees": guarantees})
    chosen = settings(max_examples=examples, stateful_step_count=25, **options)
    run_state_machine_as_test(machine, settings=chosen)


def edit(monkeypatch, function, old, new):
    """Changes a function's text, under every name that it has."""
    source = textwrap.dedent(inspect.getsource(function))
    assert old in source
    module = compile(source.replace(old, new), function.__name__, "exec")
    (code,) = (constant for constant in module.co_consts if isinstance(constant, CodeType))
    monkeypatch.setattr(function, "__code__", code)


@pytest.mark.parametrize("examples", [120, pytest.param(1500, marks=pytest.mark.sweep)])
def test_the_real_code_keeps_every_guarantee(build, examples):
    explore(build(), examples)


@pytest.mark.parametrize("mechanism", MECHANISMS)
def test_a_guarantee_is_found_broken_without(mechanism, build, monkeypatch):
    guarantee, *edits = MECHANISMS[mechanism]
    for change in edits:
        if change[0] is not C:
            edit(monkeypatch, *change)
    library = build(change[1:] for change in edits if change[0] is C)
    with pytest.raises(Violation, match=f"guarantee {guarantee}:"):
        explore(library, 500, [guarantee], phases=[Phase.generate], report_multiple_bugs=False)
