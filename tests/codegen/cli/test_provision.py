"""`rlwe-avr provision`, and that the firmware takes what it writes."""

import stat

import pytest

from codegen.kernels.eeprom import Region
from codegen.kernels.identity import Identity
from tests.command_line import refusal, run_cli
from tests.eeprom_rig import OK, REGION, power_up, program
from tests.firmware_builds import eeprom_of


@pytest.mark.parametrize("region", [REGION, Region(16, 25)], ids=["default", "moved"])
def test_provision_makes_a_fresh_private_image_that_the_firmware_takes(tmp_path, region):
    options = (
        [] if region == REGION else ["--address", hex(region.address), "--slots", region.slots]
    )
    outputs = set()
    for path in (tmp_path / "first.hex", tmp_path / "second.hex"):
        result = run_cli("provision", "--out", path, *options)
        assert (result.status, result.out) == (0, "")
        assert "keep no copy" in result.err
        assert stat.S_IMODE(path.stat().st_mode) == 0o600
        eeprom = eeprom_of(path)
        assert len(eeprom) == region.address + region.size
        outputs.add(power_up(program(region=region), eeprom).output)
    assert [output[:1] for output in outputs] == [OK, OK]


def test_provision_never_overwrites(tmp_path):
    (tmp_path / "image.hex").write_text("earlier")
    assert "never overwritten" in refusal("provision", "--out", tmp_path / "image.hex")
    assert (tmp_path / "image.hex").read_text() == "earlier"


@pytest.mark.parametrize(
    ("option", "value"), [("--slots", 1), ("--slots", 256), ("--address", -1), ("--address", 65297)]
)
def test_provision_refuses_an_impossible_region(option, value):
    assert f"{option} must be from" in refusal("provision", "--out", "-", option, value)


@pytest.mark.parametrize("text", ["0300", "300h", "7.5", ""])
def test_provision_refuses_an_address_that_c_would_read_otherwise(text):
    assert "such as 768 or 0x300" in refusal("provision", "--out", "-", "--address", text)


def test_the_stored_format_never_changes():
    """Devices keep their EEPROM through upgrades. The check is from RFC 8439, A.1, vector 2."""
    records = Region().intel_hex(bytes(32)).decode().splitlines()
    assert records[0][:-2] == ":28030000" + 32 * "00" + "9F07E7BE5551387A"
    assert len(records) == 6 + 1


@pytest.mark.parametrize(
    "mcu",
    [
        "atmega168p",
        "atmega2560",
        *(pytest.param(mcu, marks=pytest.mark.slow) for mcu in ("attiny3216", "avr128da48")),
    ],
)
@pytest.mark.parametrize(
    ("option", "define"),
    [
        ((), "-DNONE"),
        (("--slots", 2), "-DRLWE_EEPROM_SLOTS=2"),
        (("--address", 8), "-DRLWE_EEPROM_ADDRESS=8"),
    ],
)
def test_it_and_the_header_agree_on_each_devices_region(tmp_path, mcu, option, define):
    assert run_cli("provision", "--mcu", mcu, *option, "--out", tmp_path / "e.hex").status == 0
    eeprom, image = eeprom_of(tmp_path / "e.hex"), program(define, mcu=mcu)
    written = set()
    for _ in range(REGION.slots):
        firmware = power_up(image, eeprom, mcu)
        assert firmware.output[:1] == OK
        written |= {address for address, _ in firmware.eeprom_writes}
        eeprom = firmware.eeprom
    assert max(written) + 1 == len(eeprom_of(tmp_path / "e.hex"))


def test_every_default_region_fits_with_an_identity_below():
    for size, region in {1024: REGION, **REGION.smaller}.items():
        assert Identity.size <= region.address < region.end <= size


def test_a_psk_goes_into_the_image_and_into_a_private_file(tmp_path):
    psk, image = tmp_path / "7.psk", tmp_path / "7.hex"
    assert run_cli("provision", "--device", 7, "--psk", psk, "--out", image).status == 0
    assert stat.S_IMODE(psk.stat().st_mode) == 0o600
    eeprom = eeprom_of(image)
    assert eeprom[: REGION.address].endswith(Identity(7, psk.read_bytes()).contents)
    assert len(psk.read_bytes()) == 32 and psk.read_bytes() not in eeprom[REGION.address :]
    assert power_up(program(), eeprom).output[:1] == OK

    assert "never overwritten" in refusal("provision", "--device", 7, "--psk", psk, "--out", "-")
    other = tmp_path / "8.psk"
    refusal("provision", "--device", 8, "--psk", other, "--out", tmp_path / "no" / "8.hex")
    assert not other.exists()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--mcu", "atmega4809", "--slots", 5), "has 256 bytes of EEPROM"),
        (("--mcu", "atmega4809", "--address", 768), "has 256 bytes of EEPROM"),
        (("--mcu", "cortex-m0"), "is not known"),
        (("--device", 1), "go together"),
        (("--device", 0, "--psk", "/dev/null"), "--device must be from 1"),
        (("--device", 1, "--psk", "/dev/null", "--address", 35), "at least 36"),
    ],
)
def test_what_cannot_work_is_refused(options, cause):
    assert cause in refusal("provision", "--out", "-", *options)


def test_a_psk_is_not_named_after_another_device(tmp_path):
    options = ("provision", "--out", tmp_path / "image", "--device", 10, "--psk")
    for name in ("3.psk", "1.PSK", "100.psk.txt"):
        assert "name it 10.psk" in refusal(*options, tmp_path / name)
    assert list(tmp_path.iterdir()) == []
    assert run_cli(*options, tmp_path / "010.psk").status == 0
