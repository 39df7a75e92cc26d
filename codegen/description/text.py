"""The text that `rlwe-avr params` prints."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence

from codegen.description.contract import Description, Json, Line
from codegen.description.risks import Risks
from codegen.emit.scheme import Scheme
from codegen.tables import aligned

WIDTH = 100
_MARGIN = 13
_LONGEST_LIST = 58  # characters of calls that leave room for the other columns
_LEGEND = (
    "RAM in bytes: the bound on the stack, plus the call's {}. Your own data comes on top. "
    "Flash is not counted: `rlwe-avr bench` measures it."
)
_OF_KEYS = "key, {}, message and seed. _P calls keep their key in flash"
_OF_KERNELS = "polynomials. A result that takes the place of an operand saves one"
_MORE = (
    "For a product, take mlkem768. "
    "`rlwe-avr params SET` says more about a preset, or a set of your own."
)


def presets_text(descriptions: Sequence[Description], listing: Json) -> str:
    """Formats the `listing` that `describe_presets` gave."""
    rows: list[tuple[object, ...]] = [
        ("Preset", "n", "q", "Noise", "pk/sk/ct bytes", "Wrong messages", "Core-SVP")
    ]
    fits: list[list[object]] = []
    entries = {e["preset"]: e for e in (*listing["presets"], *listing["signature_presets"])}
    for description in descriptions:
        scheme, risks = description.scheme, description.risks
        entry = entries[scheme.preset]
        ring = scheme.params.n, scheme.params.q, description.noise_name
        verdict = (risks.failure_per_message, risks.security) if risks else ("", "")
        rows.append((scheme.preset, *ring, sizes_text(entry["sizes"]), *verdict))
        for device in entry.get("devices", {}).values():
            fits += _fit_rows([scheme.preset], scheme, device["fits"])
    parts = [aligned(rows)]
    for name, device in listing["presets"][0].get("devices", {}).items():
        header = ["Preset", f"Calls that fit {name}'s {device['ram_bytes']} bytes", "Profiles"]
        parts += [_legend(_OF_KEYS.format("ciphertext or signature")), aligned([header, *fits])]
    return "\n\n".join([*parts, _MORE])


def set_text(description: Description, facts: Json) -> str:
    """Formats the `facts` that `describe_on` gave."""
    scheme, risks = description.scheme, description.risks
    judgement = _judgement(scheme, risks, facts) if risks else ()
    lines = [
        textwrap.fill(
            text, WIDTH, initial_indent=title.ljust(_MARGIN), subsequent_indent=" " * _MARGIN
        )
        for title, text in (*description.lines(), *judgement)
    ]
    has_keys = any(function.keys for function in scheme.interface.functions)
    sent = "signature" if "signature_bytes" in description.sizes else "ciphertext"
    legend = _legend(_OF_KEYS.format(sent) if has_keys else _OF_KERNELS)
    tables = _ram(scheme, facts), _devices(scheme, facts)
    return "\n\n".join(["\n".join(lines), legend, *tables])


def _legend(buffers: str) -> str:
    return textwrap.fill(_LEGEND.format(buffers), WIDTH)


def sizes_text(sizes: Mapping[str, int]) -> str:
    sent = sizes.get("ciphertext_bytes") or sizes["signature_bytes"]
    return f"{sizes['public_key_bytes']}/{sizes['secret_key_bytes']}/{sent}"


def _judgement(scheme: Scheme, risks: Risks, facts: Json) -> Iterator[Line]:
    yield "Failure", f"per bit: {risks.failure_per_bit}; per message: {risks.failure_per_message}"
    if trials := facts.get("monte_carlo"):
        expected = trials["messages"] * scheme.params.n * facts["failure"]["per_bit"]
        counts = "{wrong_messages} of {messages} messages and {wrong_bits} bits were wrong"
        yield "Monte Carlo", f"{counts.format(**trials)}, where {expected:.1f} bits are expected"
    method = "core-SVP of the primal attack, block size {block_size}. It leaves out {leaves_out}."
    yield "Security", f"{risks.security}: {method.format(**facts['security'])}"


def _ram(scheme: Scheme, facts: Json) -> str:
    rows = [
        [name, need["stack_bytes"], *need["ram_bytes"].values()]
        for name, need in facts["profiles"].items()
    ]
    rows.insert(0, ["Profile", "Stack", *scheme.interface.labelled])
    is_too_wide = max(map(len, aligned(rows).splitlines())) > WIDTH
    return aligned(list(zip(*rows, strict=True)) if is_too_wide else rows)


def _devices(scheme: Scheme, facts: Json) -> str:
    rows: list[list[object]] = [["Device", "RAM", "Calls that fit", "Profiles"]]
    for name, device in facts["devices"].items():
        rows += _fit_rows([name, device["ram_bytes"]], scheme, device["fits"])
    return aligned(rows)


def _fit_rows(
    heading: list[object], scheme: Scheme, fits: Mapping[str, list[str]]
) -> Iterator[list[object]]:
    """Yields one row for each group of profiles in which the same calls fit."""
    groups: dict[str, list[str]] = {}
    for profile, calls in fits.items():
        groups.setdefault(calls_text(scheme, calls), []).append(profile)
    for fitting, profiles in groups.items():
        yield [*heading, fitting, ", ".join(profiles)]
        heading = [""] * len(heading)


def calls_text(scheme: Scheme, calls: list[str]) -> str:
    """Names the calls, or those that are missing if the list would be too long for a row."""
    missing = [call for call in scheme.interface.labelled if call not in calls]
    named = ", ".join(calls) or "none"
    if missing and len(named) > _LONGEST_LIST:
        return min(named, f"all but {', '.join(missing)}", key=len)
    return named if missing else "all"
