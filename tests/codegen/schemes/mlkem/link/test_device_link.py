"""The link's C on real radios' habits, and that `verify` and `prove` notice when it is wrong."""

import heapq
import shutil

import pytest

from codegen.checking import verify
from codegen.interface import Result
from codegen.prove.folder import program_of
from codegen.prove.stack.walker import Walker
from codegen.schemes.mlkem.link import stories
from codegen.schemes.mlkem.link.stage import staged
from codegen.verify.effort import Effort
from codegen.verify.outcomes import simulated
from rlwe_ref.errors import UsageError
from rlwe_ref.link import Command
from rlwe_ref.link.frames import LONGEST_TEXT
from rlwe_ref.mlkem import LEVELS
from tests.command_line import run_cli
from tests.link_native import NativeDevice
from tests.link_rig import Bench
from tests.simulated import MEGA, failures, folder_of, library_of

pytestmark = pytest.mark.slow
PARAMS = LEVELS["mlkem512"]


class SlowRadio(Bench):
    """Each frame has the air to itself for `air_ms`, and `send` returns before it has left."""

    def __init__(self, air_ms):
        super().__init__()
        self.air_ms, self.free_at, self.arriving = air_ms, 0, []

    def send(self, frame):
        self.air.append(frame)
        self.free_at = max(self.free_at, self.now_ms) + self.air_ms
        for answer in self.deliver(frame):
            self.free_at += self.air_ms
            heapq.heappush(self.arriving, (self.free_at, answer))

    def receive(self, milliseconds):
        """Like most drivers it only polls."""
        self.now_ms += min(milliseconds, self.air_ms // 20)
        has_come = self.arriving and self.arriving[0][0] <= self.now_ms
        return heapq.heappop(self.arriving)[1] if has_come else b""


@pytest.mark.parametrize(("frame_bytes", "air_ms"), [(32, 135), (64, 215), (64, 2800)])
def test_over_lora_no_frame_is_sent_twice(frame_bytes, air_ms):
    """The times are those of spreading factors 8 and 12."""
    bench = SlowRadio(air_ms)
    bench.commands.append(Command(1, bytes(range(200))))
    device = NativeDevice(PARAMS, bench, frame_bytes, air_ms, command_bytes=200)
    assert device.send(bytes(300)) == bytes(range(200))
    assert bench.named("reading") == [bytes(300)] and bench.named("command delivered")
    assert len(set(bench.air)) == len(bench.air)


def test_a_radio_that_pads_its_frames_carries_readings_of_every_length():
    bench = Bench(up=lambda f: [f.ljust(32, b"\0")], down=lambda f: [f.ljust(32, b"\0")])
    device, readings = NativeDevice(PARAMS, bench), [bytes(range(n)) for n in range(80)]
    for reading in readings:
        device.send(reading)
    assert bench.named("reading") == readings and max(map(len, bench.air)) == 32


def test_the_longest_reading_arrives_and_a_longer_one_is_refused_with_the_session_intact():
    bench = Bench()
    device, longest = NativeDevice(PARAMS, bench), bytes(range(250)) * (LONGEST_TEXT // 250)
    with pytest.raises(UsageError):
        device.send(longest + b"!")
    device.send(longest)
    assert bench.named("reading") == [longest] and len(bench.named("connected")) == 1


def test_the_proof_of_the_stack_counts_the_callbacks_that_the_kem_is_given():
    library = library_of(PARAMS, "me", MEGA)
    walker, function = Walker(program_of(library)), library.interface["link_connect"]
    entry = library.target.image.symbols[library.symbol(function.name)].address
    blind, whole = walker.depths(entry, {1: 0}), walker.depths_of(function, library.target.manifest)
    assert whole.used > blind.used


def test_the_stories_end_in_every_result_that_the_calls_have():
    library = library_of(PARAMS, "me", MEGA)
    cases = (staged(PARAMS, story, 0, 0) for story in (stories.SENDING, *stories.REFUSED))
    results = {simulated(library, case)[0].result for case in cases}
    assert results == set(Result) - {Result.ERR_CIPHERTEXT, Result.ERR_STACK}


def edited(tmp_path, old, new):
    folder = shutil.copytree(folder_of(PARAMS, "me"), tmp_path / "edited")
    source = folder / "mlkem512_link.c"
    assert source.read_text().count(old) == 1
    source.write_text(source.read_text().replace(old, new))
    return folder


def test_verify_refuses_a_device_that_checks_a_byte_too_little_of_a_tag(tmp_path):
    folder = edited(tmp_path, "r->heard, TAG_BYTES)", "r->heard, TAG_BYTES - 1)")
    assert list(failures(verify(folder, MEGA, Effort.QUICK, only={"link"}))) == ["link"]


def test_prove_refuses_a_comparison_of_tags_that_stops_early(tmp_path):
    folder = edited(
        tmp_path, "difference |= *a++ ^ *b++;", "if ((difference = *a++ ^ *b++)) break;"
    )
    result = run_cli("prove", folder, "--only", "secrets", "--function", "link_send")
    assert result.status == 1 and "a secret decides" in result.out
