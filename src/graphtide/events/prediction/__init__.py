"""Using a model: scoring pairs, and ranking held-out events."""

from graphtide.events.prediction._next_targets import next_targets

__all__ = ["next_targets"]
