import os

import pytest
from hypothesis import HealthCheck, settings

from codegen.sim.compiler import Toolchain
from tests.object_cache import with_store

# Seeded, so that a failure in CI repeats on any machine. HYPOTHESIS_PROFILE=explore draws afresh.
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=25,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile(
    "explore", settings.get_profile("seeded"), derandomize=False, max_examples=500
)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "seeded"))


@pytest.fixture(scope="session", autouse=True)
def shared_objects(tmp_path_factory, worker_id):
    """The workers' temporary folders lie side by side, in one that is new for each run."""
    own = tmp_path_factory.getbasetemp()
    store = (own if worker_id == "master" else own.parent) / "objects"
    store.mkdir(exist_ok=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Toolchain, "run", with_store(Toolchain.run, store))
        yield
