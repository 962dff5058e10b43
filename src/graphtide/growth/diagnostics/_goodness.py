"""Which nodes were chosen, beside which the law would have chosen from the same graph."""

from concurrent.futures import Executor
from dataclasses import asdict, dataclass
from datetime import date
from itertools import starmap

import numpy as np
import polars as pl

from graphtide.core.arrays import Floats, Ints
from graphtide.core.executors import parallel_map
from graphtide.core.randomness import Rng, seed_of, streams
from graphtide.growth.data.degree_spells import DegreeSpells
from graphtide.growth.data.history import History
from graphtide.growth.diagnostics import plots
from graphtide.growth.diagnostics.records import Bin, Comparison
from graphtide.growth.inference.records import scope_of
from graphtide.growth.inference.result import GrowthFit
from graphtide.growth.model.law import Role
from graphtide.growth.simulation.stages import replay, stages_of
from graphtide.network import Moment, Network
from graphtide.numerics.tails import Z95
from graphtide.results import Chart, Description, Provenance, Result, Text, TextTable
from graphtide.results.charts import grid
from graphtide.results.text import percent

_DRAWS_IN_ALL = 1_000_000
_NOTABLE = 0.02
_BIN_RATIO = 1.6

Tally = tuple[Role, int | None, str]
"""Whose choices are counted, of which side if there are two, and by which trait."""


@dataclass(frozen=True, kw_only=True)
class Goodness(Result):
    """What ``goodness_of_fit`` returns."""

    kind = "goodness_of_fit"
    page_title = "How well the growth law fits"

    comparisons: tuple[Comparison, ...]

    def _describe(self) -> Description:
        rows = [(*each.titles, percent(each.misplaced)) for each in self.comparisons]
        yield TextTable(("Choices of", "By", "Misplaced by the law"), rows, left=2)

    def verdict(self) -> Text:
        """Where the law misses most, if it misses at all."""
        worst = max(self.comparisons, key=lambda each: each.misplaced)
        if worst.misplaced <= _NOTABLE:
            return Text(
                f"On no trait does the law misplace over {percent(_NOTABLE)} of the choices."
            )
        whose, trait = map(str.lower, worst.titles)
        return Text(
            f"The law misses most for {whose}, by {trait}: it sends {percent(worst.misplaced)} of "
            "their choices to the wrong kind of node, beyond what chance explains.",
            "caution",
        )

    def to_frame(self) -> pl.DataFrame:
        """A row a bin. Two modes add the columns ``side`` and ``chosen``."""
        rows = [
            {"role": each.role, "trait": each.trait}
            | asdict(one)
            | ({"side": each.side, "chosen": each.chosen} if each.chosen else {})
            for each in self.comparisons
            for one in each.bins
        ]
        return pl.DataFrame(
            rows, schema_overrides={"by_chance": pl.Float64}, infer_schema_length=None
        )

    def plot(self) -> Chart:
        """A panel for each role and trait."""
        return grid(list(map(plots.comparison, self.comparisons)))


def goodness_of_fit(
    net: Network,
    model: str | GrowthFit | None = None,
    *,
    start: Moment | date | None = None,
    rng: Rng = None,
    executor: Executor | None = None,
) -> Goodness:
    """Count the chosen nodes by degree, age and time idle, and do the same for the law's choices.

    The law makes every choice again several times, always from the real graph as it then stood. So,
    unlike with ``twins``, a difference here is the law's own and not the sum of its past errors. A
    bin in which the law puts e choices on average, over r repeats, has the 95% band
    ``(sqrt(e) ± 0.98 * sqrt(1 + 1/r))**2``.

    Args:
        net: A network with times.
        model: A fit, or an expression whose open numbers are fitted first. None searches for a law.
        start: Links up to this time form the starting graph. Default: the earliest time.
        rng: A seed, or a NumPy generator.
        executor: Runs the repeats. Default: local threads.

    Examples:
        >>> import graphtide as gt
        >>> net = gt.growth.simulate("recent(5)", nodes=500, links_per_node=2, rng=1)
        >>> check = gt.growth.goodness_of_fit(net, "degree", rng=1)
        >>> [each.misplaced > 0.3 for each in check.comparisons if each.trait == "idle"]
        [True]
    """
    history, seed = History(net, start), seed_of(rng)
    roles, stages = history.roles(), stages_of(model, net, start)
    traits = Traits(history)
    observed = traits.count(history.log.tail, history.log.head)
    choices = sum(history.choices(role, history.scored) for role in roles)
    repeats = int(np.clip(_DRAWS_IN_ALL // choices, 2, 40))
    shadow, random = replay(history, stages, traits.count, shadow=True), streams(seed, repeats)
    counts = parallel_map(shadow, random, executor=executor, title="Making each choice again")
    firsts, lasts, comparisons = traits.edges[:-1], traits.edges[1:] - 1, []
    for (role, side, trait), seen in observed.items():
        expected = np.mean([count[role, side, trait] for count in counts], axis=0)
        part = traits.spells.parts()[side or 0]
        # Poisson bounds by the square-root transform, widened for the noise in `expected`.
        root, reach = np.sqrt(expected), Z95 / 2 * np.sqrt(1 + 1 / repeats)
        low, high = np.maximum(root - reach, 0) ** 2, (root + reach) ** 2
        blind = traits.exposure(role, part).tolist() if trait == "degree" else [None] * len(seen)
        columns = firsts, lasts, seen.astype(np.int64), expected, low, high
        rows = zip(*(column.tolist() for column in columns), blind, strict=True)
        bins = tuple(each for each in starmap(Bin, rows) if each.observed or each.expected)
        scope, whose = scope_of(role, history.sides)
        comparisons.append(Comparison(scope, trait, bins, whose, part.name))
    return Goodness(comparisons=tuple(comparisons), provenance=Provenance({}, seed))


class Traits:
    """What chosen nodes were like when they were chosen, counted in bins that widen with size."""

    def __init__(self, history: History) -> None:
        self.history, self.spells, log = history, DegreeSpells(history), history.log
        steps = np.arange(np.log(len(log.tail) + 1) / np.log(_BIN_RATIO) + 2)
        self.edges: Ints = np.unique(np.append(0, np.round(_BIN_RATIO**steps).astype(np.int64)))
        self.batch = np.repeat(np.arange(len(history.times)), np.diff(log.batch_start))
        """Each link's batch."""
        self.keys = self.spells.node * self.spells.batches + self.spells.begin - 1

    def count(self, tail: Ints, head: Ints) -> dict[Tally, Floats]:
        """The chosen ends of these links, which stand in the batches of the history's own."""
        history, log, spells = self.history, self.history.log, self.spells
        old = log.batch_nodes[self.batch] * (self.batch >= history.scored.start)
        old_tail, old_head = tail < old, head < old
        counts: dict[Tally, Floats] = {}
        for role in history.roles():
            mine = (old_tail & old_head) if role == "internal" else (old_tail != old_head)
            ends = [(tail, mine & old_tail), (head, mine & old_head)]
            node = np.concatenate([end[chosen] for end, chosen in ends]).astype(np.int64)
            batch = np.concatenate([self.batch[chosen] for _, chosen in ends])
            # In order, the searches stay in the cache.
            keys = np.sort(node * spells.batches + batch)
            node, batch = np.divmod(keys, spells.batches)
            latest = np.searchsorted(self.keys, keys) - 1
            since = spells.begin[np.searchsorted(spells.node, node)], spells.begin[latest]
            age, idle = (log.batch_start[batch] - log.batch_start[each] for each in since)
            values = {"degree": spells.degree[latest], "age": age, "idle": idle}
            for side in (part.side for part in spells.chosen_by((role,))):
                own = slice(None) if side is None else log.side[node] == side
                counts |= {(role, side, k): self._binned(value[own]) for k, value in values.items()}
        return counts

    def exposure(self, role: Role, part: DegreeSpells) -> Floats:
        """The choices that each bin of degree would get if every old node had the same chance."""
        each = part.choices_by_batch((role,)) / np.maximum(part.old[:-1], 1)
        return self._binned(part.degree, part.spanned(each))

    def _binned(self, values: Ints, weights: Floats | None = None) -> Floats:
        bins = np.searchsorted(self.edges, values, side="right") - 1
        return np.bincount(bins, weights, len(self.edges) - 1).astype(np.float64)
