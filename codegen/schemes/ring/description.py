"""The ring's part in `params`: how it is multiplied, and its sizes."""

from collections.abc import Iterator
from dataclasses import dataclass

from codegen.description.contract import Json, Line
from codegen.description.mathematics import transform_json, transform_line
from codegen.errors import GeneratorError
from codegen.kernels.ring.methods import HelperPrimes, Method
from codegen.profiles import Profile
from codegen.schemes.ring import RingAlone
from codegen.schemes.ring.design import methods_of
from rlwe_ref.failure import Trials


@dataclass(frozen=True)
class RingAloneDescription:
    scheme: RingAlone

    risks = None
    noise_name = "none"

    @property
    def sizes(self) -> dict[str, int]:
        ring = self.scheme.ring
        return {"coefficient_bits": ring.bits, "packed_bytes": ring.packed_bytes}

    @property
    def mathematics(self) -> Json:
        ring = self.scheme.ring
        products = {
            profile: {name: _json_of(each) for name, each in self._methods(profile).items()}
            for profile in self.scheme.profiles
        }
        return {
            "transform": transform_json(ring) if ring.has_transform else None,
            "products": products,
        }

    def lines(self) -> Iterator[Line]:
        ring, small = self.scheme.ring, self.scheme.params.small
        yield "Ring", f"{ring}, with no noise and no scheme"
        yield "Bytes", f"{ring.packed_bytes} for a packed polynomial, at {ring.bits} bits a value"
        if ring.has_transform:
            yield transform_line(transform_json(ring))
        else:
            yield "Transform", f"none, which takes {_requirement(ring.n)}"
        for name, title in (("poly_mul", "Product"), ("poly_mul_small", f"Within {small}")):
            ways: dict[str, list[str]] = {}
            for profile in self.scheme.profiles:
                if method := self._methods(profile).get(name):
                    ways.setdefault(method.summary, []).append(profile)
            for summary, profiles in ways.items():
                yield title, f"by {summary}" + f" ({', '.join(profiles)})" * (len(ways) > 1)

    def trials(self, messages: int, seed: int) -> Trials:
        raise GeneratorError("a ring by itself sends no messages; leave --trials out")

    def _methods(self, profile: str) -> dict[str, Method]:
        return methods_of(self.scheme.params, Profile(profile))


def _requirement(n: int) -> str:
    return f"a prime q that is 1 modulo {max(4, n // 2)}"


def _json_of(method: Method) -> Json:
    if not isinstance(method, HelperPrimes):
        return {"method": method.name}
    cover = method.cover
    return {"method": method.name, "primes": list(cover.primes), "largest_result": cover.bound}
