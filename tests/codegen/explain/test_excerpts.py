"""The cycles that a lesson prints, against the real assembler and the simulator."""

import re
from itertools import product

import pytest

from codegen import generate
from codegen.checking import load
from codegen.explain import excerpts, layout
from codegen.explain.assembler import Listing
from codegen.explain.contract import Lessons
from codegen.explain.topics import toy_set
from codegen.schemes import scheme_of
from codegen.schemes.binary import BinaryLwe
from codegen.schemes.ringlwe import RingLwe
from codegen.sim import Conditions, InOut
from rlwe_ref import Binary, Binomial, Params, preset
from rlwe_ref.mlkem import LEVELS
from tests.engines import explain, part

SETS = [
    toy_set("multiply"),
    Params(16, 97, Binomial(7)),
    Params(8, 65521, Binomial(2)),
    Params(16, 8380417, Binomial(2)),
    preset("binlwe2"),
    LEVELS["mlkem768"],
    pytest.param(toy_set("ntt"), marks=pytest.mark.slow),
    pytest.param(preset("rlwe256"), marks=pytest.mark.slow),
    pytest.param(preset("cbd1024"), marks=pytest.mark.slow),
    pytest.param(Params(512, 3329, Binomial(3)), marks=pytest.mark.slow),
    pytest.param(Params(8, 128, Binary()), marks=pytest.mark.slow),
]
POINTERS = (26, 28, 30)


def shown_excerpts(params, monkeypatch):
    """Each excerpt in the set's lessons, with the total printed below it."""
    shown, original = [], layout.assembly
    monkeypatch.setattr(layout, "assembly", lambda code: shown.append(code) or original(code))
    text = "".join(explain(topic, params) for topic in part(params, Lessons).topics)
    return list(zip(shown, map(int, re.findall(r"(\d+) cycles on an ATmega", text)), strict=True))


def probe(name, lines):
    """A function in a section of its own, with every pointer in its argument."""
    pointers = [f"movw {register}, r24" for register in POINTERS]
    body = [f'.pushsection .text.{name}, "ax", @progbits', f".global {name}", f"{name}:"]
    return "\n".join([*body, *pointers, "adiw 28, 1", *lines, "ret", ".popsection", ""])


def with_probes(folder, codes):
    """Repeats each excerpt's macro uses where they stand, and returns the probes' names."""
    names = {code: f"probe_{index}" for index, code in enumerate(codes)}
    for code in sorted(codes, key=lambda code: -code.uses[0].number):
        path = folder / code.origin.split(",")[0]
        lines = path.read_text().splitlines(keepends=True)
        uses = [use.code for use in code.uses]
        lines.insert(code.uses[0].number, probe(names[code], uses) + probe(f"{names[code]}_0", []))
        path.write_text("".join(lines))
    return names


def simulator(folder, names):
    """The flags keep --gc-sections from dropping the probes."""
    return load(folder, flags=[f"-Wl,-u,{name},-u,{name}_0" for name in names]).target


def cycles_of(target, name, junk):
    # The comb keeps its table's address in some of these.
    in_ram = dict.fromkeys(range(2, 18), 2) if isinstance(target.scheme, BinaryLwe) else {}
    return target.call(
        name, InOut(bytes(512)), conditions=Conditions(junk), registers=in_ram
    ).cycles


@pytest.mark.parametrize("params", SETS, ids=str)
@pytest.mark.slow
def test_printed_cycles_are_the_simulators(params, tmp_path, monkeypatch):
    shown = shown_excerpts(params, monkeypatch)
    assert shown
    for profile in ("fast", "hs"):
        printed = {code: total for code, total in shown if code.origin.endswith(profile)}
        if printed:
            generate(params, tmp_path / profile, profile=profile)
            names = with_probes(tmp_path / profile, printed)
            target = simulator(tmp_path / profile, names.values())
            for (code, total), junk in product(printed.items(), (1, 2)):
                full, empty = (cycles_of(target, names[code] + end, junk) for end in ("", "_0"))
                assert full - empty == total, code.uses[0]
    if isinstance(scheme_of(params), RingLwe) and not params.is_wide:
        (total,) = (total for code, total in shown if code.origin.endswith("me"))
        generate(params, tmp_path / "me", profile="me")
        first = {26: 0, 27: 0, 30: 0, 31: 2}  # coefficient 0 of a polynomial at 0x200
        run = load(tmp_path / "me").target.call(
            f"{scheme_of(params).default_prefix}_get", registers=first
        )
        assert run.cycles == total + 4 + 4  # the call and the return


def test_every_kind_of_block_expands():
    listing = Listing(
        """
        .set    low, 4 ; a comment
        high = low + 16
        .macro  each step, first=r3, others:vararg
        .irp    register, \\first, \\others
        \\step  \\register          /* why */
        .endr
        .endm
        .macro  choose x
        .if     \\x < 16 && \\x != 0
        .rept   2
        lpm     \\x, Z
        .endr
        .elseif \\x == 0
        clr     r0
        .else
        each    inc, \\x, r1, r2
        .endif
        .endm
        start:
        choose  low
        choose  0
        choose  high
        ret
        """
    )
    lines = [line for line in listing.expand(listing.function("start")) if line.name]
    assert [" ".join(line.code.split()) for line in lines] == [
        *["lpm low, Z"] * 2, "clr r0", "inc high", "inc r1", "inc r2"
    ]  # fmt: skip
    assert (sum(line.cycles for line in lines), lines[-1].comment) == (10, "why")


def test_an_excerpt_is_what_the_folder_holds(tmp_path):
    params = preset("rlwe256")
    generate(params, tmp_path, profile="hs")
    source = (tmp_path / "rlwe256_arithmetic.S").read_text()
    body = re.search(r"(?s)\.macro sams2\n(.*?)\.endm", source)[1]
    instructions = [line.strip() for line in re.sub(r"/\*.*", "", body).splitlines()]
    shown = [line.code for line, _ in excerpts.macro(scheme_of(params), "hs", "sams2").lines]
    assert list(filter(None, shown)) == list(filter(None, instructions))
