from contextlib import closing

import pytest

from tests.gateway_rig import Workshop


@pytest.fixture
def shop(tmp_path):
    with closing(Workshop(tmp_path)) as workshop:
        yield workshop
