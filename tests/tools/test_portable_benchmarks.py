import pytest

from codegen.bench.measurement import Cost, Measurement
from tools.benchmarks import portable
from tools.host.counting import own_costs

DUMP = """events: Ir
ob=/lib/libc.so.6
fn=memcpy
0 500

ob=/tmp/harness.elf
fn=outer
0 7
cob=/lib/libc.so.6
cfn=memcpy
calls=1 0
0 500
+1 3

totals: 510
"""


@pytest.mark.slow
@pytest.mark.parametrize("build", portable.CEILINGS, ids="-".join)
def test_the_ceilings_hold(build):
    assert list(portable.exceeded({build: portable.measure(build)})) == []


def test_the_tables_have_whatever_has_a_ceiling():
    assert portable.CEILINGS.keys() <= set(portable.BUILDS)


def test_the_sum_of_the_calls_may_meet_its_ceiling_but_not_exceed_it():
    build = portable.Build("mlkem768", portable.HOST)

    def complaints(last):
        costs = {"keypair": Cost([portable.CEILINGS[build]["all"] - 1]), "decaps": Cost([last])}
        return list(portable.exceeded({build: Measurement(None, costs)}))

    assert complaints(1) == []
    assert len(complaints(2)) == 1


def test_neither_a_callee_nor_the_c_library_counts_twice():
    assert own_costs(DUMP) == {"outer": 10}
