"""The links that readings point to, as a result."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from graphtide.io.wording import some
from graphtide.network import Network, ProbabilisticNetwork
from graphtide.reconstruction._records import SURE, Edit, Link, TruthScore
from graphtide.results import Chart, Description, Result, TextTable, caption
from graphtide.results.text import counted, number

_SHOWN = 10


@dataclass(frozen=True, kw_only=True)
class Reconstruction(Result):
    """Each link's probability and weight, the likeliest first.

    Those under 0.001 are left out, but from states alone the first 10,000 are always kept.
    """

    kind = "reconstruction"
    page_title = "The hidden links"
    model: str
    method: str
    directed: bool
    nodes: tuple[str, ...]
    measurements: int
    noise: float
    links: tuple[Link, ...]
    runs: int = 1
    reason: str | None = None
    """Why the model was chosen, if the readings chose it."""
    unmeasured: tuple[str, ...] = ()
    unidentified: tuple[str, ...] = ()
    """Nodes whose links the readings cannot settle. An absent link of theirs is not ruled out."""
    measure_next: str | None = None
    lost: tuple[Edit, ...] | None = None
    """With an old map: its links that are more likely gone than not."""
    gained: tuple[Edit, ...] | None = None
    score: TruthScore | None = None
    notes: tuple[str, ...] = ()

    def network(self) -> ProbabilisticNetwork:
        """The links as independent draws, which ignores that rival links exclude each other."""
        place = {name: index for index, name in enumerate(self.nodes)}
        links = Network.from_arrays(
            self.nodes,
            np.array([place[link.source] for link in self.links], np.int64),
            np.array([place[link.target] for link in self.links], np.int64),
            np.zeros(len(self.links), np.int64),
            directed=self.directed,
            weight=[link.weight for link in self.links],
            keep_zero_weights=True,
        )
        return ProbabilisticNetwork.of(links, [link.probability for link in self.links])

    def to_frame(self) -> pl.DataFrame:
        """A row a link. A node in none is kept by a link to itself, of probability 0."""
        linked = {end for link in self.links for end in (link.source, link.target)}
        alone = [Link(node, node, 0.0, 0.0, 0.0) for node in self.nodes if node not in linked]
        return pl.DataFrame([vars(link) for link in (*self.links, *alone)], Link.__annotations__)

    def plot(self) -> Chart:
        # Late, since it loads networkx.
        from graphtide.reconstruction._plots import link_maps

        edits = None if self.lost is None or self.gained is None else (self.lost, self.gained)
        return link_maps(self.nodes, self.unmeasured, self.links, edits, self.score, self.directed)

    def _describe(self) -> Description:
        likely = [link for link in self.links if link.probability > 0.5]
        doubtful = [link for link in self.links if 1 - SURE <= link.probability <= SURE]
        sure = sum(link.probability > SURE for link in likely)
        measurements, learned = counted(self.measurements, "measurement"), "learned"
        measurements += f" in {self.runs:,} runs" * (self.runs > 1)
        if (given := self.provenance.settings.get("noise")) is not None:
            shown = number(float(given))
            learned = "given" if shown == number(self.noise) else f"learned; {shown} was given"
        yield (
            f"{counted(len(likely), 'likely link')} among {counted(len(self.nodes), 'node')}, from "
            f"{measurements}: {sure:,} with a probability above {SURE}."
        )
        yield f"Model {self.model}, method {self.method}, noise {number(self.noise)} ({learned})."
        if self.reason is not None:
            yield f"It was chosen because {self.reason}."
        if self.lost is None or self.gained is None:
            yield from self._listing("Likeliest links", likely)
        elif self.lost or self.gained:
            yield from self._listing("Lost since the map", self.lost)
            yield from self._listing("Gained since the map", self.gained)
        else:
            yield "No link of the map is likely lost, and none is likely gained."
        doubtful.sort(key=lambda link: abs(link.probability - 0.5))
        yield from self._listing("In doubt", doubtful)
        yield from self.notes
        if self.unmeasured:
            yield f"Not measured: {some(self.unmeasured, shown=_SHOWN)}."
        if unsettled := self.unidentified:
            yield f"The readings cannot settle the links of {some(unsettled, shown=_SHOWN)}."
        if self.measure_next is not None:
            yield f"Measure next: {self.measure_next}."
        if (score := self.score) is not None:
            yield (
                f"Against the truth: {len(score.true):,} true, {len(score.false):,} false and "
                f"{len(score.missed):,} missed; F1 {score.f1:.3f}."
            )

    def _listing(self, title: str, links: Sequence[Link | Edit]) -> Description:
        joint = "→" if self.directed else "–"
        rows = [
            (f"{link.source} {joint} {link.target}", f"{link.probability:.3f}", number(link.weight))
            for link in links[:_SHOWN]
        ]
        if rows:
            yield from (caption(f"{title}:"), TextTable(("link", "probability", "weight"), rows))
        if len(links) > _SHOWN:
            yield f"and {len(links) - _SHOWN:,} more"
