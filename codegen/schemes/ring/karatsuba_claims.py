"""Claims about the steps of Karatsuba's method, for every size and stride that they get."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from codegen.kernels.ring.karatsuba import BASE, KaratsubaPlan
from codegen.prove.arithmetic.bench import Bench
from codegen.prove.ciphers.running import Runner
from codegen.prove.symbolic.values import Value
from codegen.prove.wide import Form, Wide, number, require_multiple

_Words = Sequence[Form]


@dataclass(frozen=True)
class _Call:
    inputs: Mapping[str, int]  # how many words each has
    numbers: tuple[int, ...]
    model: Callable[..., _Words]  # of the inputs, in order


@dataclass(frozen=True)
class Step:
    subject: str
    formula: str
    calls: tuple[_Call, ...]

    @property
    def statement(self) -> str:
        return f"{self.formula}, modulo 2^16, for any words, called in {len(self.calls)} ways"

    def check(self, bench: Bench) -> None:
        for call in self.calls:
            wide = Wide()
            buffers = {name: wide.inputs(2 * count) for name, count in call.inputs.items()}
            wanted = call.model(*map(_words, buffers.values()))
            buffers["r"] = [wide.junk(8)] * (2 * len(wanted))
            runner = Runner(bench, wide, is_assembly=True)
            found = runner.output(self.subject, buffers, "r", *call.inputs, *call.numbers)
            for index, (ours, theirs) in enumerate(zip(_words(found), wanted, strict=True)):
                require_multiple(ours - theirs, 1 << 16, f"word {index} is wrong")


def karatsuba_claims(plan: KaratsubaPlan) -> Iterator[Step]:
    n = plan.ring.n
    powers = [1 << level for level in range(plan.levels + 1)]
    halves = [BASE * power for power in powers[:-1]]
    yield Step("base_product", f"a * b modulo x^{BASE} + 1", tuple(map(_base, powers)))
    strided = (_adding(s, half) for half in halves for s in powers if 2 * half * s <= n)
    yield Step("add_halves", "the even half of a plus its odd half", tuple(strided))
    yield Step("join_halves", "a product from its three halves", tuple(map(_joining, halves)))


def _words(values: Sequence[Value]) -> list[Form]:
    return [number(values[at : at + 2]) for at in range(0, len(values), 2)]


def _base(stride: int) -> _Call:
    def product(a: _Words, b: _Words) -> _Words:
        a, b, places = a[::stride], b[::stride], range(BASE)
        terms = ([a[k - j] * b[j] * (1 if j <= k else -1) for j in places] for k in places)
        return [sum(each, Form.of(0)) for each in terms]

    return _Call(dict.fromkeys("ab", (BASE - 1) * stride + 1), (stride,), product)


def _adding(stride: int, half: int) -> _Call:
    def sums(a: _Words) -> _Words:
        return [a[2 * i * stride] + a[(2 * i + 1) * stride] for i in range(half)]

    return _Call({"a": (2 * half - 1) * stride + 1}, (stride, half), sums)


def _joining(half: int) -> _Call:
    def joined(products: _Words) -> _Words:
        even, odd, both = (products[at : at + half] for at in range(0, 3 * half, half))
        shifted = [odd[-1] * -1, *odd[:-1]]
        pairs = ((even[i] + shifted[i], both[i] - even[i] - odd[i]) for i in range(half))
        return [word for pair in pairs for word in pair]

    return _Call({"products": 3 * half}, (half,), joined)
