import pytest

from tools.benchmarks import gateway


@pytest.mark.slow
def test_every_column_is_measured_with_every_reading_answered():
    table = gateway.table(counts=(3,), idle_seconds=0.1)
    ((count, start, memory, state, idle, rate),) = table.rows
    assert count == 3
    assert min(float(start), float(memory), rate) > 0
    assert min(float(state), float(idle)) >= 0
