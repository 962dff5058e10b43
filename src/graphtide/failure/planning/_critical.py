"""The links and nodes that matter most."""

from concurrent.futures import Executor
from dataclasses import asdict, dataclass
from functools import partial

import numpy as np
import polars as pl
from scipy import sparse

from graphtide.core.arrays import Bools, Floats
from graphtide.core.randomness import Rng, seed_of
from graphtide.failure.layers.maps import MapSegment, map_segments
from graphtide.failure.layers.sampling import Batch, SampleSums, StateSampler, sample_count
from graphtide.failure.layers.system import States, System
from graphtide.failure.planning._plots import SHOWN, figure, ranking
from graphtide.results import Chart, Description, Provenance, Result, TextTable


@dataclass(frozen=True)
class CriticalPart:
    part: str
    name: str
    saving: float
    """The fall in the expected loss if it stayed up, and all else were the same."""
    std_error: float
    loss_alone: float
    """The share of all demand that is lost when nothing else is down."""


@dataclass(frozen=True, kw_only=True)
class Criticality(Result):
    """What ``critical_parts`` returns."""

    kind = "criticality"
    page_title = "The links and nodes that matter most"

    expected_loss: float
    std_error: float
    parts: tuple[CriticalPart, ...]
    map: tuple[MapSegment, ...]

    def _describe(self) -> Description:
        yield f"Expected loss: {figure(self.expected_loss, self.std_error)}"
        for kind in ("link", "node"):
            parts = [part for part in self.parts if part.part == kind][:SHOWN]
            rows = [(figure(p.saving, p.std_error), f"{p.loss_alone:.4g}", p.name) for p in parts]
            yield TextTable(("Saved if kept up", "Lost if alone down", kind.title()), rows, left=3)

    def to_frame(self) -> pl.DataFrame:
        """A row a link or node, the most critical first."""
        return pl.DataFrame([asdict(part) for part in self.parts])

    def plot(self) -> Chart:
        """The largest savings, and where they are."""
        bars, measure = [(p.name, p.saving) for p in self.parts], "Loss saved if kept up"
        return ranking("The most critical links and nodes", measure, bars, self.map, measure)


def critical_parts(
    system: System, *, samples: int | None = None, rng: Rng = None, executor: Executor | None = None
) -> Criticality:
    """Rank links and nodes by their improvement potential: E[loss] - E[loss if the part stays up].

    A part that never fails saves nothing, and is ranked by the loss when it alone is down. With
    capacities a saving can be negative, since a link can draw more traffic than it carries. A
    part that is unlikely to exist is kept up only where it does: protecting it does not build it.

    Args:
        system: What ``layered_system`` returns.
        samples: The most states to list, and the count to draw of the rest. By default 40,000, or
            2,000 with capacities, and fewer on a large backbone.
        rng: A seed or a generator.
        executor: Where the work runs. By default, on threads.

    Examples:
        >>> import graphtide as gt
        >>> path = gt.Network.from_arrays("abcd", [0, 1, 2], [1, 2, 3])
        >>> system = gt.failure.layered_system(path, 0.01)
        >>> gt.failure.critical_parts(system, rng=1).parts[0].name
        'b - c'

    References:
        The measure, as given for a system that works or fails in the Wolfram Language's reference
        page for ``ImprovementImportance``.
    """
    net, seed, count = system.topology, seed_of(rng), sample_count(system, samples)
    links, width = net.link_count, net.link_count + net.node_count
    sampler = StateSampler(system, count, seed)
    sums = sampler.add_up(
        partial(_savings, sampler), sampler.blocks(count), executor, "Ranking links and nodes"
    )
    saved, alone = sums.mean[1:], np.zeros(width)
    for start in range(0, width, system.batch):
        some = np.arange(start, min(start + system.batch, width))
        alone[some] = _loss(system, system.likely & (np.arange(width) != some[:, None]))
    figures = np.column_stack([saved, sums.std_error[1:], alone]).tolist()
    parts = [
        CriticalPart("link" if i < links else "node", net.part_name(i), *row)
        for i, row in enumerate(figures)
    ]
    # Rounding keeps the order of sums from settling a tie.
    parts.sort(key=lambda part: (-float(f"{part.saving:.9g}"), -part.loss_alone, part.name))
    expected, error = sampler.expected_loss(sums)
    return Criticality(
        expected_loss=expected,
        std_error=error,
        parts=tuple(parts),
        map=map_segments(net, saved),
        provenance=Provenance({**system.settings, "samples": count}, seed),
    )


def _loss(system: System, up: Bools, active: Bools | None = None) -> Floats:
    """``up`` has a column for each link, and then for each node."""
    links = system.topology.link_count
    return system.loss(States(up[:, :links], up[:, links:], active))


def _savings(sampler: StateSampler, batch: Batch) -> SampleSums:
    """The loss, and then what mending each link or node would take off it."""
    system, up, active = sampler.system, np.hstack(batch.states[:2]), batch.states.active
    before = system.loss(batch.states)
    exists = system.exists(batch.occurred) if batch.exists is None else batch.exists
    exists = None if exists is None else np.maximum(exists, system.likely)
    failed = ~up if exists is None else ~up & (exists > 0)
    harmed = np.flatnonzero((before > 0) | system.has_capacity)
    failed, states = failed[harmed], States(*(each[harmed] for each in batch.states[:2]))
    failed[:, : system.topology.link_count] &= ~system.needless_links(states)
    rows, parts = np.divmod(np.flatnonzero(failed), up.shape[1])
    rows = harmed[rows]
    savings = before[rows]
    for start in range(0, len(rows), system.batch):
        some = slice(start, start + system.batch)
        mended = up[rows[some]]
        mended[np.arange(len(mended)), parts[some]] = True
        savings[some] -= _loss(system, mended, None if active is None else active[rows[some]])
    if exists is not None:
        savings *= exists[rows, parts]
    change = sparse.csr_array(before[:, None] - sampler.usual_loss)
    return batch.sums(sparse.hstack([change, sparse.csr_array((savings, (rows, parts)), up.shape)]))
