"""How many states a planning question lists, and how many it draws."""

from graphtide.failure.layers.sampling import check_samples
from graphtide.failure.layers.system import System


def sample_count(system: System, samples: int | None) -> int:
    """With capacities each state is routed on its own, so the default is lower."""
    check_samples(samples)
    return samples or (2_000 if system.has_capacity else 40_000)
