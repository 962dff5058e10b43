"""Outages by the autonomous system (AS) that originates each subnet."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import polars as pl

from graphtide.states.outage._episodes import Episode
from graphtide.states.outage._records import Origin, Outage


class Origins:
    def __init__(self, frame: pl.DataFrame, chosen: set[str], is_whole: bool) -> None:
        """``is_whole`` is false if a choice of prefixes may have left out some of an AS's."""
        self._is_whole = is_whole
        routes = frame.select("time", "subnet", "origin").drop_nulls()
        self._routes = routes.filter(pl.col("subnet").is_in(chosen))
        owned = self._routes.unique(["origin", "subnet"])
        self._sizes: dict[int, int] = dict(owned.group_by("origin").len().rows())

    def mark(self, clusters: list[list[Episode]]) -> None:
        """Give each episode its subnet's last origin before it, or else the first one after."""
        episodes = [episode for cluster in clusters for episode in cluster]
        starts = pl.DataFrame(
            [(place, each.start, each.subnet) for place, each in enumerate(episodes)],
            schema={"place": pl.Int64, "time": pl.Float64, "subnet": pl.String},
            orient="row",
        )
        firsts = self._routes.group_by("subnet").agg(first=pl.col("origin").first())
        found = (
            starts.sort("time")
            .join_asof(self._routes, on="time", by="subnet", check_sortedness=False)
            .join(firsts, on="subnet", how="left")
            .select("place", pl.coalesce("origin", "first"))
        )
        for place, origin in found.iter_rows():
            episodes[place].origin = origin
        for cluster in clusters if self._is_whole else ():
            lost = Counter(episode.origin for episode in cluster)
            for episode in cluster:
                if episode.origin is not None:
                    episode.share_of_origin = lost[episode.origin] / self._sizes[episode.origin]

    def summary(self, outages: Sequence[Outage]) -> tuple[Origin, ...]:
        """Each AS with a candidate outage, the gravest first."""
        own = defaultdict[int, list[Outage]](list)
        for outage in outages:
            if outage.origin is not None:
                own[outage.origin].append(outage)
        rows = (
            Origin(
                asn=asn,
                subnets=self._sizes[asn],
                subnets_out=len({each.subnet for each in found if each.probability >= 0.5}),
                expected_outages=sum(each.probability for each in found),
                expected_seconds=sum(each.probability * each.dark_seconds for each in found),
            )
            for asn, found in own.items()
        )
        return tuple(sorted(rows, key=lambda row: (-row.expected_seconds, row.asn)))
