import json
import re
import subprocess
from dataclasses import replace
from itertools import count
from types import SimpleNamespace

import pytest

from codegen import generate, progress
from codegen.bench import command, measure
from codegen.bench.measurement import Measurement
from codegen.bench.papers import KYBER_RING
from codegen.bench.runner import run_jobs
from codegen.checking import load
from codegen.emit import generator
from codegen.schemes import LISTED_PRESETS, scheme_of
from codegen.schemes.lpr.benchmark import case_of
from codegen.sim import SimulationError
from codegen.survey.jobs import job_of
from rlwe_ref import PRESETS, Binomial, Gaussian, Params, preset
from tests.calls import called
from tests.command_line import refusal, run_cli

TOY = Params(16, 97, Gaussian(sigma="2"))
TOY_FLAGS = "--n", 16, "--q", 97, "--sigma", 2


@pytest.fixture(autouse=True)
def no_progress_lines(monkeypatch):
    """They come with the time, and would make standard error depend on the machine's speed."""
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: 0))


@pytest.fixture(scope="module")
def toy():
    """In hs, whose time depends on the seed."""
    result = run_cli("bench", *TOY_FLAGS, "--profile", "hs", "--json", "--functions")
    assert result.status == 0
    document = json.loads(result.out)
    assert document["format_version"] == 1
    (only,) = document["results"]
    return only


@pytest.mark.slow
def test_cycles_are_those_of_100_different_seeds(toy, tmp_path):
    generate(TOY, tmp_path, profile="hs")
    library, seeds = (
        load(tmp_path),
        {case_of(TOY, index).keypair.inputs["seed"] for index in range(100)},
    )
    runs = [called(library, "keypair_derand", seed) for seed in seeds]
    cycles, keypair = [run.cycles for run in runs], toy["calls"]["keypair"]
    assert keypair["seeds"] == len(seeds) == 100
    assert min(cycles) < max(cycles)
    mean = round(sum(cycles) / 100)
    assert keypair["cycles"] == {"mean": mean, "min": min(cycles), "max": max(cycles)}
    assert keypair["stack_bytes"] == max(run.stack_bytes for run in runs)
    assert toy["cycles_are"] == "simulated"


@pytest.mark.slow
def test_ram_is_the_deepest_stack_plus_the_buffers(toy):
    assert toy["stack_bytes"] == max(call["stack_bytes"] for call in toy["calls"].values())
    key, message, seed = 16 * 7 // 8, 2, 16
    assert toy["ram_bytes"] == toy["stack_bytes"] + 3 * key + message + seed
    in_flash = toy["calls"]["decrypt_P"]
    assert in_flash["ram_bytes"] == in_flash["stack_bytes"] + 2 * key + message


@pytest.mark.slow
def test_flash_is_what_avr_size_reports(toy, tmp_path):
    sources = [
        path for path in generate(TOY, tmp_path, profile="hs") if path.suffix in (".c", ".S")
    ]
    (tmp_path / "main.c").write_text("""
        #include "rlwe.h"
        extern uint8_t a[], b[], c[], d[];
        int keypair(void) { return rlwe_keypair_derand(a, b, c); }
        int encrypt(void) { return rlwe_encrypt_derand(a, b, c, d); }
        int decrypt(void) { return rlwe_decrypt(a, b, c); }
        int decrypt_P(void) { return rlwe_decrypt_P(a, b, c); }
        int main(void) { return 0; }
    """)

    def size(*functions):
        flags = "-mmcu=atmega1284p -Os -ffunction-sections -fdata-sections -Wl,--gc-sections"
        kept = [f"-Wl,-u,{name}" for name in functions]
        kept += [f"-Wl,--defsym,{buffer}=0x800100" for buffer in "abcd"]
        build = ["avr-gcc", *flags.split(), *kept, "main.c", *sorted(sources)]
        subprocess.run(build, cwd=tmp_path, check=True)
        report = subprocess.check_output(["avr-size", "a.out"], cwd=tmp_path, text=True)
        return int(report.splitlines()[1].split()[0])

    empty = size()
    assert toy["flash_bytes"] == size("keypair", "encrypt", "decrypt") - empty
    with_key = size("decrypt_P") - empty + TOY.secret_key_bytes
    assert toy["calls"]["decrypt_P"]["flash_bytes"] == with_key


@pytest.mark.slow
def test_the_functions_add_up_to_the_call(toy):
    for call in toy["calls"].values():
        caller = 4  # its `call` instruction
        total, rounding = sum(call["functions"].values()) + caller, len(call["functions"])
        assert total == pytest.approx(call["cycles"]["mean"], abs=rounding)
    assert len(toy["calls"]["encrypt"]["functions"]) > 3


@pytest.mark.slow
def test_sharing_a_job_among_workers_changes_nothing():
    job = job_of(TOY, "hs", seeds=25, timed=("sample", "encrypt"))
    shared = run_jobs([job])[job]
    assert shared == measure.measure(job, range(25))
    assert [len(shared.costs[call].cycles) for call in ("sample", "ntt")] == [25, 1]


@pytest.mark.slow
def test_seeds_that_give_a_blank_key_are_passed_over():
    job = job_of(Params(8, 29, Gaussian(sigma="0.5")))  # where a few in 100 do
    assert len(measure.measure(job, range(100)).costs["encrypt"].cycles) == 100


@pytest.mark.slow
def test_a_set_is_printed_beside_its_paper():
    result = run_cli("bench", "binlwe2", "--profile", "me", "--mcu", "ATxmega128A1")
    assert result.status == 0
    assert "atxmega128a1: modelled cycles over 100 seeds" in result.out
    assert re.search(r"set II +atxmega128a1 +1,507,000 +700,000 +1,600 +1,100\n", result.out)
    assert "Table 2" in result.out


def test_only_comparable_figures_are_quoted():
    def names(params, *build):
        return [entry.name for entry in job_of(params, *build).published]

    assert names(replace(KYBER_RING, noise=Binomial(3))) == ["Crystals-Kyber-on-AVR"]
    assert names(Params(256, 7681, Binomial(4))) == ["Saber-on-AVR"]
    assert names(preset("cbd512")) == names(preset("rlwe256"), "portable", "cortex-m0") == []
    assert "Liu et al., HS-256" in names(preset("rlwe256"))


@pytest.mark.parametrize(
    ("symbol", "call"), [("global_a", "keypair_derand"), ("ky_leaves", "sample")]
)
@pytest.mark.slow
def test_a_wrong_result_is_not_timed(monkeypatch, symbol, call):
    render_sources = generator.render_sources

    def damaged(design, prefix):
        def flip(match):
            return f"{match[1]}0x{int(match[2], 16) ^ 1:02x}"

        first_byte = rf"({symbol}\[[^{{;]*\{{\s*)0x(\w\w)"
        texts = render_sources(design, prefix)
        return {name: re.sub(first_byte, flip, text) for name, text in texts.items()}

    monkeypatch.setattr(generator, "render_sources", damaged)
    job = job_of(replace(TOY, label=symbol), "portable")  # a build of its own, since one is cached
    with pytest.raises(SimulationError, match=f"rlwe_{call} differs from the model on seed"):
        measure.measure(job, range(100))


def test_a_failed_check_gives_status_1(monkeypatch):
    def fail(jobs):
        raise SimulationError("it differs")

    monkeypatch.setattr(command, "run_jobs", fail)
    assert run_cli("bench", "rlwe256") == (1, b"", "error: it differs\n")


def test_too_little_ram_is_named_with_both_numbers():
    result = run_cli("bench", "binlwe2", "--profile", "me", "--mcu", "atmega168p", "--seeds", 1)
    needed = re.search(r"needs ([\d,]+) bytes of RAM, and atmega168p has 1,024", result.err)
    assert result.status == 2
    assert int(needed[1].replace(",", "")) > 1024
    assert re.search(r"^encrypt_derand +does not fit$", result.out, re.MULTILINE)
    assert re.search(r"^keypair_derand +\d", result.out, re.MULTILINE)


def test_too_little_flash_is_named_with_both_numbers():
    message = refusal("bench", "cbd1024", "--profile", "hs", "--mcu", "atmega88p")
    assert re.search(r"needs [\d,]+ bytes of flash, and atmega88p has 8,192", message)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["rlwe255"], "no preset"),
        (["rlwe256", "--profile", "quick"], "does not exist"),
        (["rlwe256", "--profile", ""], "does not exist"),
        (["--profile", "quick"], "does not exist"),
        (["binlwe2", "--profile", "hs"], "not for binary noise"),
        (["rlwe256", "--mcu", "z80"], "atmega1284p"),
        (["--mcu", ""], "atmega1284p"),
        (["rlwe256", "--mcu", "cortex-m0", "--profile", "fast"], "--profile portable"),
        (["--aes", "128"], "no parameter set"),
    ],
)
def test_bad_input(arguments, cause):
    assert cause in refusal("bench", *arguments)


def test_progress_stays_out_of_the_output(monkeypatch):
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=count(step=60).__next__))
    result = run_cli("bench", "--n", 8, "--q", 128, "--binary", "--json")
    assert re.fullmatch(r"(\.\.\. +measuring \d+ %\n)+", result.err)
    assert json.loads(result.out)["results"][0]["n"] == 8


def test_a_fallback_to_c_is_pointed_out():
    result = run_cli("bench", "--n", 8, "--q", 131, "--binary", "--json")
    assert "no assembly for q = 131, so this is portable C" in result.err
    assert json.loads(result.out)["results"][0]["does_not_fit"] == []


def test_a_missing_compiler_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "apt-get install gcc-avr" in refusal("bench", "binlwe1")


def _with_one_seed(monkeypatch):
    def hurried(jobs):
        return run_jobs(replace(job, seeds=1) for job in jobs)

    monkeypatch.setattr(command, "run_jobs", hurried)
    # ML-DSA's larger levels would take minutes, and tell nothing that its smallest does not.
    kept = {
        name: each for name, each in LISTED_PRESETS.items() if name not in ("mldsa65", "mldsa87")
    }
    monkeypatch.setattr("codegen.survey.jobs.LISTED_PRESETS", kept)


@pytest.mark.slow
def test_no_set_reproduces_the_papers_tables(monkeypatch):
    _with_one_seed(monkeypatch)
    result = run_cli("bench")
    assert result.status == 0
    for name in PRESETS:
        assert re.search(rf"^{name} +portable +1 +\d", result.out, re.MULTILINE)
    for title in ("Liu et al., Table 1", "Liu et al., Table 2", "Buchmann et al., Table 2"):
        assert f"\n{title}" in result.out
    assert re.search(r"rlwe512, me +atxmega128a1 .*\nLiu et al., ME-512 .* 917,866", result.out)
    assert re.search(r"^No tables .*\(\+\d", result.out, re.MULTILINE)
    assert "cortex-m0" not in result.out


@pytest.mark.slow
def test_no_set_on_a_small_device_lists_what_does_not_fit(monkeypatch):
    _with_one_seed(monkeypatch)
    result = run_cli("bench", "--profile", "me", "--mcu", "atmega328p")
    assert result.status == 0
    assert re.search(r"cbd1024, me: .* needs [\d,]+ bytes of RAM, and atmega328p has", result.out)
    assert "binlwe2, me:" not in result.out


@pytest.mark.parametrize(("n", "helps"), [(256, True), (512, False)])
def test_me_is_offered_only_where_it_fits(n, helps, monkeypatch):
    def too_large(jobs):
        return {job: Measurement(job, misfits={"encrypt": "too large"}) for job in jobs}

    monkeypatch.setattr("codegen.bench.command.run_jobs", too_large)
    assert ("--profile me" in refusal("bench", f"rlwe{n}", "--mcu", "atmega328p")) == helps


def results_of(*arguments):
    result = run_cli("bench", *arguments, "--json")
    assert result.status == 0, result.err
    return json.loads(result.out)["results"]


@pytest.mark.slow
def test_every_function_but_the_accessors_has_a_row(toy):
    interface = scheme_of(TOY).interface
    names = {function.label or function.name for function in interface.external}
    assert toy["calls"].keys() == names - {"poly_set", "poly_get"}


@pytest.mark.parametrize(
    ("build", "in_software"),
    [
        ("", True),
        ("--mcu atxmega128a1", False),
        ("--mcu atxmega128a1 --aes 256", True),
        ("--mcu atxmega128a1 --profile portable", True),
        ("--mcu atxmega128a1 --cflags=-DRLWE_SOFTWARE_AES", True),
    ],
)
def test_software_aes_says_what_ran(build, in_software):
    (only,) = results_of("--n", 8, "--q", 128, "--binary", "--seeds", 1, *build.split())
    assert only["techniques"]["software_aes"] is in_software


def test_the_users_flags_are_used_and_recorded():
    chosen = "--n", 8, "--q", 128, "--binary", "--profile", "portable", "--seeds", 1
    (usual,), (own,) = results_of(*chosen), results_of(*chosen, "--cc", "avr-gcc", "--cflags=-O0")
    assert own["flash_bytes"] > usual["flash_bytes"]
    assert own["compiler"]["flags"] == [*usual["compiler"]["flags"], "-O0"]
    assert own["compiler"]["version"] == usual["compiler"]["version"] != ""
    assert "--cc" in refusal("bench", *chosen, "--cc", "no-such-compiler")


@pytest.mark.slow
def test_a_newer_chip_is_called_modelled_and_its_compiler_named():
    result = run_cli("bench", *TOY_FLAGS, "--mcu", "atmega4809", "--seeds", 1)
    assert "atmega4809: modelled cycles over 1 seed," in result.out
    assert "\nBuilt with avr-gcc " in result.out


@pytest.mark.slow
def test_ml_kem_is_printed_beside_its_peers():
    result = run_cli("bench", "mlkem512", "--seeds", 1)
    assert result.status == 0
    rows = "encaps_derand|decaps_stream_P|keccak_permute|seal, 32 bytes|open, 1024 bytes"
    assert [row for row in rows.split("|") if not re.search(rf"\n{row} +\d", result.out)] == []
    assert re.search(r"\nKyber-on-AVR, 512 +atmega1284p +5,254,000 +7,347,000", result.out)
    assert re.search(r"HPKE's flash \d", result.out)
    assert "Kyber-on-AVR, 768" not in result.out


@pytest.mark.slow
def test_ml_kem_streams_on_an_uno():
    result = run_cli("bench", "mlkem768", "--mcu", "atmega328p", "--seeds", 6, "--json")
    assert (result.status, "the calls that do fit" in result.err) == (2, True)
    calls = json.loads(result.out)["results"][0]["calls"]
    assert ("encaps" in calls, calls["decaps_stream_P"]["seeds"]) == (False, 5)


@pytest.mark.slow
def test_ml_kem_on_a_cortex_m0():
    (only,) = results_of("mlkem512", "--mcu", "cortex-m0", "--seeds", 1)
    assert (only["profile"], only["cycles_are"], only["published"]) == ("portable", "modelled", [])
    assert {"decaps", "decaps_stream_P", "open.32"} <= only["calls"].keys()
