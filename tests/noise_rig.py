"""The streams and samplers in the simulator, without the rest of a profile."""

import struct
import tempfile
from functools import cache
from pathlib import Path

from codegen.checking import load
from codegen.emit.folder import update_folder
from codegen.emit.manifest import Manifest, digest
from codegen.emit.render import render_sources
from codegen.kernels import prg, sampler
from codegen.kernels.contract import LEAST_PAIRED_N, Layout, Ring
from codegen.kernels.parts import Techniques
from codegen.kernels.stack import Counted
from codegen.profiles import Profile
from codegen.schemes import scheme_of
from codegen.schemes.lpr.design import Build, LprDesign
from codegen.sim import Byte, In, Out

MEGA, XMEGA = "atmega1284p", "atxmega128a1"
ALL_TECHNIQUES = Techniques()


def layout_of(params, profile):
    if profile == "fast" and params.noise.bound <= 63 and params.n >= LEAST_PAIRED_N:
        return Layout.PAIRED_BYTES
    return Layout.ROWS if profile == "me" else Layout.WORDS


def build_of(params, profile, techniques=ALL_TECHNIQUES):
    profile, scheme = Profile(profile), scheme_of(params)
    streams = prg.part(params.seed_bytes, profile)
    noise = sampler.part(
        Ring(params.n, params.q), params.noise, profile, layout_of(params, profile), techniques
    )
    sources, prg_bytes = (
        streams.sources + noise.sources,
        prg.state_bytes(params.seed_bytes, profile),
    )
    counted = scheme.design("portable").portable.counted | {
        "sample": Counted(prg_bytes, streams.stack_bytes + noise.stack_bytes)
    }
    return Build(scheme.interface, f"ringlwe {profile}", counted, sources, 2 * params.n, prg_bytes)


@cache
def rig(params, profile, mcu=MEGA, techniques=ALL_TECHNIQUES, flags=()):
    assembly = None if profile == "portable" else build_of(params, profile, techniques)
    design = LprDesign(
        scheme_of(params),
        params,
        Profile(profile),
        "schemes/ringlwe",
        assembly,
        build_of(params, "portable"),
    )
    texts = render_sources(design, "x")
    files = {name: text.encode() for name, text in texts.items() if name != "x_scheme.c"}
    manifest = Manifest(
        design.scheme.to_json(), profile, "x", {name: digest(data) for name, data in files.items()}
    )
    with tempfile.TemporaryDirectory() as folder:
        update_folder(Path(folder), files, manifest, force=False)
        return load(
            Path(folder),
            mcu=mcu,
            flags=["-Wl,--unresolved-symbols=ignore-all", *flags],
            extra_sources=[Path(__file__).with_suffix(".c")],
            unlimited_ram=True,
        )


def drawn(library, seed, stream, as_noise=False):
    """The polynomial's words, and the run."""
    n = library.scheme.params.n
    run = library.call("rig_sample", Out(2 * n), In(seed), Byte(stream), Byte(as_noise))
    return list(struct.unpack(f"<{n}H", run.outputs[0])), run
