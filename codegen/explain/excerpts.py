"""The pieces of generated assembly that the lessons show."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from codegen.emit.render import render, render_sources
from codegen.emit.scheme import Scheme
from codegen.explain.assembler import Listing, Statement
from codegen.kernels.reduction import Reduction


@dataclass(frozen=True)
class Excerpt:
    origin: str
    uses: tuple[Statement, ...]  # as they stand in the source
    lines: tuple[tuple[Statement, int], ...]  # what they come to, with the cycles of each

    @property
    def cycles(self) -> int:
        return sum(cycles for _, cycles in self.lines)


def macro(scheme: Scheme, profile: str, name: str) -> Excerpt:
    """Expands a macro that has no parameters."""
    origin, listing = _source_with(scheme, profile, name)
    return _excerpt(origin, listing, [listing.use_of(name)])


def first_use(scheme: Scheme, name: str) -> Excerpt:
    """Expands a macro of `fast`, with the arguments that another macro gives it."""
    origin, listing = _source_with(scheme, "fast", name)
    use = next(s for outer in listing.macros.values() for s in outer.body if s.name == name)
    return _excerpt(origin, listing, [use._replace(number=listing.after_macros)])


def butterfly(scheme: Scheme, function: str) -> Excerpt:
    """Returns the last butterfly that a transform spells out, or else the one its loops run."""
    origin, listing = _source_with(scheme, "fast", "forward")
    body = listing.function(f"{scheme.default_prefix}_{function}")
    uses = [statement for statement in body if statement.name == "forward"]
    return _excerpt(origin, listing, uses[-1:] or [listing.use_of("forward")])


def bit_counting(scheme: Scheme, fields: int) -> Excerpt:
    """Returns what the binomial sampler does with the first `fields` runs of bits."""
    origin, listing = _source_with(scheme, "fast", "count_bits")
    uses = [s for s in listing.statements if s.name in ("count_bits", "count_field")]
    return _excerpt(origin, listing, uses[:fields])


def packed_load(scheme: Scheme) -> Excerpt:
    """Returns the path that `get` takes for coefficient 0."""
    origin, listing = _source_with(scheme, "me", "locate")
    body = listing.function(f"{scheme.default_prefix}_get")
    return _excerpt(origin, listing, body, taken="brlo")


def sams2_alone(reduction: Reduction) -> Excerpt:
    listing = Listing(render("kernels/liu/listing.j2", show="sams2", reduction=reduction))
    return _excerpt("as the hs and me profiles spell it", listing, [listing.use_of("sams2")])


def _excerpt(origin: str, listing: Listing, uses: list[Statement], taken: str = "") -> Excerpt:
    return Excerpt(origin, tuple(uses), tuple(_timed(listing.expand(uses), taken)))


def _timed(statements: list[Statement], taken: str) -> Iterator[tuple[Statement, int]]:
    """Yields each statement with its cycles. Only branches of the kind `taken` jump."""
    target = None
    for statement in statements:
        target = None if statement.label == target else target
        if target is None:
            jumps = bool(taken) and statement.name == taken
            target = statement.operands.removesuffix("f") if jumps else None
            yield statement, statement.cycles + jumps
        else:
            yield statement, 0


def _source_with(scheme: Scheme, profile: str, macro_name: str) -> tuple[str, Listing]:
    name, listing = next(
        (name, listing)
        for name, listing in _listings(scheme, profile).items()
        if macro_name in listing.macros
    )
    return f"{name}, profile {profile}", listing


@lru_cache(maxsize=4)
def _listings(scheme: Scheme, profile: str) -> dict[str, Listing]:
    sources = render_sources(scheme.design(profile), scheme.default_prefix)
    return {name: Listing(text) for name, text in sources.items() if name.endswith(".S")}
