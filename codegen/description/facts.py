"""Everything that follows from a parameter set, as the JSON of `rlwe-avr params`."""

from collections.abc import Iterable, Sequence

from codegen.chips.devices import Device
from codegen.description.contract import Description, Json, warnings_of
from codegen.description.fit import ram_needs
from codegen.description.mathematics import probability_json
from codegen.emit.scheme import Scheme
from rlwe_ref import Estimate
from rlwe_ref.failure import RESOLUTION
from rlwe_ref.security import LEFT_OUT

FORMAT_VERSION = 1


def describe_on(description: Description, devices: Sequence[Device]) -> Json:
    """Returns a set's facts as JSON. The field `profiles` is for the first of the devices."""
    scheme = description.scheme
    return {
        "format_version": FORMAT_VERSION,
        **_summary(description),
        **dict.fromkeys(("noise", "transform", "sams2", "matrix")),
        **description.mathematics,
        "profiles": {
            profile: {"stack_bytes": need.stack_bytes, "ram_bytes": need.by_call}
            for profile in scheme.profiles
            for need in [ram_needs(scheme, profile, devices[0])]
        },
        "devices": _devices(scheme, devices),
    }


def describe_presets(descriptions: Iterable[Description], device: Device | None = None) -> Json:
    """Every entry of `presets` has a ciphertext and a failure rate, so signatures stand apart."""
    listing: Json = {"format_version": FORMAT_VERSION, "presets": [], "signature_presets": []}
    for each in descriptions:
        devices = {"devices": _devices(each.scheme, [device])} if device else {}
        listing["presets" if each.risks else "signature_presets"].append(_summary(each) | devices)
    return listing


def _summary(description: Description) -> Json:
    return {
        "preset": description.scheme.preset,
        "parameters": description.scheme.to_json(),
        "sizes": description.sizes,
        **(_estimates(description.risks.figures) if description.risks else {}),
        "warnings": warnings_of(description),
    }


def _estimates(figures: Estimate) -> Json:
    return {
        "failure": {
            **probability_json("per_bit", figures.failure_per_bit),
            **probability_json("per_message", figures.failure_per_message),
            "below_resolution": 0 < figures.failure_per_bit <= RESOLUTION,
        },
        "security": {
            "bits": figures.security_bits,
            "block_size": figures.block_size,
            "leaves_out": LEFT_OUT,
        },
    }


def _devices(scheme: Scheme, devices: Sequence[Device]) -> Json:
    return {
        device.name: {
            "ram_bytes": device.ram_bytes,
            "fits": {
                profile: ram_needs(scheme, profile, device).fitting(device)
                for profile in scheme.profiles
            },
        }
        for device in devices
    }
