import json
import re

import pytest

from codegen import describe, generate
from codegen.checking import load
from codegen.description.fit import COMMON_DEVICES, RamNeeds, ram_needs
from codegen.description.risks import risks_of
from codegen.schemes import scheme_of
from rlwe_ref import PRESETS, Gaussian, Params, mldsa, preset
from rlwe_ref.mlkem import LEVELS
from tests.calls import called
from tests.command_line import ROOT, refusal, run_cli


def params_json(*arguments):
    result = run_cli("params", *arguments, "--json")
    assert (result.status, result.err) == (0, "")
    return json.loads(result.out, parse_constant=pytest.fail)


def test_the_presets_are_listed():
    rows = run_cli("params").out.splitlines()[1:14]
    assert [row.split()[0] for row in rows] == [*PRESETS, *LEVELS, *mldsa.LEVELS]
    listing = params_json()
    assert listing["format_version"] == 1
    assert [entry["preset"] for entry in listing["presets"]] == [*PRESETS, *LEVELS]
    assert [entry["preset"] for entry in listing["signature_presets"]] == [*mldsa.LEVELS]
    assert listing["presets"][0]["sizes"].keys() <= listing["presets"][-1]["sizes"].keys()
    assert listing["presets"][0].items() <= params_json("rlwe256").items()


def test_the_fields_of_format_1():
    facts = params_json("rlwe256")
    assert facts == describe(preset("rlwe256"))
    promised = {
        "parameters": {"n": 256, "q": 7681, "aes_bits": 128, "label": "rlwe-avr"},
        "noise": {"sigma": 4.51204, "s": 11.31, "variance": 20.3585, "bound": 54},
        "sizes": {
            "coefficient_bits": 13,
            "public_key_bytes": 416,
            "secret_key_bytes": 416,
            "ciphertext_bytes": 832,
            "message_bytes": 32,
            "seed_bytes": 16,
        },
        "transform": {"psi": 62, "layers": 8, "block_size": 1},
        "sams2": {"shifts": [13, 17, 21], "max_remainder": 29734, "subtractions": 3},
        "matrix": {"rows": 55, "columns": 109, "statistical_distance_log2": -104.156},
        "failure": {"per_bit_log2": -14.814, "per_message": 0.00890914, "below_resolution": False},
        "security": {"bits": 65, "block_size": 223},
    }
    for section, fields in promised.items():
        assert fields.items() <= facts[section].items()
    assert (facts["format_version"], facts["preset"], len(facts["warnings"])) == (1, "rlwe256", 2)
    assert "encrypt_P" in facts["devices"]["atmega328p"]["fits"]["fast"]
    fast = facts["profiles"]["fast"]
    buffers = {call: need - fast["stack_bytes"] for call, need in fast["ram_bytes"].items()}
    assert buffers == {
        "keypair": 848,
        "encrypt": 1296,
        "encrypt_P": 880,
        "decrypt": 1280,
        "decrypt_P": 864,
    }


def test_the_text_has_each_figure():
    result = run_cli("params", "rlwe256")
    figures = "4.51204|psi = 62|13, 17, 21|55 x 109|2^-104.2|2^-14.8|0.9 %|65 bits|dual|atmega328p"
    assert [figure for figure in figures.split("|") if figure not in result.out] == []
    assert result.err.count("warning:") == 2
    assert max(map(len, result.out.splitlines())) <= 100


def test_what_a_set_lacks_is_null():
    binary = params_json("binlwe2")
    assert [binary[key] for key in ("transform", "sams2", "matrix")] == [None] * 3
    assert list(binary["profiles"]) == ["fast", "me", "portable"]
    assert "psi" not in run_cli("params", "binlwe2").out
    never = params_json("--n", 8, "--q", 97, "--binomial", 1)
    assert (never["preset"], never["failure"]["per_bit_log2"]) == (None, None)


def test_a_set_beyond_the_resolution_and_beyond_small_devices():
    chosen = ["--n", 2048, "--q", 12289, "--binomial", 1]
    facts = params_json(*chosen)
    assert facts["failure"]["below_resolution"]
    assert not any(facts["devices"]["atmega328p"]["fits"].values())
    assert "per bit: below 2^-400" in run_cli("params", *chosen).out


def test_monte_carlo():
    chosen = ["--n", 16, "--q", 97, "--binomial", 4, "--trials", 120]
    counts = params_json(*chosen)["monte_carlo"]
    assert counts["messages"] == 120
    assert 25 < counts["wrong_messages"] < counts["wrong_bits"] < 100
    assert f"{counts['wrong_messages']} of 120 messages" in run_cli("params", *chosen).out


@pytest.mark.parametrize("arguments", ["--trials 5", "--aes 128", "rlwe256 --trials 0"])
def test_options_that_need_more(arguments):
    refusal("params", *arguments.split())


def test_a_call_fits_up_to_the_last_byte():
    needs, uno = RamNeeds(0, {"encrypt": 2049, "encrypt_P": 2048}), COMMON_DEVICES[0]
    assert needs.fitting(uno) == ["encrypt_P"]
    assert needs.fitting(uno, reserved=1) == []


@pytest.mark.slow
@pytest.mark.parametrize("profile", ["fast", "hs", "me", "portable"])
def test_what_is_said_to_fit_runs(profile, tmp_path):
    """No larger n fits this device's RAM, and no noise has larger tables."""
    params, device = Params(512, 257, Gaussian(sigma=20)), COMMON_DEVICES[1]
    generate(params, tmp_path, profile=profile)
    library, needs = load(tmp_path, mcu=device.name), ram_needs(scheme_of(params), profile)
    assert needs.stack_bytes == library.constant("STACKBYTES")
    assert library.flash_bytes("keypair_derand", "encrypt_derand", "decrypt") < device.flash_bytes
    run = called(
        library,
        "decrypt_P",
        bytes(params.ciphertext_bytes),
        bytes(params.secret_key_bytes),
    )
    assert (
        run.stack_bytes + params.ciphertext_bytes + params.message_bytes
        <= needs.by_call["decrypt_P"]
    )


def test_one_device():
    facts = params_json("rlwe256", "--mcu", "ATtiny3216")
    assert facts["devices"] == {"attiny3216": params_json("rlwe256")["devices"]["attiny3216"]}
    assert facts["devices"]["attiny3216"]["ram_bytes"] == 2048
    assert "atmega328p" not in run_cli("params", "binlwe2", "--mcu", "avr64dd32").out


def test_a_device_without_a_multiplier_needs_the_stack_of_portable_c():
    profiles = params_json("binlwe2", "--mcu", "attiny85")["profiles"]
    assert profiles["me"] == profiles["portable"] != params_json("binlwe2")["profiles"]["me"]


def test_a_device_that_has_no_bounds():
    assert "atmega4809" in refusal("params", "rlwe256", "--mcu", "z80")
    assert "bench" in refusal("params", "--mcu", "cortex-m0")


def test_a_level_of_ml_kem():
    facts = params_json("ML-KEM-768", "--trials", 3)
    assert facts.keys() == params_json("rlwe256").keys() | {"monte_carlo"}
    assert (facts["preset"], facts["warnings"], facts["sams2"]) == ("mlkem768", [], None)
    assert facts["monte_carlo"] == {"messages": 3, "wrong_messages": 0, "wrong_bits": 0}
    assert facts["transform"] == {"psi": 17, "layers": 7, "block_size": 2}
    sizes = [facts["sizes"][f"{name}_bytes"] for name in ("public_key", "secret_key", "ciphertext")]
    assert sizes == [1184, 2400, 1088]
    assert facts["devices"]["atmega328p"]["fits"]["me"] == [
        *("encaps_stream_P", "decaps_stream_P"),
        *("keypair_stream", "encaps_stream", "decaps_stream"),
    ]
    result = run_cli("params", "mlkem1024")
    assert (result.status, result.err) == (0, "")
    assert max(map(len, result.out.splitlines())) <= 100


@pytest.mark.slow
def test_the_presets_on_one_device():
    listing = {entry["preset"]: entry for entry in params_json("--mcu", "atmega4809")["presets"]}
    assert listing["cbd512"]["devices"] == params_json("cbd512", "--mcu", "atmega4809")["devices"]
    text = run_cli("params", "--mcu", "atmega328p").out
    assert "atmega328p's 2048 bytes" in text
    assert re.search(r"(?m)^cbd1024 +none", text)


@pytest.mark.parametrize("name", LEVELS)
def test_the_manuals_row_of_a_level(name):
    level, risks = LEVELS[name], risks_of(LEVELS[name])
    cells = [
        *(f"`{name}`", level.k, f"{level.eta1}, {level.eta2}", f"{level.du}, {level.dv}"),
        f"{level.public_key_bytes} / {level.secret_key_bytes} / {level.ciphertext_bytes}",
        *(risks.failure_per_bit, risks.failure_per_message),
        *(risks.figures.block_size, risks.figures.security_bits),
    ]
    assert f"| {' | '.join(map(str, cells))} |" in (ROOT / "docs/parameters.md").read_text("utf-8")


@pytest.mark.parametrize(("name", "sent"), [("mldsa44", "signature"), ("mlkem512", "ciphertext")])
def test_the_legend_names_what_the_scheme_sends(name, sent):
    assert f"key, {sent}, message" in " ".join(run_cli("params", name).out.split())
