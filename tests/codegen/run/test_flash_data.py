"""`run --flash` puts data behind the program, and nowhere else."""

import pytest

from codegen.chips.devices import device_named
from codegen.errors import GeneratorError
from codegen.kernels.eeprom import hex_text
from codegen.run.hex_files import with_data
from codegen.sim.image import Image

UNO, PROGRAM = device_named("atmega328p"), Image(b"code", b"", {})


def test_gaps_stay_erased(tmp_path):
    (path := tmp_path / "data.hex").write_bytes(hex_text({4: 1, 7: 2, 0x7FFF: 3}))
    flash = with_data(PROGRAM, path, UNO).flash
    assert flash == b"code\x01\xff\xff\x02".ljust(0x7FFF, b"\xff") + b"\x03"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (hex_text({3: 0}), "behind the program is from 0x4 to 0x7fff"),
        (hex_text({0x8000: 0}), "lies from 0x8000"),
        (b"", "holds no data"),
        (b"blink_ms=250", "is not Intel HEX"),
        (2 * hex_text({9: 0}), "two images"),
    ],
)
def test_what_cannot_be_written_there_is_refused(tmp_path, text, cause):
    (path := tmp_path / "data.hex").write_bytes(text)
    with pytest.raises(GeneratorError, match=cause):
        with_data(PROGRAM, path, UNO)
