"""The mutants are those that the docs promise, and a seeded sample of them is refused."""

import json
from collections import Counter
from pathlib import Path

import pytest

from codegen import generate
from rlwe_ref import Binomial, Params
from tools.mutants import assembly, c
from tools.mutants.__main__ import main
from tools.mutants.builds import BUILDS
from tools.mutants.campaign import SETS, Campaign, explained, write_folder
from tools.mutants.fates import Fate, Results, Verdict
from tools.mutants.mutant import named
from tools.mutants.reasons import Reason

TOY = Params(16, 97, Binomial(1))
SOURCE = """
#define KEPT __attribute__((used))
#define IS_THERE(p, n) ((p) || (n) == 0) /* a < b */
KEPT static int differ(const uint8_t *a, size_t len)
{
    uint8_t sum = 0;
    if (!IS_THERE(a, len))
        return -1;
    for (size_t i = 0; i < len; i++)
        sum |= (uint8_t)a[i];
    wipe(a, KEY_BYTES);
    __asm__("or r2, r3\\n\\tret");
    return sum;
}
"""


def names_in(source):
    code = c.without_comments(source)
    edits = c.edits(code, c.definitions(code, c.decorations([code])))
    return {mutant.name: mutant for mutant in named(Path("p_x.c"), "p", code, edits)}


@pytest.mark.parametrize(
    "name",
    [
        "differ: sum «|=→^=» (uint8_t)a[i];",
        "differ: sum |= «(uint8_t)→»a[i];",
        "differ: for (size_t i = 0; i «<→<=» len; i++)",
        "differ: for (size_t i = 0; i < «len→(len) - 1»; i++)",
        "differ: for (size_t i = 0; i < «len→(uint8_t)len»; i++)",
        "differ: if «(!IS_THERE(a, len))→(0)»",
        "differ: «wipe(a, KEY_BYTES);→;»",
        "differ: wipe(a, «KEY_BYTES→KEY_BYTES - 1»);",
        'differ: __asm__("«or→eor» r2, r3\\n\\tret");',
        "IS_THERE: #define IS_THERE(p, n) ((p) «|| (n) == 0→»)",
    ],
)
def test_each_kind_of_edit_is_made_in_c(name):
    assert f"x.c {name}" in names_in(SOURCE)


def test_a_mutant_changes_only_what_its_name_says():
    mutant = names_in(SOURCE)["x.c differ: sum «|=→^=» (uint8_t)a[i];"]
    assert mutant.applied_to(SOURCE) == SOURCE.replace("|=", "^=")


def test_names_survive_edits_elsewhere():
    edited = "/* more */\nint other(void) { return 1 + 1; }\n" + SOURCE.replace("a < b", "b")
    assert names_in(SOURCE).keys() < names_in(edited).keys()


def test_only_the_ends_of_unrolled_code_are_edited():
    lines = "".join(f"    a[{i}] = b[{i}];\n" for i in range(9))
    dropped = [name for name in names_in(f"void f(void)\n{{\n{lines}}}\n") if "→;" in name]
    assert dropped == ["x.c f: «a[0] = b[0];→;»", "x.c f: «a[8] = b[8];→;»"]


def test_a_verdict_is_kept_until_its_own_definition_changes(tmp_path):
    name, path = "x.c differ: sum «|=→^=» (uint8_t)a[i];", tmp_path / "results.jsonl"
    Results(path, resume=True).add(names_in(SOURCE)[name], Verdict(Fate.VERIFY), seconds=0)
    elsewhere, inside = (SOURCE.replace(*edit) for edit in (("(n) == 0", "!n"), ("-1", "-2")))
    assert Results(path, resume=True).known(names_in(elsewhere)[name]) == Verdict(Fate.VERIFY)
    assert Results(path, resume=True).known(names_in(inside)[name]) is None
    assert Results(path, resume=False).known(names_in(SOURCE)[name]) is None


def test_a_line_of_assembly_is_edited_once_for_all_its_copies():
    code = assembly.without_comments("f:\n1:  .rept 4\n    subi r18, 4 ; or not\n    .endr\n")
    assert [mutant.name for mutant in named(Path("p_x.S"), "p", code, assembly.edits(code))] == [
        "x.S f: «subi→sbci» r18, 4",
        "x.S f: «subi r18, 4→»",
        "x.S f: subi r18, «4→3»",
    ]


def test_a_reason_covers_only_what_it_names():
    reason = Reason("why", "x.c differ: sum «|=→…» …")
    assert sum(map(reason.covers, names_in(SOURCE).values())) == 2


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("toy")
    generate(TOY, folder)
    with (folder / "rlwe_scheme.c").open("a") as source:
        source.write("\nint rlwe_idle(int x) { return x + 1; }\n")
        source.write("const char rlwe_spare[] IN_FLASH(spare) = {1};\n")
        source.write("#define NEVER_USED 1\n#if 0\nint rlwe_absent = 1;\n#endif\n")
    return Campaign(folder, builds=BUILDS[:1])


@pytest.mark.parametrize(
    ("part_of_name", "fate"),
    [
        ("decrypt: int8_t refusal = «REFUSAL(NEED_decrypt)→0»", Fate.VERIFY),
        ('guards.h COMPARE_STACK_: "«brid 3f→»', Fate.VERIFY),
        ("guards.h decrypt: sk = KEY_(sk, «SECRETKEYBYTES→", Fate.VERIFY),
        ("NEVER_USED «1→2»", Fate.IDENTICAL),
        ("absent = «1→2»", Fate.UNCOMPILED),
        ("idle(int x) { return x «+→-» 1", Fate.SURVIVED),
        # Any function may read a table, so this one meets every step and proof, and none may fail.
        pytest.param("(spare) = {«1→2»}", Fate.SURVIVED, marks=pytest.mark.slow),
    ],
)
@pytest.mark.slow
def test_each_fate_is_told_apart_and_the_file_is_put_back(toy, part_of_name, fate):
    (mutant,) = (mutant for mutant in toy.sources.mutants if part_of_name in mutant.name)
    before = mutant.path.read_text()
    assert toy.verdict(mutant).fate is fate
    assert mutant.path.read_text() == before


@pytest.mark.slow
def test_the_command_runs_again_only_what_was_left_open(tmp_path, capsys, monkeypatch):
    monkeypatch.setitem(SETS, "ringlwe", TOY)
    arguments = ["--set=ringlwe", f"--results={tmp_path}", "--only=c decrypt: .*«REFUSAL"]
    assert main([*arguments, "--patience=-1"]) == 1
    assert "out of time: scheme.c decrypt" in capsys.readouterr().out
    assert main([*arguments, "--resume"]) == main([*arguments, "--resume"]) == 0
    rows = (tmp_path / "ringlwe.jsonl").read_text().splitlines()
    assert [json.loads(row)["fate"] for row in rows] == ["UNDECIDED", "VERIFY"]


@pytest.mark.slow
def test_verify_refuses_a_dropped_carry_that_few_secret_keys_need(tmp_path):
    write_folder("ringlwe", tmp_path)
    campaign = Campaign(tmp_path, builds=BUILDS[:1])
    (mutant,) = (m for m in campaign.sources.mutants if "«sbci total + 2, -1→»" in m.name)
    assert campaign.verdict(mutant).fate is Fate.VERIFY


@pytest.mark.slow
@pytest.mark.parametrize("name", ["mlkem", "ringlwe"])
def test_a_seeded_sample_is_refused_or_equivalent(tmp_path, name):
    """It takes the two builds of the default device. `make sweep` runs every mutant."""
    write_folder(name, tmp_path)
    campaign = Campaign(tmp_path, builds=BUILDS[:2])
    sample = (mutant for mutant in campaign.sources.mutants if mutant.lot < 0.004)
    fates = {m.name: explained(m, campaign.verdict(m)).fate for m in sample}
    assert [name for name, fate in fates.items() if fate is Fate.SURVIVED] == []
    assert Counter(fates.values())[Fate.VERIFY] >= 8
