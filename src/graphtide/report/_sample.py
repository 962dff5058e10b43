"""The part of a very large history on which a report learns and checks the growth law.

It is the beginning. That is the whole network as it once stood, so every degree and triangle in it
is true, which links drawn at random would not give.
"""

from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np

from graphtide.core.errors import UnsuitableError
from graphtide.network import Moment, Network
from graphtide.report._page import Finding, Section, readable
from graphtide.results import Text
from graphtide.results.text import percent

SAMPLED_LINKS = 1_000_000
"""Beyond those of the starting graph."""
_LARGEST_SHARE = 0.5
"""To sample more of a history would save too little."""
_MOST_NODES = 500_000
"""The tests for sudden changes take about 3 kB a node."""
_ANALYSES = ("growth", "goodness", "twins")


@dataclass(frozen=True)
class Sample:
    """The history up to a time."""

    net: Network
    links: int
    all_links: int
    has_changes: bool
    """Whether sudden changes too are sought only in it."""

    def sentence(self) -> str:
        (until,) = readable([self.net.clock.show(self.net.time[-1])], self.net.clock)
        also = ", and the search for sudden changes," * self.has_changes
        return (
            f"The growth law, its changes and its twins{also} rest on the first "
            f"{self.links:,} of the "
            f"{self.all_links:,} links ({percent(self.links / self.all_links)}), up to {until}. "
            "The law may have changed since. Counts and statistics are of the whole network."
        )

    def section(self) -> Section:
        why = (
            "The beginning of a history is the whole network as it then stood, so its degrees and "
            "triangles are true. To fit the law to every link, run graphtide fit with --regimes."
        )
        blocks = [Text(self.sentence(), "caution"), Text(why, "small")]
        return Section("sample", "What was sampled", blocks, [Finding("Sample.", self.sentence())])

    def to_dict(self) -> dict[str, Any]:
        sizes = {"links": self.links, "all_links": self.all_links}
        analyses = [*_ANALYSES, *["changes"] * self.has_changes]
        return {"rule": "first links", **sizes, "until": self.net.last, "analyses": analyses}

    def refuse_forecast(self) -> Any:
        raise UnsuitableError(
            f"futures of all {self.all_links:,} links would slow this page, and the sample's "
            "future is already past",
            hint="Run graphtide forecast.",
        )


def sample_of(net: Network, start: Moment | date | None) -> Sample | None:
    """None if the whole history is quick enough. Links that share a time are never parted."""
    times = net.links().time
    if len(times) <= SAMPLED_LINKS:
        return None
    begun = times[0] if start is None else max(times[0], net.clock.parse(start))
    last = min(int(np.searchsorted(times, begun, side="right")) + SAMPLED_LINKS, len(times)) - 1
    links = int(np.searchsorted(times, times[last], side="right"))
    if links > _LARGEST_SHARE * len(times):
        return None
    early = net.until(net.clock.show(times[last]))
    return Sample(early, links, len(times), net.node_count > _MOST_NODES)
