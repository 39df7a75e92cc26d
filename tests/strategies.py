"""Hypothesis strategies for calls of the generated functions."""

import random

from hypothesis import strategies as st

from codegen.kernels.walk_budget import spare_bytes
from codegen.schemes import scheme_of
from codegen.schemes.lpr.verification import walks
from codegen.schemes.lpr.verification.model import streams_read
from codegen.verify.cases import Case, shapes
from rlwe_ref import Gaussian


@st.composite
def vectors(draw, length, limit):
    """A seeded or an extreme background, with a few values that hypothesis picks itself."""
    pool = draw(st.sampled_from([range(limit), (0, limit - 1), (limit - 1,), (0,)]))
    values = random.Random(draw(st.integers(0, 1 << 16))).choices(pool, k=length)
    picked = st.dictionaries(st.integers(0, length - 1), st.integers(0, limit - 1), max_size=4)
    for index, value in draw(picked).items():
        values[index] = value
    return tuple(values)


@st.composite
def forced_streams(draw, params):
    """Walks that end anywhere in the tree, or any bytes at all."""
    if not isinstance(params.noise, Gaussian):
        return draw(vectors(params.n * params.noise.bound // 4, 256))
    ends = st.lists(st.sampled_from(walks.all_ends(params.noise)), min_size=8, max_size=16)
    signs, spare_bits = draw(st.binary(min_size=2, max_size=2)), draw(st.integers(0, 255))
    paths = walks.paths_to(params.noise, draw(ends), spare_bits)
    within_blocks = next(walks.batches(paths, params.n, spare_bytes(params.noise, params.n)))
    return tuple(walks.with_signs(within_blocks, signs))


@st.composite
def cases(draw, params, function, on_avr=True):
    """Mostly valid calls. Some have a bad coefficient, or a source of randomness that fails."""
    inputs = {}
    for name, (length, limit, _) in shapes(scheme_of(params), function).items():
        if name == "status":
            inputs[name] = (draw(st.sampled_from([0, 0, 0, 1, 0xFFFF])),)
        elif name in ("pk", "sk", "ct") and limit > params.q:
            values = list(draw(vectors(length, params.q)))
            if draw(st.integers(0, 5)) == 5:
                values[draw(st.integers(0, length - 1))] = draw(st.integers(params.q, limit - 1))
            inputs[name] = tuple(values)
        else:
            inputs[name] = draw(vectors(length, limit))
    if not on_avr:
        return Case(function, inputs)
    case = Case(function, inputs, draw(st.integers(0, 1 << 32)), draw(st.booleans()))
    if streams_read(case) and draw(st.booleans()):
        case = case.having({"stream": (draw(st.integers(1, 5)),)} if "stream" in inputs else {})
        forced = {f"stream{s:d}": draw(forced_streams(params)) for s in streams_read(case)}
        case = case.having(forced)
    return case
