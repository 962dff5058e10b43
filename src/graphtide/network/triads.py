"""The ways in which a directed link can close a triad, for event models and growth laws alike."""

from typing import Literal

Way = Literal["out", "in"]

TRIADS: dict[str, tuple[Way, Way]] = {
    "transitivity": ("out", "out"),
    "cycle": ("in", "in"),
    "shared_source": ("in", "out"),
    "shared_target": ("out", "in"),
}
"""The two steps from the link's source to its target, each along a link or against one."""
