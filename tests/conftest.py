import os

from hypothesis import HealthCheck, settings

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
