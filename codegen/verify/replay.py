"""A failing case as people read it, and as one word for `verify --replay`."""

import base64
import json
import zlib
from dataclasses import asdict
from typing import Any

from codegen.emit.scheme import Scheme
from codegen.errors import GeneratorError
from codegen.verify.cases import FORCED_STREAMS, INTO, Case, Shape, Values, shapes
from codegen.verify.rules import RULES, Rule

_FORMAT_VERSION = 1
_MAX_BYTES = 1 << 21
_SHOWN = 12  # values of one input; the token has them all


def describe(scheme: Scheme, case: Case) -> list[str]:
    lines = [f"{name} = {_values(values)}" for name, values in case.inputs.items() if name != INTO]
    if same := case.same(scheme):
        lines.append(f"{' and '.join(same)} at one address")
    if case.junk:
        lines.append(f"RAM, free registers and addresses drawn from seed {case.junk}")
    if case.interrupts:
        lines.append("interrupts striking throughout")
    return lines


def _values(values: Values) -> str:
    if len(values) <= 1:
        return str(values[0]) if values else "empty"
    present = [f"[{index}] = {value}" for index, value in enumerate(values) if value]
    if len(present) > _SHOWN:
        return f"{', '.join(map(str, values[:_SHOWN]))}, ... ({len(present)} are not zero)"
    return f"zero but for {', '.join(present)}" if present else "all zero"


def token_of(rule: Rule, case: Case) -> str:
    document = {"format_version": _FORMAT_VERSION, "rule": rule.__name__, **asdict(case)}
    text = json.dumps(document, separators=(",", ":"))
    return base64.urlsafe_b64encode(zlib.compress(text.encode(), 9)).decode()


def read_token(scheme: Scheme, token: str) -> tuple[Rule, Case]:
    try:
        text = zlib.decompressobj().decompress(base64.urlsafe_b64decode(token), _MAX_BYTES)
        document = json.loads(text)
        if document["format_version"] == _FORMAT_VERSION:
            return RULES[document["rule"]], _checked_case(scheme, document)
    except (ValueError, KeyError, TypeError, IndexError, RecursionError, zlib.error):
        pass
    raise GeneratorError(
        "the text after --replay is damaged, or belongs to another parameter set; "
        "copy the whole command that verify printed"
    )


def _checked_case(scheme: Scheme, document: dict[str, Any]) -> Case:
    inputs = {name: tuple(values) for name, values in dict(document["inputs"]).items()}
    switches = (bool(document[name]) for name in ("interrupts", "all_ram"))
    case = Case(document["function"], inputs, document["junk"], *switches)
    expected = shapes(scheme, case.function)
    if scheme.interface.key_streams:
        expected |= dict.fromkeys(FORCED_STREAMS, Shape(None, is_optional=True))
    needed = {name for name, shape in expected.items() if not shape.is_optional}
    sized = [(values, expected[name]) for name, values in inputs.items()]
    fits = all(
        length in (None, len(values)) and all(type(v) is int and 0 <= v < limit for v in values)
        for values, (length, limit, _) in [*sized, ((case.junk,), Shape(1, 1 << 64))]
    )
    if not fits or not needed <= inputs.keys():
        raise ValueError("the inputs do not suit the function")
    return case
